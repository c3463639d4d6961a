"""How an analysis reports progress, uses more cores and reuses results, without knowing who runs it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from threading import Event
from typing import Any, Protocol, TypeVar

from renalmap.analysis.errors import Cancelled

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

# Our own workers fill the cores, and BLAS's threads would only compete.
SERIAL_BLAS = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
CANCEL_CHECK_SECONDS = 0.1
THREADS = 2  # of `threaded_map` and `Work.together`; each holds its own working copies


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Pool:
    executor: Executor
    workers: int
    # Turns what every task needs into what is sent with each one; a cluster sends it once.
    share: Callable[[Any], Any] = lambda shared: shared


class Memory(Protocol):
    def __call__(self, key: Sequence[object], compute: Callable[[], Result], *, on_disk: bool) -> Result: ...


@dataclass(frozen=True)
class Work:
    """`Work()` runs everything in the calling thread and keeps nothing."""

    threads: Pool | None = None
    processes: Callable[[], Pool] | None = None
    memory: Memory | None = None
    on_progress: Callable[[Progress], None] = lambda progress: None
    on_draft: Callable[[Any], None] | None = None
    cancelled: Event = field(default_factory=Event)

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Say what is under way. This is also where a cancelled run stops."""
        if self.cancelled.is_set():
            raise Cancelled
        self.on_progress(Progress(stage, done, total))

    def remember(
        self, key: Sequence[object], compute: Callable[[], Result], *, on_disk: bool = True
    ) -> Result:
        """Reuse an intermediate result. The key must cover everything that `compute` reads."""
        return compute() if self.memory is None else self.memory(key, compute, on_disk=on_disk)

    def map(
        self,
        stage: str,
        task: Callable[[Shared, Item], Result],
        shared: Shared,
        items: Sequence[Item],
        *,
        isolated: bool = False,
    ) -> list[Result]:
        """`task(shared, item)` for each item, in order. The task must be a module-level function.

        `isolated` is for tasks that hold the GIL or bring their own threads; they go to worker processes.
        """
        pool = self.processes() if isolated and self.processes else self.threads
        if pool is None:
            results: list[Result] = []
            for item in items:
                self.report(stage, len(results), len(items))
                results.append(task(shared, item))
            return results

        handle = pool.share(shared)
        futures: list[Future[Result]] = []
        running: set[Future[Result]] = set()
        try:
            while running or len(futures) < len(items):
                self.report(stage, len(futures) - len(running), len(items))
                # A short queue keeps the workers fed, yet lets other jobs take turns in the same pool.
                while len(running) <= pool.workers and len(futures) < len(items):
                    futures.append(pool.executor.submit(task, handle, items[len(futures)]))
                    running.add(futures[-1])
                finished, running = wait(running, CANCEL_CHECK_SECONDS, FIRST_COMPLETED)
                for future in finished:
                    future.result()
        finally:
            for future in running:
                future.cancel()
        return [future.result() for future in futures]

    def together(self, *tasks: Callable[["Work"], Result]) -> list[Result]:
        """For whole steps, which may `map` and `remember`: one uses the core that another leaves idle.

        They stay in this process. Results and errors come in order, and progress from the first unfinished one.
        """
        if self.threads is None or self.threads.workers == 1:
            return [task(self) for task in tasks]
        results: list[Result] = []
        abandoned = Event()

        def run(place: int) -> Result:
            def on_progress(progress: Progress) -> None:
                if abandoned.is_set():
                    raise Cancelled
                if place == len(results):
                    self.on_progress(progress)

            return tasks[place](replace(self, on_progress=on_progress))

        with ThreadPoolExecutor(THREADS) as lanes:
            try:
                for result in lanes.map(run, range(len(tasks))):
                    results.append(result)
            finally:
                abandoned.set()
        return results


def threaded_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """In order, taking only a few items ahead."""
    first = list(islice(rest := iter(items), 2))
    if len(first) < 2:  # starting a thread takes longer than reading a small file
        yield from map(function, first)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        pending: deque[Future[Result]] = deque()
        for item in chain(first, rest):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
