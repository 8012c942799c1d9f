"""An estimator that is given as an object: its pickle, and a name that changes when it does."""

import hashlib
import io
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from foldwise.errors import InputError
from foldwise.steps.code import digest, provider_digest

# Python fills these in as a class is used, or from where it stands in a cell.
INCIDENTAL = ("__slotnames__", "__dict__", "__weakref__", "__firstlineno__", "_abc_impl")


def is_estimator(value: Any) -> bool:
    return hasattr(value, "fit")


def pickle_estimator(estimator: Any) -> tuple[str, bytes]:
    kind = estimator if isinstance(estimator, type) else type(estimator)
    meaning = _Meaning()
    try:
        meaning.dump(estimator)
        # A job could not import these as they are here, so they travel with their code.
        travelling = {name for name in meaning.local if name in sys.modules and name != "__main__"}
        travelling -= cloudpickle.list_registry_pickle_by_value()
        for name in travelling:
            cloudpickle.register_pickle_by_value(sys.modules[name])
        try:
            pickled = cloudpickle.dumps(estimator)
        finally:
            for name in travelling:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
    except Exception as error:  # pickling a user's object may raise anything
        raise InputError(f"{kind.__name__} cannot be pickled for the jobs: {error}.") from None
    providers = [provider_digest(module) for module in sorted(meaning.imported)]
    content = hashlib.sha256(meaning.file.getvalue()).hexdigest()
    return f"{kind.__name__}#{digest(content, providers)[:16]}", pickled


class _Meaning(cloudpickle.Pickler):
    """Writes what an object does, without what differs between two runs of the same cell."""

    def __init__(self) -> None:
        self.file = io.BytesIO()
        self.local: set[str] = set()
        self.imported: set[str] = set()
        super().__init__(self.file)

    def persistent_id(self, value: Any) -> Any:
        """Pickle writes a string as it happens to be shared, and a set in any order."""
        if type(value) in (set, frozenset):
            return sorted(value, key=repr)
        return int.from_bytes(b"." + value.encode()) if type(value) is str else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return tuple, ([value.co_code, value.co_consts, value.co_names, value.co_varnames],)
        if isinstance(value, ModuleType) and self._is_local(value.__name__):
            members = {name: one for name, one in vars(value).items() if not name.startswith("__")}
            return list, (), None, iter([members])
        if isinstance(value, type | FunctionType) and self._is_local(value.__module__):
            if isinstance(value, FunctionType):
                return self._function(value)
            members = {name: one for name, one in vars(value).items() if name not in INCIDENTAL}
            return list, (), None, iter([value.__qualname__, value.__bases__, members])
        return super().reducer_override(value)

    def _is_local(self, module: str | None) -> bool:
        module = module or "__main__"
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names:
            return False
        local = top == "__main__" or not _is_a_library(top)
        (self.local if local else self.imported).add(module if local else top)
        return local

    def _function(self, function: FunctionType) -> Any:
        names: set[str] = set()
        codes = [function.__code__]
        for code in codes:
            names.update(code.co_names)
            codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        used = {
            name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())
        }
        defaults = function.__defaults__, function.__kwdefaults__
        return list, (), None, iter([function.__code__, defaults, function.__closure__, used])


def _is_a_library(top: str) -> bool:
    """A package or an installed module that a job can import. A loose file may have changed."""
    spec = next(filter(None, (finder.find_spec(top, None) for finder in sys.meta_path)), None)
    return bool(spec and (spec.submodule_search_locations or "-packages" in str(spec.origin)))
