"""The cores, worker processes and cache that one RenalMap process lends to its analyses."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from renalmap.analysis.work import SERIAL_BLAS, Pool, Work
from renalmap.library.cache import ResultCache
from renalmap.library.cluster import cluster_pool
from renalmap.library.store.home import cache_path

_MOST_PROCESSES_ON_WINDOWS = 61


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runtime:
    def __init__(
        self, workers: int | None = None, scheduler: str | None = None, results: ResultCache | None = None
    ) -> None:
        self.workers = workers or available_cores()
        self.cache = results or ResultCache(cache_path("results"))
        self._cluster = cluster_pool(scheduler) if scheduler else None
        self._threads = self._cluster or Pool(ThreadPoolExecutor(self.workers), self.workers)
        self._processes: Executor | None = None
        self._lock = threading.Lock()

    def work(self, **hooks: Any) -> Work:
        return Work(self._threads, self._process_pool, self.cache, **hooks)

    def _process_pool(self) -> Pool:
        """Started on first use and kept, because importing umap-learn takes many seconds."""
        if self._cluster:
            return self._cluster
        size = min(self.workers, _MOST_PROCESSES_ON_WINDOWS) if sys.platform == "win32" else self.workers
        with self._lock:
            if self._processes is None or _is_broken(self._processes):
                self._processes = _start_processes(size)
            return Pool(self._processes, size)


def _start_processes(workers: int) -> Executor:
    """loky's workers do not run the caller's script again, so that needs no `if __name__ == "__main__"`.

    Its reusable executor belongs to one thread, and would start new workers for each of the server's jobs.
    """
    from loky import ProcessPoolExecutor

    lifeline, _ = _lifeline()
    return ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(lifeline,), env=SERIAL_BLAS)


def _is_broken(executor: Executor) -> bool:
    try:
        executor.submit(int)
    except BrokenExecutor:
        return True
    return False


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe whose writing end only this process holds, so it closes even when the process is killed."""
    return multiprocessing.Pipe(duplex=False)


def _follow_parent(lifeline: Any) -> None:
    def watch() -> None:
        try:
            lifeline.recv_bytes()
        finally:
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def library_work(workers: int | None = None, scheduler: str | None = None) -> Iterator[Work]:
    """Results stay in memory. The caller has loaded NumPy, too late for `SERIAL_BLAS` to take effect."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield _runtime(workers, scheduler).work()


@lru_cache(maxsize=2)
def _runtime(workers: int | None, scheduler: str | None) -> Runtime:
    return Runtime(workers, scheduler, _memory())


@cache
def _memory() -> ResultCache:
    return ResultCache(None)
