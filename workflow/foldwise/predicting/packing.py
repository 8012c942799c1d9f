"""Pickle an object together with its code, and find the libraries that loading it needs."""

import dis
import io
import operator
import sys
from functools import cache, cached_property
from importlib.metadata import packages_distributions, requires, version
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from foldwise.errors import InputError

PYTHON = "{}.{}".format(*sys.version_info)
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
        self.libraries, self.carried = {"cloudpickle"}, set[str]()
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
            if self._travels(value.__module__ or "") and isinstance(value, FunctionType):
                self._note_imports(value.__code__)
        elif isinstance(value, ModuleType):
            self._travels(value.__name__)
        elif type(value).__module__.startswith("foldwise") and hasattr(value, "carries"):
            self.carried.add(value.carries)
        return super().reducer_override(value)

    def _travels(self, module: str) -> bool:
        """Whether a module's code goes into the pickle. If not, its library is noted."""
        top = module.partition(".")[0]
        if top in self._installed and top != "foldwise":
            self.libraries.update(self._installed[top])
            return False
        if top in sys.modules and top not in sys.stdlib_module_names:
            cloudpickle.register_pickle_by_value(sys.modules[top])
        return top not in sys.stdlib_module_names

    def _note_imports(self, code: CodeType) -> None:
        """Those inside a function. foldwise's own serve only to fit."""
        for step in dis.get_instructions(code):
            if isinstance(step.argval, CodeType):
                self._note_imports(step.argval)
            imports = step.opname == "IMPORT_NAME" and not step.argval.startswith("foldwise")
            if imports and self._travels(step.argval):
                raise InputError(
                    f"{code.co_qualname} imports '{step.argval}' as it runs, so that cannot be "
                    "exported with it. Import it at the top of its file, and run again."
                )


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
