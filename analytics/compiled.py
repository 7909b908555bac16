"""How inner loops are compiled, and how their work is shared between threads."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from groundswell.graph.parallel import map_on_threads

# The names say what an array holds. Widths vary with what each kernel needs.
Ints = NDArray[Any]
Floats = NDArray[Any]

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
lowest_bit: Any = trailing_zeros


class _DependencyAwareCache(FunctionCache):
    """numba's cache on disk, which also notices a change to a kernel or constant that comes from another file."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(signature, codegen), _hash_dependencies(self._py_func))


def _hash_dependencies(function: Callable[..., Any]) -> str:
    """Hash the kernels and constants that are compiled into a function, at any depth."""
    digest = hashlib.sha256()
    pending = [function]
    visited = set()
    while pending:
        caller = pending.pop()
        for name in _list_global_names(caller.__code__):
            value = caller.__globals__.get(name)
            if isinstance(value, Dispatcher) and value.py_func not in visited:
                visited.add(value.py_func)
                pending.append(value.py_func)
                digest.update(Path(value.py_func.__code__.co_filename).read_bytes())
            elif isinstance(value, np.ndarray):
                digest.update(value.tobytes())
            elif isinstance(value, int | float | tuple | np.number):
                digest.update(repr(value).encode())
    return digest.hexdigest()


def _list_global_names(code: CodeType) -> list[str]:
    names = list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names += _list_global_names(constant)
    return names


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function with numba on first use, keep the result on disk, and run it without the GIL."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    # This is what `cache=True` does, but numba has no setting for the class of the cache.
    # Where neither the install nor the home folder is writable, each program compiles what it needs.
    with suppress(RuntimeError):
        compiled._cache = _DependencyAwareCache(function)
    return cast(Function, compiled)


@intrinsic
def _bit_count(_context: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


bit_count: Any = _bit_count


def run_on_threads[Item](function: Callable[[Item], None], items: Iterable[Item]) -> None:
    """Run work that fills its own part of shared arrays."""
    items = list(items)
    list(map_on_threads(function, items, THREADS) if len(items) > 1 else map(function, items))


def split_range(count: int, parts: int = 16) -> list[tuple[int, int]]:
    """`range(count)` cut into pieces that don't depend on the number of threads."""
    step = max(1024, -(-count // parts))
    return [(start, min(count, start + step)) for start in range(0, count, step)]


def safe_divide(numerator: Any, denominator: Any) -> Floats:
    """A share with no denominator is unknown."""
    return np.divide(
        numerator, denominator, out=np.full(np.broadcast(numerator, denominator).shape, np.nan), where=denominator != 0
    )
