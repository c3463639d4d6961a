from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.pathways import rotation
from renalmap.analysis.pathways.gene_sets import bundled_sets, measured_sets
from renalmap.analysis.pathways.over_representation import run_over_representation
from renalmap.analysis.pathways.settings import GeneListSettings, GeneSetSettings
from renalmap.analysis.statistics.intervals import benjamini_hochberg
from renalmap.analysis.work import Work

EXPECTED = Path(__file__).parents[1] / "expected"
SETS = [number * 9 + np.arange(5 + number) for number in range(60)]
BLOCKS = list(np.arange(600).reshape(30, 20))
CASES = {
    "study": {},
    "trend": {"trend": "on"},
    "no_study": {"correction": "none"},
    "covariate": {"covariates": ("age",)},
    "paired": {"covariates": ("patient",)},
    "three": {},
}


def signed_p(cohort, members=SETS, **settings):
    settings = GeneSetSettings(**{"groups": ("A", "B"), **settings})
    tests = rotation.sample_test(Inputs(cohort), settings.contrast, members, Work())
    return (np.sign(tests["t"]) * tests["p"]).to_numpy()


def fry_inputs(case):
    values, samples = (
        pd.read_csv(EXPECTED / name, sep="\t", index_col=0) for name in ("expression.tsv", "samples.tsv")
    )
    means = values.mean(axis=1)
    values = values.sub(means, axis=0).mul(8).div(means, axis=0).add(means, axis=0)
    samples = samples.rename(columns={"class": "label"})
    samples["age"] = 40.5 + np.arange(1, len(samples) + 1) * 7 % 31
    if case == "paired":
        samples["patient"] = samples["study"] + samples.groupby(["study", "label"]).cumcount().astype(str)
    if case == "three":
        samples = samples.iloc[[0, 1, 2, 7, 8, 9]]
    return values[samples.index], samples


def fry(column):
    return pd.read_csv(EXPECTED / "fry.tsv", sep="\t")[column].to_numpy()


def correlated(rng, labels, spread=1.0, **columns):
    """Each of BLOCKS moves together, and none differs between the labels."""
    noise = rng.normal(size=(30, len(labels))).repeat(20, axis=0) + rng.normal(size=(600, len(labels)))
    values = pd.DataFrame(8 + noise * spread / 2).rename(index="g{:03}".format, columns="s{:02}".format)
    return values, pd.DataFrame({"label": labels, **columns}, values.columns)


@pytest.mark.parametrize("case", CASES)
def test_unscaled_genes_give_frys_p_exactly(case, monkeypatch):
    monkeypatch.setattr(rotation, "gene_spreads", lambda values, *_, trend: np.ones(len(values)))
    ours = signed_p(Cohort.assemble("fry", *fry_inputs(case)), **CASES[case])
    np.testing.assert_allclose(ours, fry(f"{case}.unscaled"), rtol=1e-6)


@pytest.mark.parametrize("case", CASES)
def test_scaled_genes_come_close_to_fry_whose_own_p_moves_with_the_order_of_samples(case):
    ours, theirs = signed_p(Cohort.assemble("fry", *fry_inputs(case)), **CASES[case]), fry(f"{case}.default")
    apart = np.abs(np.log10(np.abs(ours / theirs)))
    assert np.median(apart) < 0.04 and apart.max() < 0.3
    assert (ours * theirs > 0)[np.abs(theirs) < 0.8].all()


def test_the_trend_moves_p_as_it_moves_frys():
    cohort = Cohort.assemble("fry", *fry_inputs("trend"))
    ours = np.log(np.abs(signed_p(cohort, trend="on") / signed_p(cohort, trend="off")))
    np.testing.assert_allclose(
        ours, np.log(np.abs(fry("trend.default") / fry("study.default"))), atol=0.3 * ours.std()
    )


def test_the_order_of_samples_changes_nothing():
    values, samples = fry_inputs("study")
    mixed = samples.sample(frac=1, random_state=0)
    np.testing.assert_allclose(
        signed_p(Cohort.assemble("mixed", values[mixed.index], mixed)),
        signed_p(Cohort.assemble("plain", values, samples)),
        rtol=1e-6,
    )


@pytest.mark.parametrize(
    ("a_side", "quiet"), [(3, 0), (8, 0), (8, 40)], ids=["three", "eight", "quiet class"]
)
def test_one_set_in_twenty_has_p_under_five_per_cent_though_its_genes_move_together(a_side, quiet):
    rng, labels = np.random.default_rng(0), np.repeat(["A", "B", "normal"], [a_side, a_side, quiet])
    spread = np.where(labels == "normal", 0.3, 1)
    p = [signed_p(Cohort.assemble("null", *correlated(rng, labels, spread)), BLOCKS) for _ in range(40)]
    assert 0.03 < np.mean(np.abs(p) < 0.05) < 0.07


def test_studies_are_compared_through_a_bridge_and_their_shift_is_no_pathway():
    labels, studies = np.repeat(["A", "normal", "normal", "B"], 10), np.repeat(["one", "two"], 20)
    values, samples = correlated(np.random.default_rng(0), labels, study=studies)
    values.iloc[:20, :10] += 3
    values.iloc[20:40, :20] += 3
    p = signed_p(Cohort.assemble("bridged", values, samples), BLOCKS)
    assert np.flatnonzero(benjamini_hochberg(np.abs(p)) < 0.01).tolist() == [0]


def test_genes_that_never_vary_are_no_evidence():
    values, samples = correlated(np.random.default_rng(0), np.repeat(["A", "B"], [3, 4]))
    values.iloc[:20] = 5.1
    assert abs(signed_p(Cohort.assemble("flat", values, samples), BLOCKS)[0]) in (
        0,
        pytest.approx(1, abs=1e-3),
    )


def test_genes_that_cross_a_threshold_together_are_not_over_represented():
    """Genes rise and fall by turns, in every set alike, so each set that passes is a false finding."""
    rng, fooled = np.random.default_rng(0), {"samples": 0, "genes": 0}
    for _ in range(20):
        values, samples = correlated(rng, np.repeat(["A", "B"], 8))
        values.iloc[:, :8] += np.tile([0.8, -0.8], 300)[:, None]
        sets = {f"set{number}": tuple(values.index[block]) for number, block in enumerate(BLOCKS)}
        inputs = Inputs(Cohort.assemble("spiked", values, samples), gene_sets=sets)
        for null in fooled:
            found = run_over_representation(inputs, GeneListSettings(null=null), Work())
            fooled[null] += (found.table["p_adj"] < 0.05).any()
    assert fooled["samples"] <= 3 < fooled["genes"] - 3


@pytest.mark.parametrize("size", [6, 16, 60])
def test_random_halves_of_real_tumours_hold_no_pathway(tcga, size):
    members = measured_sets(tcga.genes, bundled_sets("reactome"), GeneSetSettings()).members
    rng, p = np.random.default_rng(0), []
    for _ in range(30):
        labels = tcga.labels.copy()
        labels[rng.choice(np.flatnonzero(labels == "chRCC"), size, replace=False)] = ["A", "B"] * (size // 2)
        p.append(np.abs(signed_p(replace(tcga, samples=tcga.samples.assign(label=labels)), members)))
    assert 0.02 < np.mean(np.array(p) < 0.05) < 0.09
    assert sum(benjamini_hochberg(split).min() < 0.05 for split in p) <= 3
