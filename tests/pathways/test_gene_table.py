from renalmap.analysis.genes.table import current_symbols, gene_table


def test_a_gene_has_its_ids_and_its_place():
    row = gene_table().loc["VHL", ["entrez", "ensembl", "band", "arm"]]
    assert row.tolist() == ["7428", "ENSG00000134086", "3p25.3", "3p"]


def test_no_symbol_or_id_belongs_to_two_genes():
    table = gene_table()
    assert table.index.str.upper().is_unique
    assert all(table[column][table[column] != ""].is_unique for column in ("entrez", "ensembl"))


def test_former_later_and_informal_names_lead_to_the_symbol_in_any_case():
    names = [" wdr63 ", "CK7", "c1ORF43", "COXFA4L2", "nonsense", ""]
    assert current_symbols(names).tolist() == ["DNAI3", "KRT7", "C1orf43", "NDUFA4L2", "", ""]


def test_a_symbol_beats_a_former_one_which_beats_an_alias_and_a_tie_has_no_answer():
    table = gene_table()
    former, aliases = (table[column].str.upper().str.split("|").explode() for column in ("former", "aliases"))
    assert current_symbols(table.index).tolist() == table.index.tolist()

    former = former[~former.isin([*table.index.str.upper(), ""])].reset_index().drop_duplicates()
    shared = former["former"].duplicated(keep=False)
    assert shared.any() and former["former"][~shared].isin(aliases).any()
    assert current_symbols(former["former"]).tolist() == former["gene"].mask(shared, "").tolist()
