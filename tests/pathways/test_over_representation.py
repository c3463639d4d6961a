from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.over_representation import hypergeometric_tail, run_over_representation
from renalmap.analysis.pathways.settings import GeneListSettings
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.work import Work
from renalmap.components.pathways.dots import over_representation_chart


def run(inputs, **settings):
    return run_over_representation(inputs, GeneListSettings(**settings), Work())


@pytest.mark.parametrize(("listed", "measured"), [(1, 600), (300, 15_000), (590, 600)])
def test_the_tail_equals_scipys(listed, measured):
    rng = np.random.default_rng(0)
    sizes = rng.integers(2, 500, 50)
    overlaps = rng.integers(0, np.minimum(sizes, min(listed, 100)) + 1)
    expected = stats.hypergeom.sf(overlaps - 1, measured, listed, sizes)
    np.testing.assert_allclose(hypergeometric_tail(overlaps, sizes, listed, measured), expected, rtol=1e-8)


def test_sets_with_no_listed_gene_still_count_as_tests(demo_hallmark):
    result = run(demo_hallmark, gene_list="NDUFS1 NDUFS2 NDUFS3 NDUFS4")
    assert len(result.table) < 10
    best = result.table.iloc[0]
    assert best["pathway"] == "HALLMARK_OXIDATIVE_PHOSPHORYLATION"
    assert best["p_adj"] == pytest.approx(best["p"] * 50)
    assert best["fold_enrichment"] == pytest.approx(result.background / best["size"])


def test_a_list_as_typed_equals_a_clean_one_and_names_what_it_left_out(demo_hallmark):
    typed = run(demo_hallmark, gene_list=' ca9,"VEGF";\n6513\tENSG00000134333.13 CA9 nonsense')
    assert typed.table.equals(run(demo_hallmark, gene_list="CA9 VEGFA SLC2A1 LDHA").table)
    assert "Left out 1 gene not in demo: nonsense." in typed.caveats


def test_a_list_with_no_measured_gene_is_refused(demo_hallmark):
    with pytest.raises(UserError, match="measures none of nonsense"):
        run(demo_hallmark, gene_list="nonsense")


def test_with_no_list_the_gene_set_or_else_the_differing_genes_are_tested(demo_hallmark):
    assert run(replace(demo_hallmark, signature=cogs())).list_sizes == {"COGS": 30}
    best = run(demo_hallmark, groups=("chRCC", "RO")).table.groupby("list")["pathway"].first()
    assert best["Higher in RO"] == "HALLMARK_OXIDATIVE_PHOSPHORYLATION"


def test_thresholds_that_no_gene_passes_are_reported(demo_hallmark):
    result = run(demo_hallmark, list_p_adj=0)
    assert result.table.empty
    assert "No gene differs between chRCC and RO" in over_representation_chart(result, demo_hallmark.cohort)
