"""DataFrames take the same steps as files, and a dropped file is parsed once."""

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.errors import UserError
from renalmap.analysis.importing.cohort import import_cohort, import_tables
from renalmap.analysis.reading import formats
from renalmap.analysis.reading.choices import EVERY_FILE, Choices
from renalmap.analysis.reading.matching import each_sample_by_gene, match_genes, one_row_per_gene
from renalmap.analysis.reading.platforms import read_platform
from tests.reading.files import CLEAN, VALUES, file, imported
from tests.reading.test_cohorts import simulated
from tests.reading.test_tables import TABLE

SHEET = pd.DataFrame(
    {"Histology": pd.Categorical(["KICH", "oncocytoma", None]), "age": [61, np.nan, 47]}, ["S2", "S1", "S3"]
)


@pytest.mark.parametrize("kind", ["counts", "tpm", "log2", "ratio"])
def test_frames_give_the_cohort_that_their_files_give(kind):
    values = simulated(kind).rename(index=str.lower).astype(np.float32)
    values["again"], values.iloc[3, 2] = values["S0"], np.nan
    before = values.copy()
    files = [file(values.to_csv(), "mine.csv")], file(SHEET.to_csv(float_format="%g"))
    cohort, expected = (import_cohort("mine", v, sheet=s) for v, s in (([values], SHEET), files))
    assert (cohort.data_hash, cohort.studies) == (expected.data_hash, expected.studies)
    assert cohort.samples.equals(expected.samples)
    assert list(cohort.labels[1:4]) == ["RO", "chRCC", ""]
    assert cohort.samples.loc["again", "duplicate_of"] == "S0"
    assert values.equals(before)


@pytest.mark.parametrize(
    "values",
    [
        TABLE.T,
        TABLE.reset_index(),
        TABLE.astype(object),
        TABLE.astype("Float64"),
        TABLE.set_axis([3855, 768, 7157, 363]),
        TABLE.assign(name="x").set_index("name", append=True),
    ],
    ids=range(6),
)
def test_a_frame_is_read_however_it_is_held(values):
    cohort = import_cohort("mine", [values], sheet=SHEET.reset_index(names="id"))
    np.testing.assert_array_equal(cohort.values, VALUES)
    assert list(cohort.labels) == ["RO", "chRCC", ""]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (pd.DataFrame(), "is empty"),
        (TABLE[:0], "no rows"),
        (TABLE.reset_index(drop=True), "no column of gene ids"),
        (TABLE.set_axis(["A", "A", "B"], axis=1), "repeated in DataFrame mine: A"),
        (TABLE.replace(4.5, "low"), "'low' in row CA9, column S1"),
    ],
    ids=range(5),
)
def test_a_bad_frame_is_refused_with_its_cause(values, cause):
    with pytest.raises(UserError, match=cause):
        import_cohort("mine", [values])


def test_choices_apply_to_a_frame():
    cohort = import_cohort("mine", [TABLE], choices={EVERY_FILE: Choices(scale="linear", set_aside=("S1",))})
    np.testing.assert_allclose(cohort.values, np.log2(VALUES[:, 1:] + 1), rtol=1e-6)


def test_a_dropped_file_is_parsed_again_only_for_a_choice_that_changes_the_parse(monkeypatch):
    text, parses, parse = simulated("linear").iloc[::-1, ::-1].to_csv(), [], formats.read_tables
    expected = {scale: imported(text, scale=scale).fingerprint for scale in ("auto", "log2", "counts")}
    monkeypatch.setattr(formats, "read_tables", lambda *given: parses.append(1) or parse(*given))
    dropped = formats.DroppedFile("table.csv", text.encode())
    assert dropped.guess_role() == "values"
    for scale in (*expected, "auto"):
        assert (
            import_tables("mine", dropped.tables(Choices(scale=scale))).cohort.fingerprint == expected[scale]
        )
    assert len(parses) == 1
    assert len(dropped.tables(Choices(set_aside=("S1",)))[0].samples) == 5


@pytest.mark.parametrize("prefix", ["probe", "NM_"])
def test_each_sample_alone_gets_the_genes_that_a_table_of_its_own_would(prefix):
    random, ids = np.random.default_rng(0), [f"{prefix}{at}" for at in range(12)]
    platform = pd.Series(random.choice(["CA9", "KRT7", "VIM"], 12), ids, name="symbol").to_csv(
        index_label="id"
    )
    table = formats.read_frame(
        pd.DataFrame(random.uniform(1, 9, (12, 4)), ids, ["S1", "S2", "S3", "S4"]), "x"
    )
    match = match_genes(table, [read_platform(file(platform))])
    singly = np.hstack([one_row_per_gene(table.take_samples([at]), match).values for at in range(4)])
    np.testing.assert_allclose(each_sample_by_gene(table, match), singly, rtol=1e-6)


def test_the_separator_is_found_in_ragged_rows_and_beside_other_marks():
    table = CLEAN.replace("\n", ",chr1;chr2\n").replace("S3,chr1;chr2", "S3,where")
    cohort = imported(table, sheet="sample,histology,note\nS1,RO\nS2,RO,old block\nS3,KICH\n")
    assert list(cohort.labels) == ["RO", "RO", "chRCC"]
