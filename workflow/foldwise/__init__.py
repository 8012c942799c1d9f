"""Which regression model should I trust on this table, and how wrong will it be?"""

__all__ = ["FinishedStudy", "InputError", "compare", "load"]

TYPE_CHECKING = False  # as in `typing`, which takes longer to import than this package
if TYPE_CHECKING:
    from foldwise.api.comparing import compare
    from foldwise.api.finished import FinishedStudy, load
    from foldwise.errors import InputError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'foldwise' has no attribute '{name}'")
        from importlib import import_module

        home = {"compare": "api.comparing", "InputError": "errors"}.get(name, "api.finished")
        return getattr(import_module(f"foldwise.{home}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
