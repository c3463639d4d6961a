"""Adding to a cohort, merging cohorts and replacing one."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import renalmap
from renalmap.analysis.cohort import editing
from renalmap.analysis.cohort.edits import edits_of
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.table import gene_table
from renalmap.components.data import samples_table
from renalmap.library.store import cohorts
from renalmap.library.store.catalogue import record_path
from renalmap.library.tables import xlsx_bytes

GENES = pd.Index(["CA9", *gene_table().index[::15].drop("CA9", errors="ignore")[:1299]], name="gene")
LEVELS = np.random.default_rng(0).normal(12, 2, (len(GENES), 1))

pytestmark = pytest.mark.filterwarnings("error:.*Replacing", "error:.*edits are lost")


def counts(prefix, *, seed=None, ca9=500, size=6):
    random = np.random.default_rng(ord(prefix[0]) if seed is None else seed)
    values = random.poisson(2 ** (LEVELS + random.normal(0, 0.5, (len(GENES), size))))
    values[0] = ca9
    return pd.DataFrame(values, GENES, [f"{prefix}{at}" for at in range(size)])


def sheet(prefix, **columns):
    return pd.DataFrame(columns, pd.Index([f"{prefix}{at}" for at in range(6)], name="sample"))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """In a.csv, CA9 has no reads and A5 is a copy of A4."""
    monkeypatch.chdir(tmp_path)
    counts("A", ca9=0).assign(A5=lambda table: table["A4"]).to_csv("a.csv")
    counts("B").to_csv("b.csv")
    sheet("A", histology=["KICH", "RO"] * 3).to_csv("as.csv")
    sheet("B", Diagnosis="KIRC").to_csv("bs.csv")


def edited(cohort):
    first, second, *_ = cohort.sample_names
    cohort = editing.leaving_out(editing.relabel(cohort, {first: "pRCC"}), [second])
    copies = cohort.sample_names[cohort.samples["duplicate_of"] != ""]
    cohort = editing.with_colour(editing.as_distinct_specimens(cohort, copies), "pRCC", "#112233")
    return replace(cohort, lassos={"odd": (first, second)})


@pytest.fixture
def stored(cli):
    cli("import", "k", "a.csv", "--samples", "as.csv")
    return cohorts.edit_cohort("k", edited)


def has_the_edits(cohort):
    return (
        cohort.samples.loc["A0", "label"],
        cohort.imported_labels["A0"],
        cohort.samples.loc["A5", "duplicate_of"],
        (cohort.excluded, cohort.lassos, cohort.colours),
    ) == ("pRCC", "chRCC", "", (("A1",), {"odd": ("A0", "A1")}, {"pRCC": "#112233"}))


@pytest.mark.parametrize("order", [1, -1])
def test_tcga_grows_into_what_importing_both_gives(cli, real_data, tcga, order):
    first, second = sorted(real_data.glob("tcga-kidney/*.gz"))[::order]
    described = "--samples", real_data / "tcga-kidney/samples.tsv"
    cli("import", "k", first, *described)
    before = cohorts.edit_cohort("k", edited)
    cli("import", "k", second, "--add", *described)
    grown = cohorts.load_cohort("k")
    assert len(grown.genes.difference(before.genes)) > 100
    assert (grown.data_hash, grown.studies) == (tcga.data_hash, tcga.studies)
    assert grown.samples.drop(columns="label").equals(tcga.samples.drop(columns="label"))
    assert grown.imported_labels == tcga.imported_labels
    assert set(edits_of(grown)) == set(edits_of(before))


def test_adding_and_merging_give_what_importing_both_gives_with_the_edits(cli, stored):
    cli("import", "both", "a.csv", "b.csv", "--samples", "as.csv", "--samples", "bs.csv")
    cli("import", "b", "b.csv", "--samples", "bs.csv")
    cli("merge", "merged", "b", "k")
    assert "Added 6 samples from b.csv" in cli("import", "K", "b.csv", "--add", "--samples", "bs.csv")
    both, *others = map(cohorts.load_cohort, ["both", "merged", "k"])
    assert "CA9" not in stored.genes and "CA9" in both.genes
    assert both.samples.loc["A5", "duplicate_of"] == "A4"
    for cohort in others:
        assert (cohort.data_hash, cohort.studies) == (both.data_hash, both.studies)
        assert cohort.imported_labels == both.samples["label"].to_dict()
        assert cohort.classes == ["ccRCC", "pRCC", "chRCC", "RO"] and has_the_edits(cohort)


def test_a_gene_comes_back_after_a_rename_a_copy_and_a_batch_between(stored):
    cohorts.rename_cohort("k", "renamed")
    renalmap.save(renalmap.add("renamed", counts("C", ca9=0)), "copy")
    at_once = renalmap.cohort(["a.csv", counts("C", ca9=0), "b.csv"])
    assert renalmap.add("copy", "b.csv").data_hash == at_once.data_hash


def test_a_part_of_a_cohort_grows_as_that_part(stored):
    part = renalmap.load("k").take(samples=np.arange(3), genes=np.arange(1200))
    grown = renalmap.add(part, "b.csv")
    assert (list(grown.genes.difference(part.genes)), len(grown.samples)) == (["CA9"], 9)
    assert np.array_equal(grown.values_of(part.genes, part.samples.index), part.values)


def test_a_run_repeats_after_its_cohort_has_grown(cli, stored):
    counts("B").iloc[:-100].to_csv("b.csv")
    renalmap.check("k").save("run")
    assert "that the other samples lack" in cli("import", "k", "b.csv", "--add")
    again = renalmap.rerun("run")
    assert again.changed_tables == () and not any("data differ" in line for line in again.caveats)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (counts("A", ca9=0).iloc[:, :4], "Every sample of new.csv is in k already"),
        (counts("A", seed=1), "has samples called A0, A1, A2 and 3 more already"),
        (counts("P").iloc[:30], "measure only 29 of the"),
        (counts("P").set_axis([f"spot{at}" for at in range(len(GENES))]), "no genes in common"),
    ],
)
def test_a_batch_that_would_do_harm_changes_nothing(cli, stored, table, cause):
    table.to_csv("new.csv")
    record = record_path("k").read_bytes()
    assert cause in cli.fails("import", "k", "new.csv", "--add")
    assert record_path("k").read_bytes() == record


def test_a_table_of_old_and_new_samples_adds_the_new(stored):
    grown = renalmap.add("k", pd.read_csv("a.csv", index_col=0).join(counts("B")))
    assert grown.samples["study"].value_counts().to_dict() == {"a": 6, "k": 6}
    assert grown.expression.loc[stored.genes, stored.sample_names].equals(stored.expression)


def test_a_write_that_fails_loses_nothing(cli, stored, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "write_text", lambda *_, **__: 1 / 0)  # the record comes last
        cohorts.grow_cohort("k", lambda cohort: renalmap.add(cohort, "b.csv"))
    assert cohorts.load_cohort("k").fingerprint == stored.fingerprint
    cli("import", "k", "b.csv", "--add")
    assert "CA9" in cohorts.load_cohort("k").genes and len(list(record_path("k").parent.iterdir())) == 3


def test_an_edit_made_while_a_batch_is_read_is_kept(stored):
    meanwhile = [lambda cohort: editing.leaving_out(cohort, ["A3"])]

    def grow(cohort):
        while meanwhile:
            cohorts.edit_cohort("k", meanwhile.pop())
        return renalmap.add(cohort, "b.csv")

    cohorts.grow_cohort("k", grow)
    assert (renalmap.load("k").excluded, len(renalmap.load("k").samples)) == (("A1", "A3"), 12)


def test_a_batch_joins_a_study_only_if_a_sheet_says_so_and_it_was_measured_alike(stored):
    def studies(values, samples=None):
        return list(renalmap.add("k", values, samples).studies)

    Path("later").mkdir()
    shutil.copy("b.csv", "later/a.csv")
    assert studies("later/a.csv") == ["a", "a 2"]
    assert studies("b.csv", sheet("B", study="a")) == ["a"]
    assert studies(np.log2(counts("B") + 1.5), sheet("B", study="a")) == ["a", "a 2"]


def test_a_batch_that_joins_a_study_takes_its_probes():
    Path("map.csv").write_text("ID,Symbol\n1_at,CA9\n2_at,CA9\n3_at,KRT7\n")
    first = pd.DataFrame({"A0": [9.5, 5, 7], "A1": [9, 5, 7]}, ["1_at", "2_at", "3_at"])
    second = pd.DataFrame({"B0": [4.5, 5, 7], "B1": [4, 5, 7]}, first.index)
    one = renalmap.cohort(first, sheet("A", study="s"), platform="map.csv")
    other = renalmap.cohort(second, sheet("B", study="s"), platform="map.csv")
    grown = renalmap.add(one, second, sheet("B", study="s"), platform="map.csv")
    assert (grown.values[0].tolist(), list(grown.studies)) == ([9.5, 9, 4.5, 4], ["s"])
    assert len(renalmap.merge(one, other).studies) == 2


def test_files_of_one_sample_join_their_study_at_its_level():
    table = counts("A")
    table.iloc[1, 4:] = table.sum().iloc[4:]  # one gene takes half of the reads
    for name in table:
        table[[name]].set_axis(["count"], axis=1).to_csv(f"{name}.tsv", sep="\t")
    paths = [f"{name}.tsv" for name in table]
    grown, at_once = renalmap.add(renalmap.cohort(paths[:4]), paths[4:]), renalmap.cohort(paths)
    assert list(grown.studies) == ["cohort"]
    assert np.ptp(np.median(grown.values - at_once.values, axis=0)) < 0.1


def test_files_called_counts_are_studies_with_names_of_their_own(cli):
    for folder, prefix in [("Leeds", "A"), ("York", "B"), ("Downloads", "C")]:
        Path(folder).mkdir()
        counts(prefix).to_csv(f"{folder}/raw_counts.csv")
    paths = [f"{folder}/raw_counts.csv" for folder in ("Leeds", "York", "Downloads")]
    assert list(renalmap.cohort(paths, name="k").studies) == ["Leeds", "York", "k"]
    cli("import", "k", paths[0])
    for path in paths[1:]:
        cli("import", "k", path, "--add")
    assert list(renalmap.load("k").studies) == ["York", "k", "k 2"]


def test_a_merge_keeps_one_copy_of_a_sample_and_tells_namesakes_apart(stored):
    again = renalmap.cohort(["a.csv", "b.csv"], name="again")
    merged = renalmap.merge(again, "k")
    assert merged.data_hash == again.data_hash and has_the_edits(merged)
    merged = renalmap.merge("k", renalmap.cohort(counts("A", seed=1), name="other"))
    assert (len(merged.samples), merged.excluded) == (12, ("A1 (k)",))
    assert merged.samples.loc[["A0 (k)", "A0 (other)"], "label"].tolist() == ["pRCC", ""]
    assert not merged.samples["duplicate_of"].any()
    public = [renalmap.cohort(counts("GSM", seed=seed), name=name) for seed, name in enumerate("xy")]
    assert renalmap.merge(*public).samples.loc["GSM0 (y)", "duplicate_of"] == "GSM0 (x)"
    with pytest.raises(UserError, match="two or more different"):
        renalmap.merge("k", "K")


def test_a_later_sheet_adds_columns_and_spares_labels_and_studies(cli, stored):
    sheet("A", stage=list("121212"), subtype=list("xxyyzz"), study="TCGA").to_csv("later.csv")
    assert "The labels stay" in cli("import", "k", "--add", "--samples", "later.csv")
    later = cohorts.load_cohort("k")
    assert (
        later.samples[stored.samples.columns].equals(stored.samples) and later.data_hash == stored.data_hash
    )
    assert later.samples["stage"].tolist() == list("121212")
    sheet("A", histology=["RO", "RO", "KIRC", "", "KICH", "RO"]).to_csv("corrected.csv")
    cli("import", "k", "--add", "--samples", "corrected.csv")
    assert cohorts.load_cohort("k").labels.tolist() == ["pRCC", "RO", "ccRCC", "RO", "chRCC", "RO"]
    cli("import", "k", "a.csv", "--overwrite")
    replaced = cohorts.load_cohort("k")
    assert (replaced.samples["stage"].tolist(), replaced.labels[2]) == (list("121212"), "ccRCC")


@pytest.mark.parametrize("column", ["label", "histology"])
@pytest.mark.parametrize("batch", [[], ["b.csv"]])
def test_the_first_sheet_given_again_undoes_no_correction(column, batch):
    both = pd.concat([sheet(prefix, **{column: ["KICH", "RO"] * 3}) for prefix in "AB"])
    cohort = edited(renalmap.cohort("a.csv", both, label=column))
    grown = renalmap.add(cohort, batch, both, label=column)
    assert has_the_edits(grown) and set(edits_of(grown)) == set(edits_of(cohort))


def test_a_later_sheet_labels_a_cohort_that_had_none():
    cohort = renalmap.add(renalmap.cohort(["a.csv", "b.csv"]), samples=["as.csv", "bs.csv"])
    assert cohort.labels.tolist() == ["chRCC", "RO"] * 3 + ["ccRCC"] * 6
    assert list(cohort.imported_labels.values()) == cohort.labels.tolist()


def test_an_exported_table_and_a_plain_sheet_each_label_their_batch(cli, stored):
    cli("export", "k", "--out", "out")
    for sheets in (["bs.csv", "out/samples.tsv"], ["out/samples.tsv", "bs.csv"]):
        cohort = renalmap.cohort(["a.csv", "b.csv"], sheets)
        assert has_the_edits(cohort) and cohort.labels[6:].tolist() == ["ccRCC"] * 6


def test_each_matrix_takes_the_cls_file_of_its_name():
    for name, classes in [("a", "x y"), ("b", "y z")]:
        Path(f"{name}.cls").write_text(f"6 2 1\n# {classes}\n0 0 0 1 1 1\n")
    assert "".join(renalmap.cohort(["a.csv", "b.csv"], ["b.cls", "a.cls"]).labels) == "xxxyyyyyyzzz"


def test_labels_from_a_column_called_label_can_be_restored(cli):
    sheet("A", label=["KICH", "RO", ""] * 2).to_csv("as.csv")
    cli("import", "k", "a.csv", "--samples", "as.csv")
    cohorts.edit_cohort("k", lambda cohort: editing.relabel(cohort, dict.fromkeys(cohort.sample_names, "x")))
    assert "Choose from imported label" in cli.fails("import", "k", "--add", "--label", "typo")
    cli("import", "k", "--add", "--label", "imported label")
    assert cohorts.load_cohort("k").labels.tolist() == ["chRCC", "RO", ""] * 2


@pytest.mark.parametrize("table", ["out/samples.tsv", "page.xlsx"])
def test_the_sample_table_imports_back_with_its_edits(cli, stored, table):
    cli("export", "k", "--out", "out")
    Path("page.xlsx").write_bytes(
        xlsx_bytes(samples_table(stored).shown, {"Title": "Samples", "Cohort": "k"})
    )
    again = renalmap.cohort("a.csv", table)
    assert has_the_edits(again) and again.samples.equals(stored.samples)
    assert has_the_edits(renalmap.add(renalmap.cohort("a.csv", "as.csv"), samples=table))


def test_replacing_keeps_edits_and_says_what_is_lost(cli, stored):
    assert "It has 1 corrected label (A0), 1 sample left out (A1)" in cli.fails("import", "k", "a.csv")
    said = cli("import", "k", "a.csv", "b.csv", "--samples", "as.csv", "--scale", "linear", "--overwrite")
    assert (
        "keeps 1 corrected label" in said and "lost" not in said and has_the_edits(cohorts.load_cohort("k"))
    )
    said = cli("import", "k", "a.csv", "--samples", "as.csv", "--set-aside", "A1", "--overwrite")
    assert "loses 7 samples (A1, B0" in said and "lost, in whole or in part: 1 sample left out (A1)" in said
    assert cohorts.load_cohort("k").lassos == {"odd": ("A0",)}
    assert "5 imported labels (A0" in cli("import", "k", "a.csv", "--overwrite")


def test_edits_do_not_pass_to_other_samples_of_the_same_names(stored):
    with pytest.warns(match="other samples under the same names.*1 corrected label"):
        renalmap.save(renalmap.cohort(counts("A", seed=1), "as.csv"), "k", overwrite=True)
    assert [edit.kind for edit in edits_of(renalmap.load("k"))] == ["colour"]


def test_a_notebook_undoes_the_edits_that_it_saw_and_keeps_those_made_since(stored):
    mine = replace(renalmap.load("k"), excluded=())
    cohorts.edit_cohort("k", lambda cohort: editing.leaving_out(cohort, ["A3"]))
    for label in ("ccRCC", "chRCC"):
        mine.samples.loc["A0", "label"] = label
        renalmap.save(mine, overwrite=True)
        assert (renalmap.load("k").excluded, renalmap.load("k").labels[0]) == (("A3",), label)


def as_format_1(name):
    record = cohorts.read_record(name) | {"format_version": 1}
    record["samples"]["columns"].pop("not a duplicate of", None)
    for key in ("batches", "imported_labels", "added_columns"):
        del record[key]
    record_path(name).write_text(json.dumps(record))


@pytest.mark.parametrize("column", ["histology", "label"])
def test_a_cohort_of_format_1_grows_and_gets_its_genes_back_by_being_replaced(cli, column):
    sheet("A", **{column: ["KICH", "RO"] * 3}).to_csv("as.csv")
    cli("import", "k", "a.csv", "--samples", "as.csv")
    cohorts.edit_cohort("k", edited)
    as_format_1("k")
    shutil.copytree(record_path("k").parent, record_path("copy").parent)
    assert "cannot come back" in cli("import", "k", "b.csv", "--add")
    grown = cohorts.load_cohort("k")
    assert "CA9" not in grown.genes and (grown.labels[0], grown.samples["duplicate_of"].any()) == (
        "pRCC",
        False,
    )
    for name in ("k", "copy"):
        cli("import", name, "a.csv", "b.csv", "--samples", "as.csv", "--overwrite")
        assert "CA9" in cohorts.load_cohort(name).genes and has_the_edits(cohorts.load_cohort(name))
