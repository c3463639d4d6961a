from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.pathways.enrichment import pathway_network, run_enrichment, run_side_by_side
from renalmap.analysis.pathways.gene_sets import bundled_sets
from renalmap.analysis.pathways.settings import EnrichmentSettings, GeneListSettings, SideBySideSettings
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.work import Pool, Work
from renalmap.components.pathways.tables import headline

OXPHOS = "HALLMARK_OXIDATIVE_PHOSPHORYLATION"
SMALL = {"max_set_size": 90}


def enrich(inputs, *groups, work=None, **settings):
    return run_enrichment(
        inputs, EnrichmentSettings(groups=groups, **{"gene_sets": "hallmark", **settings}), work or Work()
    )


@pytest.fixture(scope="module")
def result(demo_hallmark):
    return enrich(demo_hallmark, "chRCC", "RO")


def test_the_pathways_planted_in_the_demo_are_found_on_their_sides(result):
    found = result.significant()["nes"]
    assert found[OXPHOS] < 0 < found["HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION"]
    assert found.abs().is_monotonic_decreasing
    assert result.table.index[: len(found)].equals(found.index)


def test_swapping_the_groups_mirrors_the_result_exactly(demo_hallmark, result):
    swapped = enrich(demo_hallmark, "RO", "chRCC").table
    pd.testing.assert_frame_equal(
        swapped.assign(
            es=-swapped["es"],
            nes=-swapped["nes"],
            direction=swapped["direction"].replace({"up": "down", "down": "up"}),
        ),
        result.table,
        check_exact=True,
    )


def test_neither_workers_nor_the_order_of_sets_change_the_result(demo_hallmark):
    reordered = {name: genes[::-1] for name, genes in reversed(demo_hallmark.gene_sets.items())}
    with ThreadPoolExecutor(3) as threads:
        parallel = enrich(replace(demo_hallmark, gene_sets=reordered), work=Work(Pool(threads, 3)), **SMALL)
    pd.testing.assert_frame_equal(parallel.table, enrich(demo_hallmark, **SMALL).table, check_exact=True)


def test_the_running_score_peaks_at_the_end_of_the_leading_edge(result):
    for pathway, row in result.table.iterrows():
        genes = result.ranking.index[result.positions_of(pathway)]
        assert set(genes) == set(bundled_sets("hallmark")[pathway]) & set(result.ranking.index)
        steps = np.where(result.ranking.index.isin(genes), result.ranking.abs(), 0)
        walk = np.where(steps > 0, steps / steps.sum(), -1 / np.sum(steps == 0)).cumsum()
        turn = np.abs(walk).argmax()
        passed = result.ranking.index[: turn + 1] if row["es"] > 0 else result.ranking.index[turn + 1 :]
        assert row["es"] == pytest.approx(walk[turn], abs=1e-6)
        assert np.abs(result.running_score(pathway)).max() == pytest.approx(abs(row["es"]))
        assert set(row["leading_edge"].split(", ")) == set(passed.intersection(genes))


def test_the_draft_lacks_only_the_papers_p(demo_hallmark):
    drafts = []
    final = enrich(demo_hallmark, "ccRCC", "normal", work=Work(on_draft=drafts.append), **SMALL)
    (draft,) = drafts
    assert not draft.provisional and final.table["p_genes"].notna().all()
    pd.testing.assert_frame_equal(draft.table, final.table.assign(p_genes=np.nan))


def test_a_draft_of_the_papers_p_is_provisional(demo_hallmark):
    drafts = []
    final = enrich(demo_hallmark, "ccRCC", "normal", work=Work(on_draft=drafts.append), null="genes", **SMALL)
    (draft,) = drafts
    assert draft.provisional and not final.provisional
    pd.testing.assert_series_equal(draft.table["nes"].sort_index(), final.table["nes"].sort_index())
    assert final.table["p"].min() < draft.table["p"].min()


def test_a_set_whose_mean_and_nes_disagree_never_passes():
    """Most of its genes fall a little; a few rise so far that they lead the ranking."""
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(8, 0.3, (1000, 40))).rename(index="g{}".format, columns="s{}".format)
    values.iloc[:10, :20] += 3
    values.iloc[10:50, :20] -= 1
    values.iloc[50:550, :20] -= 1.5
    values.iloc[550:700, :20] += 0.5
    samples = pd.DataFrame({"label": np.repeat(["a", "b"], 20)}, values.columns)
    sets = {"torn": tuple(values.index[:50]), "falls": tuple(values.index[50:100])}
    result = enrich(Inputs(Cohort.assemble("torn", values, samples), gene_sets=sets), "a", "b")
    torn = result.table.loc["torn"]
    assert torn["nes"] > 0 and torn["p"] < 1e-6
    assert (torn["direction"], torn["p_adj"]) == ("mixed", 1)
    assert result.significant().index.tolist() == ["falls"]


