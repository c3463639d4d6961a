import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.demo import HARD_CASES, example_cases, simulate_demo, tumour_model
from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.signature.cogs import cogs


@pytest.fixture(scope="module")
def demo():
    return simulate_demo()


def class_means(demo, study):
    part = demo.take(samples=demo.sample_studies == study)
    return pd.DataFrame(part.values.T, columns=part.genes).groupby(part.labels).mean().T


def test_the_demo_is_marked_simulated_and_the_same_every_time(demo):
    tumour_model.cache_clear()
    assert demo.simulated and np.isfinite(demo.values).all()
    assert simulate_demo().fingerprint == demo.fingerprint


def test_it_has_the_genes_and_class_sizes_of_the_papers_discovery_set(demo):
    assert demo.samples["label"].value_counts()[["chRCC", "RO", "normal"]].tolist() == [53, 36, 17]
    assert len(demo.genes) == 15_875


def test_each_hard_case_is_partly_what_its_label_says(demo):
    assert all(0 < blend[demo.samples.loc[name, "label"]] < 1 for name, (_, blend) in HARD_CASES.items())


def test_cogs_genes_point_the_published_way(demo):
    higher = class_means(demo, "Cedar").idxmax(axis=1)
    assert higher[list(cogs().higher_in)].to_dict() == cogs().higher_in


def test_chromophobe_has_lost_chromosomes_that_oncocytoma_keeps(demo):
    means = class_means(demo, "Alder")
    shifts = means.sub(means["normal"], axis=0).groupby(gene_table()["arm"]).median()
    shifts -= shifts.loc["12q"]
    assert (shifts.loc[["1p", "2q", "10q", "17q"], "chRCC"] < -0.3).all()
    assert (shifts.loc[["1p", "2q", "10q", "17q"], "RO"].abs() < 0.15).all()


def test_the_example_cases_are_clear_borderline_and_foreign():
    profiles = tumour_model().profiles.assign(offset=1)
    fitted = np.linalg.lstsq(profiles, example_cases())[0]
    clear, borderline, lung = (pd.Series(shares, profiles.columns) for shares in fitted.T)
    assert clear["chRCC"] > 0.75 and lung["lung"] > 0.75
    assert borderline[["chRCC", "RO"]].between(0.35, 0.6).all()
