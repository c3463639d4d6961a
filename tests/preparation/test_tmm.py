from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.importing.tmm import log_cpm, tmm_factors

EXPECTED = Path(__file__).parents[1] / "expected"


def table(name):
    return pd.read_table(EXPECTED / "tmm.tsv.gz").filter(regex=rf"^{name}\.").to_numpy()


@pytest.mark.parametrize("name", ["counts", "sparse"])
def test_factors_and_log_cpm_match_edger(name):
    counts = table(name).astype(np.float32)
    factors = pd.read_table(EXPECTED / "tmm_factors.tsv")[name]
    np.testing.assert_allclose(tmm_factors(counts), factors, rtol=1e-10)
    np.testing.assert_allclose(log_cpm(counts), table(f"{name}_cpm"), atol=1e-5)
    np.testing.assert_array_equal(counts, table(name))


def test_the_order_of_samples_does_not_matter():
    np.testing.assert_allclose(tmm_factors(table("counts")[:, ::-1])[::-1], tmm_factors(table("counts")))


def test_one_sample_is_plain_counts_per_million():
    counts = np.array([[0.0], [10], [86]])
    np.testing.assert_allclose(log_cpm(counts), np.log2((counts + 2) * 1e4), rtol=1e-6)


@pytest.mark.parametrize("counts", [[[0, 5], [0, 7]], [[0, 0], [0, 0]], [[3, 4]], [[3, 0], [0, 4]]])
def test_empty_and_disjoint_samples_stay_finite(counts):
    assert np.isfinite(log_cpm(np.array(counts, np.float32))).all()
