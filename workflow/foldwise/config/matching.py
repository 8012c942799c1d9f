"""Find the column that a name in the config means."""

from collections.abc import Collection

from foldwise.errors import InputError, suggest


def loosely(text: str) -> str:
    """Text without its letter case and stray spaces."""
    return " ".join(text.split()).casefold()


def match_column(name: str, columns: Collection[str]) -> str | None:
    """The column of this name, or else the only one that differs in just case or spaces."""
    if name in columns:
        return name
    alike = [column for column in columns if loosely(column) == loosely(name)]
    return alike[0] if len(alike) == 1 else None


def find_column(name: str, columns: Collection[str], key: str = "") -> str:
    if (column := match_column(name, columns)) is None:
        raise InputError(f"no column '{name}' in the data. {suggest(name, columns)}", key)
    return column
