import json
import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from renalmap.analysis.genes.signature import Signature
from renalmap.library.command_line import command_line
from renalmap.library.options import DbuOptions
from renalmap.library.store.cohorts import edit_cohort, rename_cohort, save_cohort
from renalmap.library.store.signatures import delete_signature, save_signature
from tests.synthetic import three_classes


@pytest.fixture(autouse=True)
def cohort():
    made = three_classes()
    save_cohort(made)
    return made


def record(folder):
    return json.loads((folder / "run.json").read_text())


@pytest.mark.parametrize(
    ("command", "file", "columns", "rows"),
    [
        ("umap", "embedding.tsv", "sample x y", 42),
        (
            "grid",
            "grid.tsv",
            "gene_count n_neighbors min_dist metric separation silhouette trustworthiness",
            300,
        ),
        ("dbu", "calls.tsv", "sample group vote", 42),
    ],
)
def test_each_command_writes_its_table_its_record_and_its_figures(
    cli, tmp_path, command, file, columns, rows
):
    cli(command, "three", "--out", tmp_path, "--figures", "html", "--tables", "xlsx")
    table = pd.read_csv(tmp_path / file, sep="\t")
    assert (list(table)[: len(columns.split())], len(table)) == (columns.split(), rows)
    assert (tmp_path / file).with_suffix(".xlsx").exists()
    assert {"settings", "data_hash", "versions", "caveats"} <= set(record(tmp_path))
    assert '"showSendToCloud": false' in next(tmp_path.glob("*.html")).read_text(encoding="utf-8")


def test_the_preset_gives_the_papers_values_and_an_option_overrides_it(cli, tmp_path):
    cli("dbu", "three", "--out", tmp_path, "--preset", "paper", "--iterations", 20)
    used = record(tmp_path)["settings"]
    assert (used["n_neighbors"], used["eps"], used["iterations"]) == (20, 2, 20)


