"""Bring a source's table to a local file. Copying from the mirror imports nothing heavy."""

import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from foldwise.config.source import Generate, Source
from foldwise.errors import InputError, suggest, under_key
from foldwise.sources.location import BUNDLED_SETS, DOWNLOADED_SETS, in_mirror, verify_checksum
from foldwise.wording import joined

if TYPE_CHECKING:
    from pandas import DataFrame


def fetch(source: Source, mirror: Path | None, destination: Path) -> None:
    """Put a source's file at `destination`, whole and verified, or leave that path as it was."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=destination.parent) as scratch:
        staged = Path(scratch, destination.name)
        if copy := in_mirror(source, mirror):
            _copy_from_mirror(copy, staged, source.sha256)
        else:
            _obtain(source, staged)
            verify_checksum(staged, source.sha256)
        staged.replace(destination)


def _copy_from_mirror(copy: Path, staged: Path, sha256: str | None) -> None:
    try:
        shutil.copyfile(copy, staged)
    except OSError as error:
        raise InputError(f"cannot copy {copy}: {error.strerror}. Check the mirror.") from None
    try:
        verify_checksum(staged, sha256)
    except InputError as error:
        raise InputError(f"in the mirror {copy.parent}, {error.message}", error.key) from None


def _obtain(source: Source, staged: Path) -> None:
    if source.url is not None:
        from foldwise.sources.download import download

        with under_key("url"):
            download(source.url, staged)
    elif source.openml is not None:
        with under_key("openml"):
            _from_openml(source.openml, staged.parent).to_parquet(staged)
    else:
        _table(source, cache=staged.parent).to_csv(staged, index=False, lineterminator="\n")


def _table(source: Source, cache: Path) -> "DataFrame":
    if source.generate is not None:
        with under_key("generate"):
            return _generated(source.generate)
    if source.sklearn is not None:
        with under_key("sklearn"):
            return _from_sklearn(source.sklearn, cache)
    raise InputError("a local file is read where it lies, and needs no fetching.", "path")


def _generated(recipe: Generate) -> "DataFrame":
    import numpy as np
    import pandas as pd

    from foldwise.config.expression import Expression

    table = pd.DataFrame({"x": np.linspace(recipe.x.start, recipe.x.stop, recipe.rows)})
    with under_key("y"):
        truth = Expression(recipe.y).evaluate(table)
        if not pd.api.types.is_numeric_dtype(truth):
            raise InputError(f"'{recipe.y}' is not a number. Write a formula of x, such as x ** 3.")
        undefined = table["x"][~np.isfinite(truth.astype(float))]
        if len(undefined):
            raise InputError(
                f"'{recipe.y}' has no finite value at x = {undefined.iloc[0]:g}. "
                "Change the formula or the range of x."
            )
    noise = np.random.RandomState(recipe.seed).normal(0, recipe.noise, recipe.rows)
    return table.assign(y=truth + noise)


def _from_sklearn(name: str, cache: Path) -> "DataFrame":
    if name not in (known := BUNDLED_SETS + DOWNLOADED_SETS):
        raise InputError(f"no data set '{name}'. {suggest(name, known)}")
    from sklearn import datasets

    if name in BUNDLED_SETS:
        return getattr(datasets, f"load_{name}")(as_frame=True).frame
    with _downloading(name):
        return getattr(datasets, f"fetch_{name}")(as_frame=True, data_home=cache).frame


def _from_openml(data_id: int, cache: Path) -> "DataFrame":
    """With its nominal columns as categories. The parser `pandas` fails on those of numbers."""
    from sklearn import datasets

    from foldwise.reading.formats import NOTE

    with _downloading(str(data_id)):
        found = datasets.fetch_openml(
            data_id=data_id, as_frame=True, data_home=cache, parser="liac-arff"
        )
    marked = (found.details.get(key) or [] for key in ("ignore_attribute", "row_id_attribute"))
    if ignored := [name for one in marked for name in ([one] if isinstance(one, str) else one)]:
        found.frame.attrs[NOTE] = (
            f"OpenML marks {joined(ignored, 12)} as not to be used, and leaves that out."
        )
    return found.frame


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    """scikit-learn's fetchers retry, but take no timeout."""
    from foldwise.sources import download

    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(download.TIMEOUT_SECONDS)
    try:
        yield
    except (OSError, EOFError, ValueError, HTTPException) as error:
        raise InputError(
            f"cannot download the data set {name} ({str(error).rstrip('.')}). "
            f"Check its name and the network, or put {name}.csv in the mirror folder."
        ) from None
    finally:
        socket.setdefaulttimeout(before)
