"""Collections of gene sets: the bundled ones, and the GMT format."""

import csv
import gzip
import io
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Integers
from renalmap.analysis.download.fetching import Remote, Unavailable, fetch
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import genes_of
from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.pathways.settings import GeneSetSettings
from renalmap.analysis.reading.files import InputFile
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work

GeneSets = dict[str, tuple[str, ...]]

BUNDLED = ("reactome", "hallmark")
KEGG = "kegg"
TITLES = {"reactome": "Reactome", "hallmark": "Hallmark", KEGG: "KEGG"}
_GMT_LAYOUT = "Each line of a GMT file holds a name, a description and then genes, with tabs between them."

NAMES = Remote("https://rest.kegg.jp/list/pathway/hsa", "kegg-pathways.tsv")
MEMBERS = Remote("https://rest.kegg.jp/link/hsa/pathway", "kegg-genes.tsv")
TERMS = (
    "KEGG may be downloaded only by academic users at academic institutions. Anyone else, which may include a "
    "hospital laboratory, needs a licence from kegg.jp, as does a server that offers it to others."
)

POOR_COVERAGE = 0.5
MOST_NAMED = 20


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


def download_kegg(folder: Path, work: Work) -> GeneSets:
    """KEGG's human pathways may not be redistributed, so each user downloads them."""
    try:
        paths = [fetch(remote, folder, work, "Downloading KEGG") for remote in (NAMES, MEMBERS)]
    except Unavailable as error:
        raise Unavailable(error.cause, [NAMES, MEMBERS], folder) from None
    try:
        return _join(*map(_pairs, paths))
    except ValueError:
        for path in paths:
            path.unlink()
        raise UserError(
            "KEGG's answer was cut short or is in a new format. Try again, or use a GMT file."
        ) from None


def _pairs(path: Path) -> list[list[str]]:
    return [
        line.removeprefix("path:").split("\t") for line in path.read_text("utf-8-sig").strip().splitlines()
    ]


def _join(names: list[list[str]], members: list[list[str]]) -> GeneSets:
    genes = defaultdict(list)
    for pathway, gene in members:
        genes[pathway].append(gene.removeprefix("hsa:"))  # for human genes, KEGG uses Entrez ids
    sets = {
        name.removesuffix(" - Homo sapiens (human)"): tuple(sorted(set(as_symbols(genes[pathway]))))
        for pathway, name in names
        if pathway in genes
    }
    # The list of members has no last line to know it by, but a cut one leaves pathways empty.
    if len(sets) < 0.9 * len(names):
        raise ValueError
    return sets


@dataclass(frozen=True)
class MeasuredSets:
    names: list[str]  # in alphabetical order
    members: list[Integers]  # positions among the measured genes
    caveats: tuple[str, ...]


def remembered_sets(inputs: Inputs, settings: GeneSetSettings, work: Work) -> MeasuredSets:
    """Every contrast of a cohort has the same."""
    cohort, sets = inputs.cohort, inputs.gene_sets
    sizes = settings.min_set_size, settings.max_set_size
    key = "measured sets", Inputs(cohort, gene_sets=sets).fingerprint, settings.gene_sets, sizes
    return work.remember(key, lambda: measured_sets(cohort.genes, sets, settings), on_disk=False)


def measured_sets(genes: pd.Index, sets: GeneSets, settings: GeneSetSettings) -> MeasuredSets:
    """The sets whose measured genes are neither too few nor too many."""
    smallest, largest = settings.min_set_size, settings.max_set_size
    if smallest > largest:
        raise UserError(f"The smallest set size, {smallest}, is above the largest, {largest}. Swap them.")
    rows = {gene: row for row, gene in enumerate(genes.tolist())}
    measured = {name: {rows[gene] for gene in sets[name] if gene in rows} for name in sorted(sets)}
    names = [
        name for name, found in measured.items() if smallest <= len(found) <= min(largest, len(rows) - 1)
    ]
    if not names:
        raise UserError(_why_none(genes, sets, [len(found) for found in measured.values()], settings))

    coverage = len(set().union(*measured.values())) / len(set().union(*sets.values()))
    caveats = []
    if coverage < POOR_COVERAGE:
        caveats.append(
            f"The cohort measures only {coverage:.0%} of the genes in these sets, so each set is judged on a part."
        )
    if settings.gene_sets.casefold() not in TITLES and (skipped := sorted(measured.keys() - names)):
        sized = (f"{name} ({len(measured[name]):,})" for name in skipped)
        caveats.append(
            f"Not tested, for having under {smallest} or over {largest} measured genes: "
            f"{listing(sized, MOST_NAMED)}."
        )
    return MeasuredSets(names, [np.array(sorted(measured[name])) for name in names], tuple(caveats))


def _why_none(genes: pd.Index, sets: GeneSets, sizes: list[int], settings: GeneSetSettings) -> str:
    if not any(sizes):
        return (
            f"No gene of these sets is in the cohort. Its rows have names like {listing(genes[:3])}, and the "
            f"sets have {listing(next(iter(sets.values()))[:3])}. Import the cohort with its platform file, or "
            "use sets that name genes in the same way."
        )
    return (
        f"No set has between {settings.min_set_size} and {settings.max_set_size} measured genes: among the "
        f"cohort's {count(len(genes), 'gene')}, the sets have from {min(sizes):,} to {max(sizes):,}. Change "
        "the limits on set size, or use a cohort that measures the whole genome."
    )
