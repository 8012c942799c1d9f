"""Pickle an object together with its code, and find the libraries that loading it needs."""

import io
import operator
import sys
from functools import cache, cached_property
from importlib.metadata import packages_distributions, requires, version
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PYTHON = "{}.{}".format(*sys.version_info)
UNSEEN_LIBRARIES = ("babel", "cloudpickle", "scipy")  # imported inside functions, or by the pickle
# Another Python would run this one's bytecode, and crash or do worse.
GUARD = f"""
import sys
if sys.version_info[:2] != {sys.version_info[:2]}:
    raise RuntimeError("This model needs Python {PYTHON}.")
"""


class _Call:
    """Unpickles as the result of a call."""

    def __init__(self, function: Any, *arguments: Any) -> None:
        self.function, self.arguments = function, arguments

    def __reduce__(self) -> Any:
        return self.function, self.arguments


class Package(cloudpickle.Pickler):
    """foldwise's code and the user's own travel by value, and that of `libraries` by name.

    `carried` has what the parts say that they hold of the training rows, in their `carries`.
    """

    def __init__(self, content: Any) -> None:
        self._file, self._installed = io.BytesIO(), packages_distributions()
        self.libraries, self.carried = set(UNSEEN_LIBRARIES), set[str]()
        super().__init__(self._file)
        before = cloudpickle.list_registry_pickle_by_value()
        try:
            self.dump(_Call(operator.getitem, (_Call(exec, GUARD, {}), content), 1))
        finally:
            for name in cloudpickle.list_registry_pickle_by_value() - before:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])

    @property
    def pickled(self) -> bytes:
        return self._file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, cached_property):  # its lock cannot be pickled
            return cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, type(cache(len))):  # it would go by name
            return cache, (value.__wrapped__,)
        if isinstance(value, type | FunctionType):
            self._place(value.__module__ or "")
        elif isinstance(value, ModuleType):
            self._place(value.__name__)
        elif type(value).__module__.startswith("foldwise") and hasattr(value, "carries"):
            self.carried.add(value.carries)
        return super().reducer_override(value)

    def _place(self, module: str) -> None:
        top = module.partition(".")[0]
        if top in self._installed and top != "foldwise":
            self.libraries.update(self._installed[top])
        elif top in sys.modules and top not in sys.stdlib_module_names:
            cloudpickle.register_pickle_by_value(sys.modules[top])


def pinned(libraries: set[str]) -> list[str]:
    """As they are installed, with all that they need in turn."""
    found: set[str] = set()
    waiting = list(libraries)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in found:
            found.add(name)
            needs = map(Requirement, requires(name) or [])
            waiting += [one.name for one in needs if not one.marker or one.marker.evaluate()]
    return [f"{name}=={version(name)}" for name in sorted(found)]
