"""How the kernel is compiled, and where its machine code is kept."""

import hashlib
import pickle
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba import extending

# The kernel allocates nothing, so it needs no reference counts. No fast-math: the ways to search
# a node must agree to the last bit.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

kernel: Decorator = extending.register_jitable(forceinline=True, **_OPTIONS)
intrinsic: Decorator = extending.intrinsic

_lock = threading.Lock()
_ready: dict[Callable[..., None], Callable[..., None]] = {}


def compiled(function: Callable[..., None], arguments: tuple[Any, ...]) -> Callable[..., None]:
    """`function` as machine code that releases the GIL, for arguments of these types alone."""
    with _lock:
        if function not in _ready:
            _ready[function] = _compile(function, tuple(map(numba.typeof, arguments)))
        return _ready[function]


def _compile(function: Callable[..., None], signature: tuple[Any, ...]) -> Callable[..., None]:
    function.__qualname__ = f"{function.__name__}_{_fingerprint()}"
    try:
        return numba.njit(signature, nogil=True, cache=True, **_OPTIONS)(function)
    except (RuntimeError, OSError, EOFError, pickle.UnpicklingError):
        # Neither the package nor the user's cache folder is writable, or the cache is damaged.
        return numba.njit(signature, nogil=True, **_OPTIONS)(function)


def _fingerprint() -> str:
    """Part of the cache's file names.

    numba notices edits to the entry point's file only, and jobs that compile at once on unlike
    processors could otherwise write different code to the same file.
    """
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    machine = binding.get_host_cpu_name() + numba.core.codegen.get_host_cpu_features()
    return hashlib.sha256(b"".join([*sources, machine.encode()])).hexdigest()[:16]
