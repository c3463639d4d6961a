import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import diskcache
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renalmap.analysis.consensus.dbu import run_dbu
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.inputs import Inputs, result_key
from renalmap.analysis.work import Work
from renalmap.library.cache import DiskCache, ResultCache
from renalmap.library.codec import decode, encode
from tests.synthetic import three_classes

plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
nested = st.recursive(
    plain, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner)
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(nested)
def test_nested_values_come_back_as_they_went_in(value):
    assert decode(encode(value)) == value


def test_a_whole_result_comes_back_as_it_went_in():
    result = run_dbu(Inputs(three_classes()), DbuSettings(iterations=20), Work())
    copy = decode(encode(result))
    pd.testing.assert_frame_equal(copy.calls, result.calls)
    np.testing.assert_array_equal(copy.assignments, result.assignments)
    assert (copy.settings, copy.agreement, copy.groups) == (result.settings, result.agreement, result.groups)


def test_an_entry_can_name_only_our_result_classes():
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(
            "tree.json", json.dumps(["record", ["tuple", ["pathlib", "Path", ["dict", ["list", []]]]]])
        )
    with pytest.raises(ValueError, match="not a result class"):
        decode(packed.getvalue())


def test_a_pickled_row_is_a_miss(tmp_path):
    with diskcache.Cache(tmp_path) as plain_cache:
        plain_cache["key"] = {"stored": "with pickle"}
    with pytest.raises(KeyError) as miss:
        DiskCache(tmp_path)["key"]
    assert "pickled" in str(miss.value.__cause__)


def test_a_result_outlives_a_restart(tmp_path):
    ResultCache(tmp_path)(["key"], lambda: 1, on_disk=True)
    assert ResultCache(tmp_path)(["key"], lambda: 2, on_disk=True) == 1


@pytest.mark.parametrize("damaged", ["*.val", "cache.db*"])
def test_damage_means_computing_again(tmp_path, damaged):
    ResultCache(tmp_path)(["key"], lambda: np.zeros(10_000), on_disk=True)
    for path in list(tmp_path.rglob(damaged)):
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(b"\xff" * 100 + content[100:5000] + b"\xff" * 100 + content[5100:])
    assert ResultCache(tmp_path)(["key"], lambda: "afresh", on_disk=True) == "afresh"


def test_a_full_disk_costs_only_the_caching(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(diskcache.Cache, "__setitem__", refuse)
    assert ResultCache(tmp_path)(["key"], lambda: 1, on_disk=True) == 1


def test_equal_requests_share_one_computation(tmp_path):
    cache, runs, everyone = ResultCache(tmp_path), [], threading.Barrier(4)

    def ask(_):
        everyone.wait()
        return cache(["key"], lambda: runs.append(1) or "done", on_disk=True)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(ask, range(4))) == {"done"}
    assert len(runs) == 1


def test_the_key_covers_values_labels_settings_and_seed():
    cohort = three_classes()
    variants = [
        (cohort, DbuSettings()),
        (cohort, DbuSettings(seed=1)),
        (cohort, DbuSettings(eps=1)),
        (three_classes(genes=299), DbuSettings()),
        (three_classes(labels=("a", "b", "c")), DbuSettings()),
    ]
    assert len({result_key(run_dbu, Inputs(data), chosen) for data, chosen in variants}) == len(variants)
