from dataclasses import replace

import numpy as np
import pytest

from renalmap.analysis.errors import UserError
from renalmap.dashboard.failures import explain
from renalmap.library.store import home as store_home
from renalmap.library.store.catalogue import cohort_names
from renalmap.library.store.cohorts import load_cohort, save_cohort
from tests.synthetic import three_classes


def test_a_cohort_comes_back_whole():
    cohort = replace(three_classes(sample_names=["NA", "007"]), excluded=("007",), lassos={"some": ("NA",)})
    save_cohort(cohort)
    assert load_cohort("THREE").fingerprint == cohort.fingerprint


def test_a_full_disk_is_named_and_leaves_the_earlier_cohort_whole(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    cohort = three_classes()
    save_cohort(cohort)
    monkeypatch.setattr(store_home.os, "fsync", full)
    for name in ("three", "another"):
        with pytest.raises(OSError) as failure:
            save_cohort(three_classes(name, genes=100), overwrite=True)
        assert "disk is full" in explain(failure.value)
    assert cohort_names() == ["three", "demo"]
    np.testing.assert_array_equal(load_cohort("three").values, cohort.values)


def test_an_unknown_cohort_is_answered_with_those_there_are():
    with pytest.raises(UserError, match=r"no cohort called 'nothing'\. Choose from demo"):
        load_cohort("nothing")
