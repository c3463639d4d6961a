"""The collections of gene sets that can be named: bundled ones, KEGG once downloaded, and uploaded GMT files."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path

from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.pathways.gene_sets import (
    BUNDLED,
    KEGG,
    TITLES,
    GeneSets,
    bundled_sets,
    download_kegg,
    pack_sets,
    read_gmt,
    unpack_sets,
)
from renalmap.analysis.reading.files import InputFile
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.library.store.home import (
    Damaged,
    cache_folder,
    changing,
    data_folder,
    store_file,
    stored_name,
    unless_damaged,
)

_SUFFIX = ".gmt.gz"


def _path(name: str) -> Path:
    return data_folder("gene-sets") / f"{stored_name(name)}{_SUFFIX}"


def stored_gene_sets() -> dict[Path, str]:
    files = sorted(data_folder("gene-sets").glob(f"[!.]*{_SUFFIX}"))
    return {path: path.name.removesuffix(_SUFFIX) for path in files}


def saved_gene_set_names() -> list[str]:
    return list(stored_gene_sets().values())


def gene_set_names() -> list[str]:
    return [*BUNDLED, *saved_gene_set_names()]


def load_gene_sets(name: str) -> GeneSets:
    """By name alone: this neither opens a path nor downloads, so it is safe to follow a link with."""
    key = name.strip().casefold()
    if key in BUNDLED:
        return bundled_sets(key)
    if key in gene_set_names():
        return read_stored_sets(_path(key))
    if key == KEGG:
        raise UserError("KEGG is not on this computer yet. Press Download KEGG on the Pathways page.")
    raise UserError(
        f"There are no gene sets called '{name}'. Choose from {listing(gene_set_names(), 20)}, or give a GMT file."
    )


def read_stored_sets(path: Path) -> GeneSets:
    with unless_damaged(path, Advice("Delete these gene sets and add them again.", "renalmap delete")):
        if not (sets := _unpack_recent(path.read_bytes())):
            raise EOFError
    return sets


def _whole(name: str) -> GeneSets | None:
    """What is stored under this name, unless it is damaged and so may be replaced."""
    with suppress(Damaged):
        return read_stored_sets(_path(name))
    return None


def read_gene_sets(path: Path) -> GeneSets:
    return read_gmt(InputFile.from_path(path))


def save_gmt(file: str, content: bytes) -> str:
    """Keep an uploaded file and return its name, numbered if that name already means other sets."""
    sets = read_gmt(InputFile.from_bytes(file, content))
    stem = "-".join(re.findall(r"[^\W_]+", Path(file).stem.casefold()))[:56].strip("-") or "gene-sets"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(name for name in names if name not in TITLES and _whole(name) in (None, sets))
    store_file(_path(name), pack_sets(sets))
    return name


def delete_gene_sets(name: str) -> None:
    with changing(_path(name)):
        _path(name).unlink(missing_ok=True)


def ensure_kegg(work: Work) -> None:
    if not _whole(KEGG):
        store_file(_path(KEGG), pack_sets(download_kegg(cache_folder("downloads"), work)))


_unpack_recent = lru_cache(maxsize=4)(unpack_sets)
