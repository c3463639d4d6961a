"""What is stored, in a few words each, and how to delete it. It reads only small files, so it answers at once."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from renalmap.analysis.cohort.labels import class_sizes
from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.wording import count, listing
from renalmap.library.store.catalogue import DEMO, cohort_names, read_record, reading_record
from renalmap.library.store.home import cache_path, changing, data_folder, remove_folder, sweep
from renalmap.library.store.references import BUILT_IN, check_whole, reference_files
from renalmap.library.store.signatures import read_signature, stored_signatures

Kind = Literal["cohort", "signature", "reference", "collection", "platform"]


class Stored(NamedTuple):
    kind: Kind
    name: str
    contents: str = ""  # or what is wrong with it
    path: Path | None = None  # unless it comes with RenalMap


def everything_stored() -> list[Stored]:
    references = {path.stem: _entry("reference", path.stem, path, check_whole) for path in reference_files()}
    return [
        *map(_cohort, cohort_names()),
        Stored("signature", "cogs"),
        *(_entry("signature", name, path, _signature) for path, name in stored_signatures().items()),
        *references.values(),
        *(Stored("reference", name) for name in (BUILT_IN, DEMO) if name not in references),
        *(_collections() if data_folder("gene-sets").exists() else ()),
        *(_platforms() if data_folder("platforms").exists() else ()),
    ]


def _entry(kind: Kind, name: str, path: Path, describe: Callable[[Path], str | None]) -> Stored:
    try:
        return Stored(kind, name, describe(path) or "", path)
    except UserError as fault:
        return Stored(kind, name, str(fault), path)


def _cohort(name: str) -> Stored:
    def describe(_: Path) -> str:
        with reading_record(name):
            record = read_record(name)
            labels = record["samples"]["columns"]["label"]
            sizes = (
                count(len(labels), "sample"),
                count(record["gene_count"], "gene"),
                count(len(record["studies"]), "study", "studies"),
            )
            return f"{'simulated, ' * record['simulated']}{', '.join(sizes)}: {class_sizes(labels)}"

    folder = data_folder("cohorts") / name.casefold()
    is_stored = name != DEMO or (folder / "cohort.json").exists()
    return _entry("cohort", name, folder, describe) if is_stored else Stored("cohort", name, "simulated")


def _signature(path: Path) -> None:
    read_signature(path)


def _collections() -> Iterator[Stored]:
    from renalmap.library.store.gene_sets import read_stored_sets, stored_gene_sets  # slow to load

    for path, name in stored_gene_sets().items():
        yield _entry("collection", name, path, lambda file: count(len(read_stored_sets(file)), "gene set"))


def _platforms() -> Iterator[Stored]:
    from renalmap.library.store.platforms import platform_files, read_stored_platform  # slow to load

    for path in platform_files():
        try:
            table = read_stored_platform(path)
            yield Stored("platform", table.name, f"genes of {count(sum(table.genes != ''), 'id')}", path)
        except UserError as fault:
            yield Stored("platform", path.stem, str(fault), path)


def delete_stored(names: Sequence[str], kind: Kind | None = None, *, cache: bool = False) -> list[str]:
    """Returns what was done, as sentences. One wrong name stops it before anything is deleted."""
    from renalmap.library.store.cohorts import delete_cohort

    if not (names or cache):
        raise UserError("Name what to delete.", Advice("Or ask to empty the cache.", "--cache"))
    stored = everything_stored()
    chosen = dict.fromkeys(each for name in names for each in _called(name, kind, stored))
    for each in chosen:
        if each.kind == "cohort":
            delete_cohort(each.name)
            remove_folder(cache_path("results"))  # they hold the names and values of its samples
        elif each.path:
            with changing(each.path):
                each.path.unlink(missing_ok=True)
            sweep(each.path.parent)
    for folder in ("results", "downloads") if cache else ():
        remove_folder(cache_path(folder))
    said = [f"{'Reset' if each.name == DEMO else 'Deleted'} the {each.kind} {each.name}." for each in chosen]
    return said + ["Emptied the cache of results and downloaded files."] * cache


def _called(name: str, kind: Kind | None, stored: list[Stored]) -> list[Stored]:
    candidates = [each for each in stored if kind in (None, each.kind)]
    named = [each for each in candidates if each.name.casefold() == name.casefold()]
    if not named:
        own = dict.fromkeys(each.name for each in candidates if each.path)
        choices = f" Choose from {listing(own, 20)}." if own else ""
        raise UserError(f"No {kind or 'stored thing'} is called '{name}'.{choices}")
    found = [each for each in named if each.path]
    if not found:
        raise UserError(f"'{name}' comes with RenalMap, so there is nothing to delete.")
    if len(kinds := dict.fromkeys(f"a {each.kind}" for each in found)) > 1:
        raise UserError(f"'{name}' is {listing(kinds)}.", Advice("Say which to delete.", "--kind"))
    return found
