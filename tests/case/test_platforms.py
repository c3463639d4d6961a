"""Arrays get their genes from the built-in table, from one among the files, or from one that was given before."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import renalmap
from renalmap.analysis.case.classify import classify_samples
from renalmap.analysis.case.samples import read_samples
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import entrez_of
from renalmap.analysis.reading.files import InputFile
from renalmap.analysis.reading.known_platforms import u133
from renalmap.analysis.reading.platforms import read_platform
from renalmap.analysis.work import Work
from renalmap.library.analyses.case import read_new_samples
from renalmap.library.store.references import save_reference
from tests.case.conftest import cohort_of, freeze, platform_for
from tests.runtime.faults import zero_the_middle


def as_file(table, name):
    return InputFile.from_bytes(name, table.to_csv().encode())


def from_geo(table, platform):
    head = f"^SAMPLE = GSM1\n!Sample_platform_id = {platform}\n!sample_table_begin\n"
    values = table.set_axis(["VALUE"], axis=1).rename_axis("ID_REF").to_csv(sep="\t")
    return InputFile.from_bytes("GSM1.txt", f"{head}{values}!sample_table_end\n".encode())


def on_u133(table):
    probes = u133().genes.drop_duplicates()
    probes = probes[probes.isin(table.index)]
    return table.loc[probes].set_axis(probes.index.rename("ID"))


@pytest.fixture
def tumour(newcomers):
    return newcomers.iloc[:, :1]


def illumina(tumour):
    platform = platform_for(tumour.index, "ILMN_16{}")
    return as_file(tumour.set_axis(platform.index), "array.csv"), as_file(platform, "annotation.csv")


def only(*files, platform=()):
    (sample,) = read_new_samples(files, platform).samples
    return sample


@pytest.mark.parametrize("name", ["GPL96", "GPL570"])
def test_the_built_in_table_agrees_with_geos(real_data, name):
    theirs = read_platform(real_data / f"annotation/{name}.tsv.gz").genes
    theirs = theirs[theirs != ""]
    ours = u133().genes.reindex(theirs.index, fill_value="")
    assert (ours == theirs).mean() > 0.975
    assert (ours != theirs)[ours != ""].mean() < 0.005
    assert set(ours[theirs == "AMACR"]) == {"AMACR"}


def test_a_u133_probe_set_measures_the_host_gene_and_never_its_small_rna():
    genes = u133().genes
    assert genes[["200724_at", "214657_s_at"]].tolist() == ["RPL10", "NEAT1"]
    assert not genes.str.fullmatch(r"(MIR|SNORA|SNORD)\d[\w-]*(?<!HG)").any()


def test_a_u133_array_needs_no_table_and_a_given_one_comes_first(cli, reference, tumour, tmp_path):
    save_reference(reference)
    array = on_u133(tumour)
    array.to_csv(tmp_path / "array.csv")
    said = cli("classify", "kidneys", tmp_path / "array.csv", "--out", tmp_path / "out")
    assert "looks like clear cell carcinoma" in said
    assert "the built-in table Affymetrix U133" in said
    assert "the built-in table Affymetrix U133" in cli("import", "mine", tmp_path / "array.csv")
    assert "Platforms" not in cli("list")
    assert set(renalmap.cohort(array, ids="other").genes) == set(array.index)

    swapped = pd.DataFrame({"Symbol": u133().genes[array.index].to_numpy()[::-1]}, array.index)
    sample = only(array, platform=[as_file(swapped, "ours.csv")])
    assert sample.values[sample.genes.get_loc(swapped["Symbol"].iloc[0])] == pytest.approx(array.iloc[0, 0])
    assert only(array).platform == "the remembered table ours.csv"


def test_neither_a_few_probes_given_once_nor_the_built_in_table_hides_better_genes(tumour):
    array = on_u133(tumour)
    few = u133().genes[array.index[: len(array) // 2]].to_frame("Symbol")
    assert only(array, platform=[as_file(few, "few.csv")]).platform == "few.csv"
    assert only(array).platform == "the built-in table Affymetrix U133"
    assert only(array.assign(Symbol=u133().genes)[["Symbol", *array]]).platform == ""


def test_a_reference_of_bare_probes_still_takes_an_array(kidneys):
    tumour = kidneys.expression.iloc[:, :1]
    groups = [f"group {code + 1}" for code in pd.factorize(kidneys.labels)[0]]
    bare = freeze(cohort_of(on_u133(kidneys.expression), groups))
    (case,) = classify_samples(bare, read_samples([as_file(on_u133(tumour), "a.csv")]).samples, Work())
    assert (case.shared_genes, case.file) == (len(bare.genes), "a.csv")
    assert case.verdict.call == "group 1"


@pytest.mark.parametrize("order", [1, -1])
def test_a_table_may_come_with_the_sample_and_is_then_remembered(order, tumour, cli, home):
    array, table = illumina(tumour)
    assert only(array).rows == "probes"
    new = read_new_samples([array, table][::order], ())
    assert (new.unread, new.notes) == ([], ["Ids were matched to genes by annotation.csv."])
    later = only(array)
    assert later.platform == "the remembered table annotation.csv"
    assert later.genes.equals(new.samples[0].genes)
    np.testing.assert_array_equal(later.values, new.samples[0].values)
    (stored,) = (home / "platforms").iterdir()
    assert list(pd.read_parquet(stored)) == ["id", "gene"]
    assert f"{len(tumour):,} ids" in cli("list")
    zero_the_middle(stored)
    assert f"{stored} is damaged" in cli("list")
    assert only(array).rows == "probes"
    cli("delete", stored.stem)
    assert not stored.exists()


def test_a_table_dropped_alone_or_given_to_the_import_serves_the_next_sample(tumour, tmp_path):
    array, table = illumina(tumour)
    with pytest.raises(UserError, match="It is remembered"):
        read_new_samples([table], ())
    assert only(array).rows == "genes"

    platform = platform_for(tumour.index, "790{:04}")  # as on Gene ST arrays
    platform.to_csv(tmp_path / "st.csv")
    values = tumour.set_axis(platform.index)
    assert renalmap.cohort(values, platform=tmp_path / "st.csv").genes.equals(renalmap.cohort(values).genes)
    assert only(values).platform == "the remembered table st.csv"


@pytest.mark.parametrize("pattern", ["{}", "Spot_{}"])
def test_numbered_spots_get_a_remembered_table_only_if_their_file_names_it(pattern, tumour):
    platform = platform_for(tumour.index, pattern)
    values, table = tumour.set_axis(platform.index), as_file(platform, "spots.csv")
    assert only(values, table).rows == "genes"
    assert set(renalmap.list()["kind"]) == {"cohort", "signature", "reference"}
    assert only(from_geo(values, "GPL7"), table).rows == "genes"
    assert only(from_geo(values, "GPL7")).platform == "the remembered table GPL7"
    assert only(from_geo(values, "GPL8")).rows == only(values).rows == "probes"


def test_entrez_ids_never_get_a_remembered_table(tumour):
    values = tumour.set_axis(pd.Index(entrez_of(tumour.index), name="ID")).drop("", errors="ignore")
    table = as_file(pd.DataFrame({"Symbol": tumour.index[: len(values)][::-1]}, values.index), "GPL7.csv")
    before = only(values)
    assert only(from_geo(values, "GPL7"), table).platform == ""  # it names no platform within
    with pytest.raises(UserError, match="It is remembered"):
        read_new_samples([table], ())
    assert only(values).platform == ""
    np.testing.assert_array_equal(only(values).values, before.values)


def test_what_is_no_platform_is_reported_and_never_stored(tumour, home):
    broken = tumour.rename_axis("Symbol").reset_index().rename("ILMN_16{}".format).astype(str)
    broken.iloc[9, 1] = "2.3.4"
    patients = pd.DataFrame({"gene symbol": ["VHL", "MET"]}, pd.Index(["Smith", "Jones"], name="patient"))
    new = read_new_samples([tumour, as_file(broken, "broken.csv"), as_file(patients, "patients.csv")], ())
    assert sorted("not a number" in why for why in new.unread) == [False, True]
    assert not (home / "platforms").exists()


def test_a_bad_member_of_an_archive_or_a_folder_costs_only_itself(tumour, tmp_path):
    members = {"a.csv": "", "b.csv": tumour.to_csv(), "d.zip": "PK\x03\x04cut"}
    (tmp_path / "run").mkdir()
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
            (tmp_path / "run" / name).write_text(content)
    for run in (tmp_path / "run.zip", tmp_path / "run"):
        new = read_new_samples([run], ())
        assert [sample.file for sample in new.samples] == ["b.csv"]
        assert [why[:12] for why in new.unread] == ["a.csv is emp", "d.zip is cut"]
        with pytest.raises(UserError, match=r"a\.csv is empty"):
            renalmap.cohort(run)


def test_the_table_of_a_downloaded_series_serves_a_new_sample(mirror, cli):
    cli("download", "GSE19982")
    series = InputFile.from_bytes("array.txt.gz", mirror.files[mirror.address_of("GSE19982_series_matrix")])
    assert "the remembered table GPL570" in read_new_samples([series], ()).samples[0].platform
