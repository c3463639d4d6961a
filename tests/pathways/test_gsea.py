from itertools import combinations
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.pathways.gene_sets import read_gmt
from renalmap.analysis.pathways.gsea import (
    SMALLEST_P,
    Ranking,
    count_enrichment,
    refine_enrichment,
    running_score,
    tail_probabilities,
)
from renalmap.analysis.reading.files import InputFile
from renalmap.analysis.work import Work

EXPECTED = Path(__file__).parents[1] / "expected"


def gsea(statistic, members, permutations=2000):
    ranking = Ranking.of(np.asarray(statistic), 0)
    counted = count_enrichment(ranking, members, permutations, 0, Work())
    return refine_enrichment(counted, ranking, permutations, 0, Work())


def test_scores_and_p_values_match_fgsea():
    ranks = pd.read_csv(EXPECTED / "ranks.tsv", sep="\t", index_col="gene")["statistic"]
    fgsea = pd.read_csv(EXPECTED / "fgsea.tsv", sep="\t")
    sets = read_gmt(InputFile.from_path(EXPECTED / "sets.gmt"))
    ours = gsea(ranks, [ranks.index.get_indexer(list(sets[name])) for name in fgsea["pathway"]])

    assert ours["size"].tolist() == fgsea["size"].tolist()
    np.testing.assert_allclose(ours["es"], fgsea["ES"], atol=1e-6)
    np.testing.assert_allclose(ours["nes"], fgsea["NES"], atol=0.05)
    assert np.corrcoef(np.log(ours["p_genes"]), np.log(fgsea["pval"]))[0, 1] > 0.998
    assert (np.abs(np.log2(ours["p_genes"] / fgsea["pval"])) < 4 * fgsea["log2err"] + 0.2).all()


def test_the_tail_agrees_with_counting_every_possible_set():
    weights = Ranking.weigh(np.sort(np.random.default_rng(1).normal(size=26))[::-1])
    walks = np.array([running_score(np.array(members), weights) for members in combinations(range(26), 4)])
    peaks, troughs = walks.max(axis=(1, 2)), -walks.min(axis=(1, 2))
    heights = np.array([0.7, 0.85, 0.93])
    exact = [np.sum((peaks >= height) & (peaks > troughs)) / comb(26, 4) for height in heights]
    estimated = tail_probabilities(weights, np.full(3, 4), heights, 0, Work())
    np.testing.assert_allclose(np.log2(estimated), np.log2(exact), atol=0.8)


def test_a_size_between_two_ladders_gets_the_p_of_its_own_ladder():
    weights = Ranking.weigh(np.sort(np.random.default_rng(2).normal(size=3000))[::-1])
    between = tail_probabilities(weights, np.array([50, 60, 70]), np.full(3, 0.75), 0, Work())
    own = tail_probabilities(weights, np.array([60]), np.array([0.75]), 0, Work())
    assert between[0] > between[1] > between[2]
    assert own[0] < 1e-9
    assert abs(np.log2(between[1] / own[0])) < 1.5


def test_about_one_random_set_in_twenty_has_p_under_five_per_cent():
    rng = np.random.default_rng(3)
    table = gsea(
        rng.normal(0.2, 1, 4000), [rng.choice(4000, rng.integers(15, 60), False) for _ in range(2000)]
    )
    assert 0.035 < np.mean(table["p_genes"] < 0.05) < 0.065


def test_a_strong_set_against_a_lopsided_ranking_keeps_its_place():
    statistic = np.r_[np.linspace(0.3, 0.01, 600), np.linspace(-0.01, -12, 2400)]
    row = gsea(statistic, [np.arange(0, 300, 2)]).iloc[0]
    assert row["on_side"] == 0
    assert row["nes"] > 2
    assert SMALLEST_P <= row["p_genes"] < 1e-20


def test_the_most_extreme_set_possible_has_a_p_above_zero():
    table = gsea(np.linspace(5, -4, 2000), [np.arange(3), np.arange(1920, 2000)])
    np.testing.assert_allclose(table["es"], [1, -1])
    assert abs(np.log2(table["p_genes"][0] * comb(2000, 3) / 2)) < 2  # one set of the half that score upwards
    assert table["p_genes"][1] == SMALLEST_P


def test_neighbouring_silent_genes_are_not_enriched():
    statistic = np.r_[np.zeros(1800), np.random.default_rng(4).normal(size=200)]
    table = gsea(statistic, [np.arange(60), np.arange(1740, 1800)])
    assert table["es"].abs().tolist() == pytest.approx([0.1, 0.1], abs=0.1)
