"""The cores, worker processes and cache that one RenalMap process lends to its analyses."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from renalmap.analysis.work import Pool, Work
from renalmap.library.cache.results import ResultCache
from renalmap.library.store.home import cache_folder


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runtime:
    def __init__(
        self, workers: int | None = None, scheduler: str | None = None, results: ResultCache | None = None
    ) -> None:
        self.workers = workers or available_cores()
        self.cache = results or ResultCache(cache_folder("results"))
        self._cluster = None
        if scheduler:
            from renalmap.library.cluster import cluster_pool

            self._cluster = cluster_pool(scheduler)
        self._threads = self._cluster or Pool(ThreadPoolExecutor(self.workers), self.workers)
        self._processes: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()

    def work(self, **hooks: Any) -> Work:
        return Work(self._threads, self._process_pool, self.cache, **hooks)

    def _process_pool(self) -> Pool:
        """Started on first use and kept, because importing umap-learn takes many seconds."""
        if self._cluster:
            return self._cluster
        with self._lock:
            if self._processes is None or _is_broken(self._processes):
                # A forked child dies if its parent has ever run a parallel Numba function.
                spawn = multiprocessing.get_context("spawn")
                self._processes = ProcessPoolExecutor(self.workers, spawn, initializer=_follow_parent)
            return Pool(self._processes, self.workers)


def _is_broken(executor: ProcessPoolExecutor) -> bool:
    try:
        executor.submit(int)
    except BrokenExecutor:
        return True
    return False


def _follow_parent() -> None:
    """A worker ends with its parent, even when that is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def library_work(workers: int | None = None, scheduler: str | None = None) -> Iterator[Work]:
    """Results stay in memory. Our own workers fill the cores, and BLAS's threads would only compete."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield _runtime(workers, scheduler).work()


@lru_cache(maxsize=2)
def _runtime(workers: int | None, scheduler: str | None) -> Runtime:
    return Runtime(workers, scheduler, _memory())


@cache
def _memory() -> ResultCache:
    return ResultCache(None)
