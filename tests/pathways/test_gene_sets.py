import pytest

from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.pathways.gene_sets import bundled_sets
from renalmap.analysis.work import Work
from renalmap.library.store.gene_sets import (
    ensure_kegg,
    gene_set_names,
    load_gene_sets,
    read_gene_sets,
    save_gmt,
)

CLEAN = {"Hypoxia, acute": ("CA9", "DNAI3", "SEPTIN2"), "NA": ("KIT", "KRT7")}


def loaded(text, name="mine.gmt"):
    return load_gene_sets(save_gmt(name, text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        "Hypoxia, acute\tna\tCA9\tDNAI3\tSEPTIN2\nNA\t\tKIT\tKRT7",
        '\ufeff"Hypoxia, acute"\tNA\tca9 \tWDR63\t2-Sep\r\n\t\t\t\t\r\nNA\tNA\tKIT\tKRT7\t\r\n',
        "Hypoxia, acute\turl\t768\t126820\t4735\t768\n\nNA\turl\t3815\tENSG00000135480\nempty\turl\n",
        "Hypoxia, acute\t\tCA9,1.0\tDNAI3,1.0\tSEPTIN2,1.0\t\nNA\t\tKIT,1.0\tKRT7,1.0\t\n",
    ],
    ids=["clean", "saved by a spreadsheet", "ids", "Enrichr"],
)
def test_a_gmt_file_as_people_save_it_equals_the_clean_one(text):
    assert loaded(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no gene set"),
        ("set,description,CA9,KIT", "tabs between them"),
        ("set\tCA9\tKIT\tKRT7", "genes in its second column"),
        ("set\t\tCA9\nset\t\tKIT", "two different sets called 'set'"),
        ("\t\tCA9", "no name"),
    ],
)
def test_a_faulty_gmt_file_is_refused_and_not_kept(text, message):
    with pytest.raises(UserError, match=message):
        loaded(text)
    assert gene_set_names() == ["reactome", "hallmark"]


def test_an_upload_never_replaces_other_sets():
    first, second = b"a\t\tCA9\n", b"a\t\tKIT\n"
    names = [save_gmt("My Sets (v1).gmt", content) for content in (first, second, first)]
    assert names == ["my-sets-v1", "my-sets-v1-2", "my-sets-v1"]
    assert [save_gmt(file, first) for file in ("Reactome.gmt", "kegg.gmt")] == ["reactome-2", "kegg-2"]


def test_a_name_never_opens_a_path(tmp_path):
    path = tmp_path / "mine.gmt"
    path.write_text("a\t\tCA9\n")
    assert read_gene_sets(path) == {"a": ("CA9",)}
    with pytest.raises(UserError, match="There are no gene sets called"):
        load_gene_sets(str(path))


def test_the_bundled_sets_use_current_symbols_and_parents_hold_their_children():
    reactome, hallmark = load_gene_sets("Reactome"), load_gene_sets("hallmark")
    assert len(reactome) > 2600 and len(hallmark) == 50
    assert set().union(*reactome.values(), *hallmark.values()) <= set(gene_table().index)
    assert {"PKM", "HK2"} < set(reactome["Glycolysis"]) < set(reactome["Metabolism"])


def test_a_real_file_of_entrez_ids_becomes_symbols(real_data):
    sets = read_gene_sets(real_data / "gene-sets" / "wikipathways-20201010-gmt-Homo_sapiens.gmt")
    genes = set().union(*sets.values())
    assert len(genes & set(gene_table().index)) > 0.97 * len(genes)


def test_kegg_is_downloaded_only_on_request_and_only_once(kegg_mirror):
    with pytest.raises(UserError, match="Download KEGG"):
        load_gene_sets("kegg")
    ensure_kegg(Work())
    (kegg_mirror / "list/pathway/hsa").unlink()
    ensure_kegg(Work())
    assert (
        load_gene_sets("KEGG")["Glycolysis / Gluconeogenesis"]
        == bundled_sets("hallmark")["HALLMARK_GLYCOLYSIS"]
    )


def test_a_cut_answer_from_kegg_is_not_kept(kegg_mirror):
    links = kegg_mirror / "link/hsa/pathway"
    whole = links.read_text()
    links.write_text("".join(whole.splitlines(keepends=True)[:50]))
    with pytest.raises(UserError, match="cut short"):
        ensure_kegg(Work())
    links.write_text(whole)
    ensure_kegg(Work())
    assert len(load_gene_sets("kegg")) == 2
