"""Work spread over threads, with results in order and little of it in flight."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def map_in_order(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int, ahead: int = 0
) -> Generator[Result, None, None]:
    """Yield each item's result in order, worked out on threads.

    Unlike `Executor.map`, this queues only a few jobs ahead, so memory is flat and stopping is quick.
    """
    pool = ThreadPoolExecutor(threads, thread_name_prefix="embed")
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) >= 4 * threads + ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
