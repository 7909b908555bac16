"""Mapping a function over items on threads, or on a Dask cluster. No other module talks to Dask."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any

from groundswell.graph.errors import GroundswellError, UsageError

_CONNECT_SECONDS = 10
_ITEMS_PER_THREAD = 2
_client: ContextVar[Any] = ContextVar("client", default=None)


@contextmanager
def use_scheduler(scheduler: str | None) -> Iterator[None]:
    """Make `map_on_workers` run on a Dask cluster inside the `with` block.

    Args:
        scheduler: The address of the cluster's scheduler, or None to change nothing.

    Raises:
        UsageError: Dask is not installed.
        GroundswellError: The scheduler can't be reached.
    """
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


def map_on_workers[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    portable: Callable[[Item], Item] | None = None,
    threads: int = 1,
) -> Iterator[Result]:
    """Map a function over items: on the cluster inside `use_scheduler`, and otherwise in this process.

    Args:
        function: The function. It is sent to a cluster once, with any data that it holds.
        items: Its arguments.
        portable: Converts an item to a form that can be sent to another machine. It is used only with a cluster.
        threads: The number of threads to use without a cluster.

    Returns:
        The results, in the order of the items.
    """
    client = _client.get()
    if client is not None:
        return _map_on_cluster(client, function, map(portable, items) if portable else items)
    if threads > 1:
        return map_on_threads(function, items, threads)
    return map(function, items)


def map_on_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Map a function over items on threads, working only a few items ahead of the caller.

    Args:
        function: The function.
        items: Its arguments.
        threads: The number of threads.

    Returns:
        The results, in the order of the items, so that their sum is the same for any number of threads.

    Example:
        >>> list(map_on_threads(abs, [-3, 2, -1], threads=2))
        [3, 2, 1]
    """
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(copy_context().run, function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _map_on_cluster[Item, Result](
    client: Any, function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    # The function and its data go as a task, not as scattered data, so the scheduler can make them again for a lost
    # worker.
    remote_function = client.submit(_unwrap, _Opaque(function), pure=False)
    # The scheduler keeps each item until its result is fetched, so only a few are sent ahead.
    most_ahead = _ITEMS_PER_THREAD * max(1, sum(client.nthreads().values()))
    futures: deque[Any] = deque()
    for item in items:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the item is large
            futures.append(client.submit(_call_on_unwrapped, remote_function, _Opaque(item), pure=False))
        if len(futures) >= most_ahead:
            yield futures.popleft().result()
    while futures:
        yield futures.popleft().result()


class _Opaque:
    """A wrapper that keeps Dask from searching a value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unwrap(wrapped: _Opaque) -> Any:
    return wrapped.value


def _call_on_unwrapped(function: Callable[[Any], Any], item: _Opaque) -> Any:
    return function(item.value)
