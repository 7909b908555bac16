"""The one seam through which work reaches other machines."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from groundswell.graph.errors import GroundswellError, UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def use_scheduler(scheduler: str | None) -> Iterator[None]:
    """Inside, `each` runs on the Dask scheduler's workers."""
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask: install groundswell[dask].") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GroundswellError(f"Cannot reach a Dask scheduler at {scheduler}.") from error
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)
        client.close()


def map_on_workers(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    portable: Callable[[Item], Item] | None = None,
    threads: int = 1,
) -> Iterator[Result]:
    """`map`, here or on workers. `portable` makes an item fit to send to another machine."""
    if (client := _client.get()) is None:
        return map_on_threads(function, items, threads) if threads > 1 else map(function, items)
    return _on_workers(client, function, map(portable, items) if portable else items)


def _on_workers(client: Any, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    # The function and its data go as a task, not as scattered data, so the scheduler can make them again for a lost
    # worker.
    shared = client.submit(_unwrap, _Sealed(function), pure=False)
    futures = deque(client.submit(_call, shared, _Sealed(item), pure=False) for item in items)
    while futures:
        yield futures.popleft().result()


class _Sealed:
    """Keeps Dask from searching a value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(sealed: _Sealed) -> Any:
    return sealed.value


def _call(function: Callable[[Any], Any], item: _Sealed) -> Any:
    return function(item.value)


def map_on_threads(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """`map` on threads. Results come in order, so their sum is the same for any number of threads."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
