"""Files that would give a wrong cohort if they were taken at their word."""

import numpy as np
import pandas as pd
import pytest

from renalmap.analysis.genes.table import gene_table
from renalmap.library.store.cohorts import load_cohort
from tests.reading.files import CLEAN, GENES, file, imported, refusal, said, table_of, zipped
from tests.reading.test_cohorts import simulated
from tests.reading.test_formats import SERIES

ONE_STUDY = "sample,study\n" + "".join(f"{prefix}{at},mine\n" for prefix in "ST" for at in range(6))
HUMAN = gene_table().index[::10]
SHARED = HUMAN[~HUMAN.str.match(r"ZNF|HLA|C\d+orf")]
MOUSE = [*SHARED.str.capitalize(), *(f"Zfp{at}" for at in range(700, 730)), "0610009B22Rik", "H2-K1"]


def studies_of(first, second, **choices):
    files = file(first.to_csv(), "a.csv"), file(second.to_csv(), "b.csv")
    return imported(*files, sheet=ONE_STUDY, **choices).samples["study"].value_counts().to_dict()


@pytest.mark.parametrize(
    ("first", "second"), [("log2", "ratio"), ("linear", "ratio"), ("counts", "log2"), ("counts", "linear")]
)
def test_files_on_different_scales_are_never_one_study(first, second):
    studies = studies_of(simulated(first), simulated(second, prefix="T"))
    assert studies == {f"mine ({first})": 6, f"mine ({second})": 6}


@pytest.mark.parametrize(("first", "second"), [("log2", "log2"), ("log2", "linear"), ("counts", "counts")])
def test_files_that_come_to_one_scale_stay_one_study(first, second):
    assert studies_of(simulated(first), simulated(second, prefix="T")) == {"mine": 12}


def test_log2_files_at_different_levels_are_one_study_only_if_the_scale_is_chosen():
    files = simulated("log2"), simulated("log2", prefix="T") + 4
    assert studies_of(*files) == {"mine (a)": 6, "mine (b)": 6}
    assert studies_of(*files, scale="log2") == {"mine": 12}


def test_ratios_among_levels_in_one_table_or_folder_are_named():
    table = pd.concat([simulated("log2"), simulated("ratio", 2, "T")], axis=1)
    folder = zipped({f"{name}.csv": table[[name]].to_csv() for name in table})
    for content in (table.to_csv(), folder):
        assert "T0 and T1 seem to be log ratios" in refusal(content)
        assert len(imported(content, scale="log2").samples) == 8


def with_symbols_beside(ids, heading):
    values = pd.DataFrame({"symbol": MOUSE, "A": 1.5, "B": 2.5}, ids)
    return values.to_csv(index_label=heading)


@pytest.mark.parametrize(
    ("content", "sign"),
    [
        (table_of(MOUSE), "genes of the mouse or rat"),
        (table_of(map(str.upper, MOUSE)), "genes of the mouse or rat"),
        (table_of(SHARED.str.capitalize()), "written as a mouse's"),
        (table_of(["Krt7", "Aqp6", "Car9", "Vim"]), "such as Car9"),
        (with_symbols_beside([f"ENSMUSG{at:011}" for at in range(len(MOUSE))], "id"), "Ensembl ids"),
        (with_symbols_beside(range(11_300, 11_300 + 7 * len(MOUSE), 7), "Entrez"), "genes of the mouse"),
        (
            SERIES.replace("!series_m", '!Sample_organism_ch1\t"Sus scrofa"\t"Sus scrofa"\n!series_m', 1),
            "Sus",
        ),
    ],
    ids=range(7),
)
def test_another_animal_is_matched_to_human_genes_only_when_asked(content, sign):
    assert sign in refusal(content)
    assert "not human" in said(imported(content, species="mouse", scale="log2"))
    assert "not human" not in said(imported(content, species="human", scale="log2"))


def test_a_mouse_array_is_refused_although_its_platform_folds_the_case():
    genes = gene_table().index[~gene_table().index.str.match(r"ZNF|HLA|C\d+orf")][::5]
    probes = [f"14{at}_a_at" for at in range(len(genes))]
    platform = pd.Series(genes.str.capitalize(), probes, name="Gene Symbol").to_csv(index_label="ID")
    assert "only humans have" in refusal(table_of(probes), platform=platform)


def test_mouse_ids_alone_are_kept_and_never_become_human_genes():
    for ids in (["ENSMUSG00000023039", "ENSMUSG00000028463"], ["110310", "230099"]):
        assert list(imported(table_of(ids, "gene_id")).genes) == ids


@pytest.mark.parametrize("genes", [GENES, HUMAN, gene_table().index], ids=["few", "some", "all"])
def test_human_genes_in_title_case_are_human(genes):
    titled, usual = (imported(table_of(ids), scale="log2") for ids in (map(str.capitalize, genes), genes))
    assert titled.data_hash == usual.data_hash


def test_the_command_takes_the_way_through_that_its_refusal_names(cli, tmp_path):
    (tmp_path / "mice.csv").write_text(CLEAN.title().replace("Ca9", "Car9"))
    assert "--species mouse" in cli.fails("import", "mice", tmp_path / "mice.csv")
    cli("import", "mice", tmp_path / "mice.csv", "--species", "mouse")
    assert "KRT7" in load_cohort("mice").genes


def test_numbered_spots_of_two_platforms_do_not_merge():
    def series(number):
        rows = "".join(f"{spot}\t{spot % 9}.5\t{np.pi}\n" for spot in range(1, 60))
        head = (
            f'!Sample_platform_id\t"GPL{number}"\n!series_matrix_table_begin\nID_REF\tA{number}\tB{number}\n'
        )
        return file(f"{head}{rows}!series_matrix_table_end\n", f"GSE{number}.txt")

    assert "different platforms (GPL1 and GPL2)" in refusal(series(1), series(2))


def test_the_files_of_one_study_give_a_gene_the_same_probe():
    first = file("probe,S0,S1\n1_at,9.5,9\n2_at,5,5\n3_at,7,7\n", "a.csv")
    second = file("probe,T0,T1\n1_at,4.5,4\n2_at,5,5\n3_at,7,7\n", "b.csv")
    platform = "ID,Symbol\n1_at,CA9\n2_at,CA9\n3_at,KRT7\n"
    for files in ((first, second), (second, first)):
        assert imported(*files, sheet=ONE_STUDY, platform=platform).values[0].tolist() == [9.5, 9, 4.5, 4]
