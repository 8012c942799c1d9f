"""A file for each family in `study.catalog`. It names its class `FAMILY`."""

from importlib import import_module
from typing import TYPE_CHECKING

from foldwise.study.settings import Model

if TYPE_CHECKING:
    from foldwise.search.family import Family


def family_of(settings: Model) -> "Family":
    return import_module(f"{__name__}.{settings.family}").FAMILY(settings)
