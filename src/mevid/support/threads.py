"""Work on several cores, with results in a fixed order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import chain, islice

from mevid.support.errors import MevidError
from mevid.support.spelling import argument

# Each thread holds a piece of a log, so this bounds the memory that one run takes.
_MOST_THREADS_ON_ONE_RUN = 8


def allowed_jobs(jobs: int | None) -> int:
    """Return `jobs`, or the number of cores that this process may use."""
    if jobs is None:
        return os.process_cpu_count() or 1
    if jobs < 1:
        raise MevidError(f"{argument('jobs')} must be at least 1, not {jobs}.")
    return jobs


def one_blas_thread() -> AbstractContextManager[object]:
    """mevid's matrices are small, and the threads of BLAS would only fight with its own."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Workers:
    """The threads that a task may use, and where it reports progress."""

    jobs: int = 1
    on_progress: Callable[[float], None] | None = None
    unit: float = 1.0

    @classmethod
    def up_to(cls, jobs: int | None, on_progress: Callable[[float], None] | None = None) -> Workers:
        """As many threads as `jobs` says, or as there are cores that this process may use."""
        return cls(allowed_jobs(jobs), on_progress)

    def advance(self, amount: float) -> None:
        if self.on_progress:
            self.on_progress(amount * self.unit)

    def part(self, share: float, total: float) -> Workers:
        """The same work, for a stage that is `share` of it and counts up to `total`."""
        return replace(self, unit=self.unit * share / max(total, 1))

    def alone(self) -> Workers:
        return replace(self, jobs=1)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Like `map`, on threads, and never more than a few items ahead of the consumer."""
        items = iter(items)
        first = list(islice(items, 2))
        threads = min(self.jobs, _MOST_THREADS_ON_ONE_RUN)
        if threads == 1 or len(first) < 2:
            yield from map(function, chain(first, items))
            return
        pool = ThreadPoolExecutor(threads)
        try:
            pending: deque[Future[Result]] = deque()
            for item in chain(first, items):
                pending.append(pool.submit(copy_context().run, function, item))
                if len(pending) > threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