def test_the_command_that_a_page_shows_gives_that_pages_settings(cli, tmp_path):
    settings = DbuOptions(
        preset="paper", eps="auto", iterations=30, classes=("ccRCC", "normal"), gene_count="all"
    )
    words = shlex.split(command_line("dbu", "three", settings))[1:]
    words[words.index("--out") + 1] = tmp_path
    cli(*words)
    assert DbuOptions(**record(tmp_path)["requested"]) == settings


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--eps", "9"], "eps cannot be '9'"),
        (["--classes", "lung"], "no class called 'lung'"),
        (["--genes", "nothing"], "no gene set called 'nothing'"),
        (["--metric", "crow"], "crow"),
        (["--nonsense"], "--nonsense"),
    ],
)
def test_a_users_error_is_a_sentence(cli, tmp_path, options, cause):
    assert cause in cli.fails("dbu", "three", "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_a_shown_command_copes_with_a_class_that_looks_like_an_option(cli, tmp_path):
    save_cohort(three_classes("signs", labels=("-ve", "+ve", "other")))
    words = shlex.split(command_line("umap", "signs", DbuOptions(classes=("+ve", "-ve"))))[1:]
    words[words.index("--out") + 1] = tmp_path
    cli(*words)
    assert record(tmp_path)["requested"]["classes"] == ["+ve", "-ve"]


def test_help_and_list_import_nothing_heavy():
    script = (
        "import sys; from dashboard.cli import main; main(['--help']); main(['list']); "
        "print('heavy:', *{'pandas', 'numba', 'dash', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.splitlines()[-1] == "heavy:"


def test_a_rerun_ignores_later_edits_and_needs_no_cache(cli, tmp_path, home, cohort):
    save_signature(Signature(name="mine", genes=tuple(cohort.genes[:90])))
    edit_cohort("three", lambda stored: replace(stored, excluded=("S003",)))
    cli("dbu", "three", "--out", tmp_path / "first", "--genes", "mine", "--iterations", 50)

    edit_cohort(
        "three", lambda stored: replace(stored, excluded=(), samples=stored.samples.assign(label="x"))
    )
    rename_cohort("three", "renamed")
    delete_signature("mine")
    (home / "cache").rename(tmp_path / "old cache")
    said = cli("rerun", tmp_path / "first" / "run.json", "--out", tmp_path / "second")
    assert "Every table is identical" in said
    assert "differ" not in said
    assert (tmp_path / "first" / "calls.tsv").read_bytes() == (tmp_path / "second" / "calls.tsv").read_bytes()


def test_a_rerun_says_when_data_algorithm_or_processor_differ(cli, tmp_path, cohort):
    cli("umap", "three", "--out", tmp_path)
    (tmp_path / "run.json").write_text(
        json.dumps(record(tmp_path) | {"algorithm": "old", "processor": "abacus"})
    )
    save_cohort(replace(cohort, values=cohort.values[::-1].copy()), overwrite=True)
    assert "did not repeat" in cli.fails("rerun", tmp_path, "--out", tmp_path / "second")
    said = cli.capsys.readouterr().out
    for difference in ("The data differ", "The algorithm differs", "The processor differs", "embedding.tsv."):
        assert difference in said


def test_a_run_json_of_format_1_still_reruns(cli, tmp_path):
    """It compared a lasso with ccRCC on a saved signature, after S000 was left out and S001 relabelled."""
    with suppress(SystemExit):  # its tables differ in their last digits, or by a column
        cli("rerun", Path(__file__).with_name("format-1.run.json"), "--out", tmp_path)
    samples = pd.read_csv(tmp_path / "clusters.tsv", sep="\t").groupby("label")["sample"].agg(sorted)
    assert samples["ccRCC"] == [f"S{number:03}" for number in range(2, 14)]
    assert samples["picked"] == [f"S{number:03}" for number in range(20, 28)]
    markers = pd.read_csv(tmp_path / "markers.tsv", sep="\t")
    assert len(markers) == 12
    assert sorted((markers["log_fc"] / 2.5).round()) == [-1] * 4 + [0] * 4 + [1] * 4


def test_a_run_json_holds_no_samples_values_and_still_knows_which_chose_the_genes(cli, tmp_path, cohort):
    cli("signature", "three", "--out", tmp_path, "--size", 6, "--save", "mine", "--iterations", 10)
    save_cohort(replace(cohort, name="renamed", samples=cohort.samples.rename(index="x{}".format)))
    cli("dbu", "renamed", "--out", tmp_path / "first", "--genes", "mine", "--iterations", 10)
    assert record(tmp_path / "first")["inputs"]["signature"]["fingerprints"] == []
    assert "the labels of 28 of these samples" in cli(
        "rerun", tmp_path / "first", "--out", tmp_path / "second"
    )


def test_a_rerun_keeps_the_original_and_its_figures_size_and_labels(cli, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    cli("umap", "three", "--out", first, "--figures", "html", "--width", 85, "--label-points", "S007")
    assert "overwrite the original" in cli.fails("rerun", first, "--out", first)
    cli("rerun", first, "--out", second, "--figures", "html", "--dpi", 600)
    assert record(second)["figures"] == {"width": 85, "height": None, "dpi": 600, "label_points": ["S007"]}


def test_a_label_that_names_no_point_is_reported(cli, tmp_path):
    said = cli("umap", "three", "--out", tmp_path, "--figures", "html", "--label-points", "s007", "nobody")
    assert "No figure has a point called 'nobody' to label" in said


def test_captions_say_when_the_samples_chose_the_genes(cli, tmp_path, cohort):
    save_signature(
        Signature(name="mine", genes=tuple(cohort.genes[:60]), chosen_from=tuple(cohort.samples.index))
    )
    options = ["three", "--genes", "mine", "--out", tmp_path, "--figures", "html"]
    for command, figure in (
        (["dbu", *options, "--iterations", 20], "alluvial"),
        (["subtypes", *options, "--folds", 2], "confusion-k-fold"),
    ):
        cli(*command)
        lines = (tmp_path / "captions.txt").read_text(encoding="utf-8").splitlines()
        assert "circular" in lines[lines.index(f"{figure}.html") + 1].lower()
        assert not any("Click" in line for line in lines)


def test_simulated_data_is_never_set_beside_published_figures(cli, tmp_path):
    for name in ("three", "demo"):
        cli("subtypes", name, "--out", tmp_path, "--folds", 2, "--classes", "ccRCC", "chRCC")
        for table in ("table_2.tsv", "table_3.tsv"):
            assert ("paper_" in (tmp_path / table).read_text()) == (name == "three")


def test_a_rerun_of_something_else_is_refused(cli, tmp_path):
    (tmp_path / "run.json").write_text("[1, 2]")
    assert "not a run.json" in cli.fails("rerun", tmp_path, "--out", tmp_path)
    (tmp_path / "run.json").write_text('{"format_version": 1, "command": "umap"}')
    assert "is incomplete" in cli.fails("rerun", tmp_path, "--out", tmp_path / "second")


def test_check_counts_the_classes_and_finds_a_copy(cli, tmp_path, cohort):
    copied = cohort.samples.assign(duplicate_of=["", "S000", *[""] * 40])
    edit_cohort("three", lambda stored: replace(stored, samples=copied))
    said = cli("check", "three", "--out", tmp_path, "--figures", "html")
    assert "1 duplicate specimen and 0 outlying samples" in said
    design = pd.read_csv(tmp_path / "design.tsv", sep="\t")
    assert design.iloc[0].tolist() == ["three", 14, 14, 14, 42]
    assert {path.name for path in tmp_path.glob("*.html")} == {"pca.html", "mds.html", "labels.html"}
