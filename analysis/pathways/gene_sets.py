"""Collections of gene sets: the bundled ones, and the GMT format."""

import csv
import gzip
import io
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import genes_of
from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.reading.files import InputFile

GeneSets = dict[str, tuple[str, ...]]

BUNDLED = ("reactome", "hallmark")
KEGG = "kegg"
TITLES = {"reactome": "Reactome", "hallmark": "Hallmark", KEGG: "KEGG"}
_GMT_LAYOUT = "Each line of a GMT file holds a name, a description and then genes, with tabs between them."


@cache
def bundled_sets(name: str) -> GeneSets:
    return unpack_sets((files("renalmap.analysis") / "data" / f"{name}.gmt.gz").read_bytes())


def pack_sets(sets: GeneSets) -> bytes:
    """As a compressed GMT file, the same bytes for the same sets."""
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows([name, "", *sets[name]] for name in sets)
    return gzip.compress(text.getvalue().encode(), mtime=0)


def unpack_sets(packed: bytes) -> GeneSets:
    rows = csv.reader(io.StringIO(gzip.decompress(packed).decode()), "excel-tab")
    return {row[0]: tuple(row[2:]) for row in rows}


def read_gmt(source: InputFile) -> GeneSets:
    """Anyone's GMT file, with its genes as current symbols."""
    with source.text() as stream:
        lines = ([" ".join(cell.split()) for cell in row] for row in csv.reader(stream, "excel-tab"))
        rows = [row for row in lines if any(row[2:])]
    _check_layout(rows, source.name)

    cells = sorted({cell for row in rows for cell in row[2:]} - {""})
    # Enrichr follows each gene with a weight: "CA9,1.0".
    symbols = dict(zip(cells, as_symbols(cell.removesuffix(",1.0") for cell in cells), strict=True))
    sets: GeneSets = {}
    for name, _, *members in rows:
        genes = tuple(sorted({symbols[cell] for cell in members if cell}))
        if sets.setdefault(name, genes) != genes:
            raise UserError(f"{source.name} has two different sets called '{name}'. Rename one of them.")
    return sets


def as_symbols(names: Iterable[str]) -> list[str]:
    """Current symbols for any mix of symbols and ids. Other names stay, for cohorts of probes."""
    names = list(names)
    return [
        by_entrez or by_symbol or name
        for name, by_entrez, by_symbol in zip(
            names, genes_of(names, "entrez"), genes_of(names, "symbol"), strict=True
        )
    ]


def _check_layout(rows: list[list[str]], file: str) -> None:
    if not rows:
        raise UserError(f"{file} holds no gene set. {_GMT_LAYOUT}")
    if not all(row[0] for row in rows):
        raise UserError(f"{file} has a line with no name. {_GMT_LAYOUT}")
    if all(row[1] in gene_table().index and row[1] not in row[0] for row in rows):
        raise UserError(f"{file} has genes in its second column, where they would be lost. {_GMT_LAYOUT}")
