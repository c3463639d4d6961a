"""Each step against an outside answer or a plain, slow version of itself."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from renalmap.analysis.statistics.ranks import rank_samples
from renalmap.analysis.subtypes.classifier import fit_node_rule, greedy_pairs
from renalmap.analysis.subtypes.rank_product import rank_product
from renalmap.analysis.subtypes.screening import Correlations, varying_share


def expected(name):
    return pd.read_csv(Path(__file__).parents[1] / "expected" / f"{name}.tsv", sep="\t", index_col=0)


def integrative_correlation(first, second):
    return Correlations(first.copy()).agreement(Correlations(second.copy()))


def two_sides(seed, genes=40, sizes=(9, 14)):
    random = np.random.default_rng(seed)
    first = np.arange(sum(sizes)) < sizes[0]
    shared = random.normal(size=(genes, 3)) @ random.normal(size=(3, len(first)))
    return shared + random.normal(size=shared.shape) + random.normal(size=(genes, 1)) * first, first


@pytest.mark.parametrize(("kind", "tolerance"), [(np.float64, 1e-6), (np.float32, 1e-5)])
@pytest.mark.parametrize("pair", ["s1_s2", "s1_s3", "s2_s3"])
def test_integrative_correlation_agrees_with_mergemaid(pair, kind, tolerance):
    values, studies = expected("expression").to_numpy(kind), expected("samples")["study"]
    ours = integrative_correlation(*(values[:, studies == study] for study in pair.split("_")))
    assert ours == pytest.approx(expected("intcor")[pair].to_numpy(), abs=tolerance)


def test_integrative_correlation_holds_no_genes_by_genes_matrix():
    values = np.random.default_rng(0).normal(size=(20_000, 20))
    tracemalloc.start()
    integrative_correlation(values[:, :10], values[:, 10:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * values.nbytes


def test_a_constant_gene_has_no_integrative_correlation():
    values, first = two_sides(0)
    values[3, first] = 7.1
    ours = integrative_correlation(values[:, first], values[:, ~first])
    assert ours[3] == 0
    assert np.isfinite(ours).all()


def test_rank_product_agrees_with_rankprod_and_passes_the_same_genes():
    values, sheet, theirs = expected("expression").to_numpy(), expected("samples"), expected("rankprod")
    ours = rank_product(
        [
            tuple(values[:, (sheet["study"] == study) & (sheet["class"] == side)] for side in "AB")
            for study in ("s1", "s2", "s3")
        ]
    )
    assert ours.product == pytest.approx(theirs.filter(regex="^rp_").to_numpy(), rel=0.04)
    assert np.log10(ours.p) == pytest.approx(
        np.log10(theirs.filter(regex="^p_").to_numpy()), rel=0.05, abs=0.1
    )
    assert np.array_equal(ours.pfp < 0.001, theirs.filter(regex="^pfp_") < 0.001)
    assert (ours.pfp < 0.001).sum() == 89


@pytest.mark.parametrize("sizes", [(1, 1), (3, 8), (60, 200)])
def test_rank_product_passes_nothing_on_noise_and_swapping_sides_swaps_directions(sizes):
    first, second = (
        np.random.default_rng(size + seed).normal(size=(2000, size)) for seed, size in enumerate(sizes)
    )
    ours = rank_product([(first, second)])
    assert ours.pfp.min() > 0.01
    assert (ours.pfp >= ours.p).all()
    assert rank_product([(second, first)]).product[:, ::-1] == pytest.approx(ours.product)


@pytest.mark.parametrize("genes", [2, 30, 5000])
@pytest.mark.parametrize("pairs", [1, 5, 400])
def test_a_better_rank_product_never_has_a_worse_p(genes, pairs):
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, genes, pairs))
    ours = rank_product([(first + random.standard_t(2, (genes, 1)), second)])
    in_order = ours.p[ours.product[:, 0].argsort(), 0]
    assert (np.diff(in_order) >= 0).all()
    assert 0 < in_order[0] <= in_order[-1] <= 1


def brute_force_pairs(values, first, pairs):
    def t(scores):
        return abs(stats.ttest_ind(scores[first], scores[~first]).statistic)

    def weight(row):
        squares = row[first].var() * first.sum() + row[~first].var() * (~first).sum()
        return (row[first].mean() - row[~first].mean()) / squares

    left, chosen = dict(enumerate(values)), []
    for _ in range(pairs):
        chosen.append(max(left, key=lambda gene: t(left[gene])))
        lead = left.pop(chosen[-1])
        pair_t = {gene: t(weight(lead) * lead + weight(row) * row) for gene, row in left.items()}
        chosen.append(max(pair_t, key=pair_t.get))
        del left[chosen[-1]]
    return chosen


@pytest.mark.parametrize("seed", range(4))
def test_greedy_pairs_agrees_with_brute_force(seed):
    values, first = two_sides(seed)
    assert greedy_pairs(values, first, 12).tolist() == brute_force_pairs(values, first, 6)


def test_greedy_pairs_takes_each_gene_once_when_there_are_too_few_or_some_are_constant():
    values, first = two_sides(0, genes=7)
    values[0], values[1] = 5.0, first
    chosen = greedy_pairs(values, first, 50)
    assert sorted(chosen) == list(range(7))
    assert chosen[0] == 1


def test_nearest_centroid_agrees_with_scikit_learn():
    from sklearn.neighbors import NearestCentroid

    (values, first), (new, _) = two_sides(0), two_sides(1)
    theirs = NearestCentroid().fit(values.T, first).predict(new.T)
    assert fit_node_rule(values, first).nearer_first(new).tolist() == theirs.tolist()


def test_the_posterior_is_bayes_rule_on_two_gaussians_of_the_t_weighted_sum():
    (values, first), (new, _) = two_sides(0, genes=6), two_sides(1, genes=6)
    t = stats.ttest_ind(values[:, first], values[:, ~first], axis=1).statistic
    sides = t @ values[:, first], t @ values[:, ~first]
    spread = np.sqrt(sum(side.var() * len(side) for side in sides) / (len(first) - 2))
    one, other = (stats.norm.pdf(t @ new, side.mean(), spread) for side in sides)
    assert fit_node_rule(values, first).posterior_first(new) == pytest.approx(one / (one + other))


def test_the_filter_counts_values_a_fold_from_the_median_in_either_direction():
    values = np.log2([[100, 100, 100, 100, 100], [100, 100, 100, 149, 67], [100, 100, 100, 151, 66]])
    assert varying_share(values, np.arange(3), np.arange(5), 1.5).tolist() == [0, 0, 0.4]


@pytest.mark.parametrize("genes", [50, 40_000])
def test_ranks_agree_with_scipy_when_there_are_ties(genes):
    values = np.random.default_rng(0).poisson(3, (genes, 3)).astype(float)
    assert np.array_equal(rank_samples(values).ranks / 2 + 1, stats.rankdata(values, axis=0))


def test_mapping_is_quantile_normalisation():
    values = np.random.default_rng(0).normal(size=(200, 150)) * np.arange(1, 151)
    ranked = rank_samples(values)
    normalised = np.sort(values, axis=0).mean(axis=1)[values.argsort(axis=0).argsort(axis=0)]
    assert ranked.mean_scale()[ranked.ranks] == pytest.approx(normalised, abs=1e-4)


def test_ranks_follow_values_of_either_sign_and_both_zeros_tie():
    values = np.random.default_rng(0).choice([-1e30, -2.5, -1e-40, -0.0, 0.0, 1e-40, 0.5, 1e30], (60, 40))
    ranked = rank_samples(values)
    assert np.array_equal(ranked.ranks / 2 + 1, stats.rankdata(values, axis=0))
    assert np.array_equal(ranked.quantiles, np.sort(values.astype(np.float32), axis=0))


def test_integrative_correlation_by_blocks_of_genes_is_that_of_the_whole_matrices():
    values, first = two_sides(0, genes=1000)
    matrices = [np.corrcoef(values[:, side]) for side in (first, ~first)]
    genes = [0, 959, 960, 999]
    whole = [np.corrcoef([np.delete(each[gene], gene) for each in matrices])[0, 1] for gene in genes]
    assert integrative_correlation(values[:, first], values[:, ~first])[genes] == pytest.approx(whole)