def test_a_lasso_is_described_and_no_pathway_is_claimed(demo_hallmark, result):
    cohort = demo_hallmark.cohort
    lassoed = replace(cohort, lassos={"corner": tuple(cohort.samples.index[cohort.labels == "RO"][:8])})
    described = enrich(replace(demo_hallmark, cohort=lassoed), "corner", "chRCC", **SMALL)
    assert headline(described)[0] == "Descriptive only"
    assert headline(result)[0] == f"{len(result.significant())} of 50 Hallmark sets"


def test_a_chosen_gene_set_does_not_narrow_the_ranking(demo_hallmark):
    narrowed = enrich(replace(demo_hallmark, signature=cogs()), **SMALL)
    assert len(narrowed.ranking) == len(demo_hallmark.cohort.genes)
    assert "COGS is used for over-representation only" in narrowed.caveats[-1]


def test_sizes_count_measured_genes_only_and_own_sets_that_are_skipped_are_named(demo_hallmark):
    genes, absent = (
        tuple(demo_hallmark.cohort.genes[::500]),
        tuple(f"absent{number}" for number in range(600)),
    )
    sets = {"kept": genes[:15] + absent, "dropped": genes[:14] + absent[:50]}
    result = enrich(replace(demo_hallmark, gene_sets=sets), gene_sets="mine")
    assert result.table["size"].to_dict() == {"kept": 15}
    assert any("measured genes: dropped (14)." in caveat for caveat in result.caveats)


def test_a_panel_and_a_cohort_of_probes_are_told_why_there_are_no_pathways(demo_hallmark):
    cohort = demo_hallmark.cohort
    panel = cohort.take(genes=cohort.genes.isin(cogs().genes))
    with pytest.raises(UserError, match=r"No set has between 15 and 500 .* 30 genes"):
        enrich(replace(demo_hallmark, cohort=panel))
    with pytest.raises(UserError, match="platform file"):
        enrich(replace(demo_hallmark, cohort=replace(panel, genes=panel.genes + "_at")))


def test_the_paper_ranked_by_fold_change_and_tested_genes():
    for model in (EnrichmentSettings, SideBySideSettings):
        assert model(preset="paper").flat().items() >= {"rank_by": "log_fc", "null": "genes"}.items()
    assert GeneListSettings(preset="paper").sets.null == "genes"


def test_the_network_gathers_sets_that_share_their_leading_edge(demo_hallmark):
    hallmark = demo_hallmark.gene_sets
    sets = {
        "whole": hallmark[OXPHOS],
        "half": hallmark[OXPHOS][::2],
        "apart": hallmark["HALLMARK_IL6_JAK_STAT3_SIGNALING"],
    }
    network = pathway_network(enrich(replace(demo_hallmark, gene_sets=sets), "chRCC", "RO"), 0.3)
    assert network.nodes["theme"].to_dict() == {"whole": "whole", "half": "whole", "apart": "apart"}
    assert network.links[["first", "second"]].to_numpy().tolist() == [["whole", "half"]]


def test_the_second_contrast_is_against_normal_and_equals_a_run_of_its_own(demo_hallmark):
    both = run_side_by_side(demo_hallmark, SideBySideSettings(**SMALL), Work())
    assert both.contrasts == (("chRCC", "RO"), ("chRCC", "normal"))
    assert (
        both.table["nes_2"].to_dict()
        == enrich(demo_hallmark, "chRCC", "normal", **SMALL).table["nes"].to_dict()
    )


def test_two_classes_have_no_second_contrast(demo_hallmark):
    assert (
        run_side_by_side(demo_hallmark, SideBySideSettings(classes=("chRCC", "RO")), Work()).contrasts == ()
    )


def test_sixteen_real_clear_cell_tumours_show_hypoxia_and_interferon(tcga):
    beside = tcga.sample_studies == "rnaseqv2"
    chosen = [np.flatnonzero(beside & (tcga.labels == name))[:16] for name in ("ccRCC", "normal")]
    cohort = tcga.take(samples=np.isin(np.arange(len(beside)), chosen))
    found = enrich(Inputs(cohort, gene_sets=bundled_sets("hallmark")), "ccRCC", "normal").significant()
    assert (found.head(15).loc[["HALLMARK_HYPOXIA", "HALLMARK_INTERFERON_GAMMA_RESPONSE"], "nes"] > 0).all()


@pytest.mark.parametrize("rank_by", ["t", "log_fc"])
def test_real_chromophobe_tumours_have_oxidative_phosphorylation_up(tcga, rank_by):
    inputs = Inputs(tcga, gene_sets={OXPHOS: bundled_sets("hallmark")[OXPHOS]})
    assert enrich(inputs, "chRCC", "normal", rank_by=rank_by).significant().loc[OXPHOS, "nes"] > 1.5
