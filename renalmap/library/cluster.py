"""A dask.distributed cluster in the place of local workers."""

import pickle
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

import numpy as np
from cachetools import LRUCache

from renalmap.analysis.digest import digest
from renalmap.analysis.errors import UserError
from renalmap.analysis.work import Pool

CONNECT_SECONDS = 10
LARGE_BYTES = 2**16
MATRICES_KEPT = 16


def cluster_pool(address: str) -> Pool:
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--scheduler needs dask.distributed. Install RenalMap's 'cluster' extra.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(f"No dask scheduler with workers answers at {address}. Start one first.") from error
    cluster = _Cluster(client)
    return Pool(cluster, sum(client.nthreads().values()), cluster.share)


class _Cluster(Executor):
    """Large arrays go to the workers once, however many tasks and stages use them."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._sent: LRUCache[str, Any] = LRUCache(MATRICES_KEPT)
        self._lock = threading.Lock()

    def share(self, shared: Any) -> tuple[bytes, list[Any]]:
        arrays = []

        def set_aside_if_large(buffer: pickle.PickleBuffer) -> bool:
            content = np.frombuffer(buffer.raw(), np.uint8)
            if len(content) >= LARGE_BYTES:
                arrays.append(self._send(content))
            return len(content) < LARGE_BYTES

        return pickle.dumps(shared, 5, buffer_callback=set_aside_if_large), arrays

    def _send(self, content: Any) -> Any:
        key = digest(content)
        with self._lock:
            if key not in self._sent or self._sent[key].status != "finished":
                # Every worker gets a copy, so the loss of one loses nothing.
                self._sent[key] = self._client.scatter(content, broadcast=True, hash=False)
            return self._sent[key]

    def submit(self, task: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        (outline, arrays), item = arguments
        return self._executor.submit(_run_on_worker, task, outline, pickle.dumps(item), *arrays)


def _run_on_worker(task: Callable[[Any, Any], Any], outline: bytes, item: bytes, *arrays: Any) -> Any:
    """The item travels as bytes, or dask would look inside it for tasks of its own."""
    return task(pickle.loads(outline, buffers=arrays), pickle.loads(item))
