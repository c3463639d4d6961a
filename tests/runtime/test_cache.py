import json
import os
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renalmap.analysis.consensus.dbu import run_dbu
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.inputs import Inputs, result_key
from renalmap.analysis.work import Work
from renalmap.library import cache as cache_module
from renalmap.library.cache import ResultCache
from renalmap.library.codec import decode, encode
from tests.runtime.faults import full_disk, zero_the_middle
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


def test_a_result_outlives_a_restart(tmp_path):
    ResultCache(tmp_path)(["key"], lambda: 1, on_disk=True)
    assert ResultCache(tmp_path)(["key"], lambda: 2, on_disk=True) == 1


def test_damage_means_computing_again(tmp_path):
    ResultCache(tmp_path)(["key"], lambda: np.ones(10_000), on_disk=True)
    zero_the_middle(*tmp_path.iterdir())
    assert ResultCache(tmp_path)(["key"], lambda: "afresh", on_disk=True) == "afresh"
    assert ResultCache(tmp_path)(["key"], lambda: "again", on_disk=True) == "afresh"


def test_a_full_disk_costs_only_the_caching_and_keeps_what_was_cached(tmp_path):
    ResultCache(tmp_path)(["old"], lambda: 1, on_disk=True)
    with full_disk():
        assert ResultCache(tmp_path)(["new"], lambda: 2, on_disk=True) == 2
        assert ResultCache(tmp_path)(["old"], lambda: 3, on_disk=True) == 1
    assert len(list(tmp_path.iterdir())) == 1


def test_the_oldest_results_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_module, "DISK_LIMIT", 4 * 2**20)
    for number in range(6):
        ResultCache(tmp_path)([number], lambda: 1, on_disk=True)
        for path in tmp_path.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 1))
    assert [number for number in range(6) if ResultCache(tmp_path).holds([number])] == [3, 4, 5]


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
