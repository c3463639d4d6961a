"""The mirror's files are simulated, so these tests check where each number comes from, not what it is."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.pathways.gene_sets import pack_sets
from renalmap.analysis.reproduction import published
from renalmap.analysis.signature.cogs import published_table
from renalmap.library.store.cohorts import load_cohort, save_cohort
from renalmap.library.store.gene_sets import _path
from renalmap.library.store.home import store_file
from tests.report.reading import QUICK, read_table, report_text
from tests.synthetic import three_classes


def comparison(folder):
    table = read_table(folder, "comparison.tsv")
    assert ((table["ours"] != "") | (table["note"] != "")).all()
    return table.set_index(["gene", "quantity"]).sort_index()


def pair(rows, quantity):
    row = rows.loc["", quantity]
    return tuple(" of ".join(filter(None, row[[side, f"{side}_of"]])) for side in ("published", "ours"))


def test_one_command_downloads_the_2022_cohorts_and_compares_every_number(cli, mirror, tmp_path):
    cli("report", "--paper", "cogs", "--out", tmp_path, *QUICK)
    rows, text = comparison(tmp_path), report_text(tmp_path)
    assert pair(rows, "Discovery arrays") == ("106", "106")
    assert pair(rows, "chRCC in TCGA-KICH") == ("65", "65")
    assert pair(rows, "Genes common to all studies") == (
        "15875",
        str(len(load_cohort("cogs-discovery").genes)),
    )
    assert pair(rows, "COGS in the validation cohort: agreement of hierarchical clustering")[1].endswith(
        " of 83"
    )
    assert pair(rows, "chRCC together among TCGA's renal tumours")[0] == "62 of 65"
    assert pair(rows, "chRCC together among TCGA's renal tumours")[1].endswith(" of 65")
    assert "Circular" in rows["note"]["", "DBU on COGS: concordance with histology (%)"]
    assert "Download it" in rows["note"]["", "KEGG pathways that differ, RO against normal"]
    assert "These settings are not the paper's: --" in text
    assert "towards GSE11024" in text
    assert "In the paper: Figure 2B" not in text

    votes = read_table(tmp_path, "table-*-votes.tsv")
    concordance = float(pair(rows, "DBU: concordance with histology (%)")[1])
    assert len(votes) == 89
    assert concordance == pytest.approx(100 * (votes["status"] == "").mean(), abs=0.01)

    markers = pd.read_csv(next(tmp_path.glob("table-*-markers.tsv")), sep="\t", index_col="gene")
    significant = markers[markers["p_adj"] <= 0.05]
    assert pair(rows, "Genes that differ at adjusted p < 0.05") == ("8411", str(len(significant)))
    assert pair(rows, "Of those, at least two-fold") == ("299", str((significant["log_fc"].abs() >= 1).sum()))
    assert (
        int(pair(rows, "Genes of COGS that pass every threshold")[1])
        >= int(pair(rows, "Genes of COGS in the signature")[1])
        > 0
    )
    genes = published_table().index
    ours = rows["ours"].drop("").unstack().loc[genes].astype(float)
    here = markers.loc[genes]
    np.testing.assert_allclose(ours["Fold change"], 2 ** here["log_fc"].abs(), rtol=1e-3)
    for_the_higher = here["sensitivity"].where(here["higher_in"] == "chRCC", here["specificity"])
    np.testing.assert_allclose(ours["Sensitivity"], for_the_higher, rtol=1e-3)

    # Once KEGG is stored it is used, and nothing is downloaded again.
    measured, asked = load_cohort("cogs-discovery").genes, len(mirror.requests)
    names = {name for scores in published.KEGG_SCORES.values() for name in scores}
    sets = {f"{name}s": tuple(measured[place::40]) for place, name in enumerate(sorted(names))}
    store_file(_path("kegg"), pack_sets(sets))
    cli("report", "--paper", "cogs", "--out", tmp_path / "kegg", *QUICK)
    scores = read_table(tmp_path / "kegg", "table-*-two-contrasts.tsv").set_index("pathway")
    paper, nes = pair(comparison(tmp_path / "kegg"), "Mineral absorption, RO against normal: NES")
    assert (paper, float(nes)) == (
        "-2.2",
        pytest.approx(float(scores["nes_2"]["Mineral absorptions"]), rel=1e-3),
    )
    assert len(mirror.requests) == asked


def test_one_command_does_the_same_for_the_2011_paper(cli, mirror, tmp_path):
    printed = cli("report", "--paper", "subtypes", "--out", tmp_path, "--folds", 3)
    rows = comparison(tmp_path)
    total = read_table(tmp_path, "table-*-correct-by-class.tsv").iloc[-1]
    assert pair(rows, "Training samples") == ("149", "148")
    assert pair(rows, "Validation samples called right") == (
        "68 of 72",
        f"{total['correct'].split('/')[0]} of 62",
    )
    assert pair(rows, "Of those that are not clear cell")[0] == "49 of 52"
    assert pair(rows, "Validation samples that repeat a training specimen") == ("not given", "0")
    assert pair(rows, "chRCC vs RO: genes by rank product")[0] == "432"
    counts = [int(pair(rows, name)[1]) for name in ("Genes that vary in every study", "Genes left")]
    assert pair(rows, "Dropped for integrative correlation under 0.5") == ("2932", str(counts[0] - counts[1]))
    assert (rows["section"] == "Errors").sum() == 18
    assert rows.index[rows["ours"] == ""].get_level_values(1).tolist() == [
        "Datasets found",
        "ccRCC from the NCI",
    ]
    assert "68 of 72" in printed
    assert "is not a cohort of" not in printed
    assert "Every table is identical" in cli("rerun", tmp_path, "--out", tmp_path / "again")


@pytest.mark.parametrize("paper", ["cogs", "subtypes"])
def test_other_samples_are_no_reproduction_whatever_they_are_called(cli, mirror, tmp_path, paper):
    save_cohort(three_classes("cogs-discovery", per_class=8, genes=120))
    cli("report", "cogs-discovery", "--paper", paper, "--out", tmp_path, *QUICK)
    rows = comparison(tmp_path)
    assert "Not a reproduction: cogs-discovery is not a cohort of" in report_text(tmp_path)
    assert rows["caveats"].str.startswith("Not a reproduction").all()
    assert mirror.requests == []


def test_simulated_data_is_never_set_beside_a_paper(cli, mirror, tmp_path):
    save_cohort(three_classes())
    save_cohort(replace(three_classes("made-up"), simulated=True))
    for words in (["made-up"], ["three", "--validate", "made-up"]):
        message = cli.fails("report", *words, "--paper", "subtypes", "--out", tmp_path / "out")
        assert "Simulated data (made-up) cannot reproduce the 2011 paper" in message


def test_a_failed_download_is_explained_and_no_report_is_written(cli, mirror, tmp_path):
    del mirror.files[mirror.address_of("GSE15641_series_matrix")]
    assert "GSE15641" in cli.fails("report", "--paper", "subtypes", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
