import json

import pandas as pd
from selenium.webdriver.support.expected_conditions import alert_is_present

from renalmap.analysis.pathways.gene_sets import bundled_sets
from renalmap.library.store.gene_sets import saved_gene_set_names

OXPHOS = "HALLMARK_OXIDATIVE_PHOSPHORYLATION"


def write_gmt(path, name):
    path.write_text("\t".join([name, "", *bundled_sets("hallmark")[OXPHOS][::2]]))
    return path


def test_the_command_writes_its_tables_and_figures(cli, tmp_path):
    options = "--groups RO chRCC --second-groups RO normal --gene-sets hallmark --figures html"
    said = cli("pathways", "demo", "--out", tmp_path, *options.split())
    table = pd.read_csv(tmp_path / "pathways.tsv", sep="\t")
    assert table.columns.tolist() == [
        "pathway",
        "size",
        "es",
        "nes",
        "p",
        "p_adj",
        "leading_edge",
        "p_genes",
        "direction",
    ]
    assert table.set_index("pathway").loc[OXPHOS, "nes"] > 0
    assert OXPHOS in said
    assert len(pd.read_csv(tmp_path / "side_by_side.tsv", sep="\t")) == 50
    figures = {path.stem for path in tmp_path.glob("*.html")}
    assert figures == {"nes", "running_score", "network", "side_by_side", "over_representation"}


def test_a_run_on_a_gmt_file_can_be_repeated_without_the_file(cli, tmp_path):
    gmt, first, second = write_gmt(tmp_path / "mine.gmt", "mine"), tmp_path / "first", tmp_path / "second"
    cli("pathways", "demo", "--out", first, "--gene-sets", gmt)
    assert json.loads((first / "run.json").read_text())["settings"]["groups"] == ["chRCC", "RO"]
    gmt.unlink()
    cli("rerun", first / "run.json", "--out", second)
    assert (second / "pathways.tsv").read_bytes() == (first / "pathways.tsv").read_bytes()


def test_one_option_gives_the_papers_p_values(cli, tmp_path):
    tables = {}
    for null in ("samples", "genes"):
        said = cli("pathways", "demo", "--out", tmp_path / null, "--gene-sets", "hallmark", "--null", null)
        assert f"testing {null}" in said
        tables[null] = pd.read_csv(tmp_path / null / "pathways.tsv", sep="\t", index_col="pathway")
    assert tables["genes"]["p"].is_monotonic_increasing
    assert tables["genes"]["p"].to_dict() == tables["samples"]["p_genes"].to_dict()
    assert tables["genes"]["p"].to_dict() != tables["samples"]["p"].to_dict()


def test_naming_kegg_on_the_command_line_downloads_it(cli, kegg_mirror, tmp_path):
    assert "Glycolysis / Gluconeogenesis" in cli("pathways", "demo", "--out", tmp_path, "--gene-sets", "kegg")


def test_a_viewer_opens_a_pathway_adds_a_gmt_file_and_downloads_kegg(kegg_mirror, dashboard, tmp_path):
    dashboard.open("/pathways?cohort=demo&gene_sets=hallmark")
    second_row = "#pathways-table [row-index='1'] [col-id='1']"
    name = dashboard.until(lambda: dashboard.text(second_row))
    dashboard.click(second_row)
    dashboard.until(lambda: dashboard.text("#pathways-curve-card h2").replace(" ", "_") in name)
    assert dashboard.query["pathway"] == name
    dashboard.until(lambda: f"--pathway {name}" in dashboard.text(".command"))
    assert "--second-groups chRCC normal" in dashboard.text(".command")

    assert "testing samples" in dashboard.text("#pathways-headline")

    dashboard.choose("gene_sets", "Reactome")
    dashboard.until(lambda: dashboard.query == {"cohort": "demo"})
    dashboard.until(lambda: "Reactome sets" in dashboard.text("#pathways-headline"))
    dashboard.settle()
    assert "Running score" in dashboard.text("#pathways-curve-card")
    dashboard.driver.back()
    dashboard.until(lambda: dashboard.query.get("gene_sets") == "hallmark")
    assert dashboard.query["pathway"] == name

    dashboard.upload("pathways-gmt", [write_gmt(tmp_path / "mine.gmt", "<b>x</b>")])
    dashboard.until(lambda: dashboard.text("#pathways-curve-card h2") == "<b>x</b>")
    dashboard.until(
        lambda: (
            "<b>x</b>"
            in dashboard.driver.execute_script("return document.querySelector('#pathways-dots').textContent")
        )
    )

    dashboard.click("#pathways-table [row-index='0'] [col-id='1']")
    dashboard.until(lambda: "pathway" in dashboard.query)
    dashboard.click("#pathways-delete-button")
    dashboard.until(lambda: alert_is_present()(dashboard.driver)).accept()
    dashboard.until(lambda: dashboard.query == {"cohort": "demo"})
    dashboard.settle()
    assert saved_gene_set_names() == []

    dashboard.click(".settings-bar summary")
    dashboard.click("#kegg-button")
    dashboard.until(lambda: "Glycolysis / Gluconeogenesis" in dashboard.text("#pathways-table"))
    assert dashboard.query["gene_sets"] == "kegg"
