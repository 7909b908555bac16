"""How inner loops are compiled, and how their work is shared between threads."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from groundswell.analytics.parallel import map_on_threads

# The names say what an array holds. Widths vary with what each kernel needs.
Ints = NDArray[Any]
Floats = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
lowest_bit: Any = trailing_zeros


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the interpreter's lock."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@intrinsic
def _bit_count(_context: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


bit_count: Any = _bit_count


def run_on_threads(function: Callable[[Item], None], items: Iterable[Item]) -> None:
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
