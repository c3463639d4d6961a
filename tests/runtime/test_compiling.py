import runpy
from pathlib import Path

import numba
import pytest
from numba.core import caching

from tests.runtime.faults import full_disk

KERNEL = "from renalmap.analysis.compiling import njit\n@njit(cache=True)\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """A kernel as a new process would find it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "kernel.py").write_text(KERNEL)
    return lambda: runpy.run_path(str(tmp_path / "kernel.py"), run_name=__name__)["double"]


def test_a_kernel_runs_where_no_folder_can_be_written(fresh, monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert fresh()(2) == 4


def test_a_kernel_runs_on_a_full_disk_and_mends_a_damaged_cache(fresh, tmp_path):
    kernel = fresh()
    with full_disk():
        assert kernel(2) == 4
    assert fresh()(2) == 4
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(bytes(100))
    assert fresh()(2) == 4
    cached = fresh()
    assert cached(2) == 4 and cached.made().stats.cache_hits


def test_a_kernel_is_compiled_again_when_the_code_that_it_shares_changes(fresh, monkeypatch):
    def is_from_cache():
        function = fresh().made().py_func
        function.__module__ = "renalmap.analysis"
        kernel = numba.njit(cache=True)(function)
        assert kernel(2) == 4
        return bool(kernel.stats.cache_hits)

    assert [is_from_cache(), is_from_cache()] == [False, True]
    monkeypatch.setattr("renalmap.analysis.kernel_cache._SHARED_STAMP", b"edited")
    assert not is_from_cache()


def test_every_cached_kernel_has_that_cache():
    sources = {
        path: path.read_text("utf-8") for path in (Path(__file__).parents[2] / "analysis").rglob("*.py")
    }
    cached = [path for path, text in sources.items() if "cache=True" in text]
    assert cached
    assert [path for path in cached if "from renalmap.analysis.compiling import" not in sources[path]] == []
