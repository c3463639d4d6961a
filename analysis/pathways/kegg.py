"""KEGG's human pathways. They may not be redistributed, so each user downloads them."""

from collections import defaultdict
from pathlib import Path

from renalmap.analysis.download.fetching import Remote, Unavailable, fetch
from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.gene_sets import GeneSets, as_symbols
from renalmap.analysis.work import Work

NAMES = Remote("https://rest.kegg.jp/list/pathway/hsa", "kegg-pathways.tsv")
MEMBERS = Remote("https://rest.kegg.jp/link/hsa/pathway", "kegg-genes.tsv")
TERMS = "KEGG is free for academic use; anyone else needs a licence from kegg.jp."


def download_kegg(folder: Path, work: Work) -> GeneSets:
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
