"""Read a list of genes: one a line, separated by commas, or a table with a column of them."""

import re
from itertools import zip_longest

from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import genes_of, id_kind
from renalmap.analysis.reading import headings
from renalmap.analysis.reading.cells import filled_rows, first_table, is_remark
from renalmap.analysis.reading.files import File, unpack_one
from renalmap.analysis.reading.numbers import is_number


def read_gene_list(file: File) -> tuple[str, ...]:
    """Current symbols where they are known, else the names as typed, each once and in the file's order."""
    source = unpack_one(file)
    rows = [row for row in filled_rows(first_table(source)) if not is_remark(row)]
    heading, cells = _gene_cells(rows)
    names = [name for cell in cells for name in re.split(r"[\s,;]+", cell) if name]
    if not names:
        raise UserError(f"{source.name} lists no genes. Put one gene on each line.")
    return known_as(names, heading)


def known_as(names: list[str], heading: str = "") -> tuple[str, ...]:
    kind = id_kind(names, heading)
    genes = genes_of(names, "symbol" if kind == "other" else kind)
    return tuple(dict.fromkeys(gene or name for gene, name in zip(genes, names, strict=True)))


def _gene_cells(rows: list[list[str]]) -> tuple[str, list[str]]:
    columns = list(zip_longest(*rows, fillvalue=""))
    for top, row in enumerate(rows[:10]):
        for at, heading in enumerate(row):
            if headings.names_genes(heading):
                return heading, list(columns[at][top + 1 :])
    if len(rows) > 1 and any(is_number(column[-1]) for column in columns[1:]):
        return "", list(columns[0])
    return "", [cell for row in rows for cell in row]
