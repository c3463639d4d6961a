"""Saved signatures, one JSON file each."""

import re
from contextlib import suppress
from pathlib import Path

from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.wording import listing
from renalmap.library.store.catalogue import cohort_names
from renalmap.library.store.home import changing, data_folder, made, stored_name, unless_damaged, write_files

RESERVED = ("all", "cogs")


def _path(name: str) -> Path:
    return data_folder("signatures") / f"{stored_name(name)}.json"


def stored_signatures() -> dict[Path, str]:
    """Each file, and its name as it was typed. A damaged one stays listed, so that it can be deleted."""
    names = {path: path.stem for path in sorted(data_folder("signatures").glob("[!.]*.json"))}
    for path in names:
        with suppress(UserError):
            if (typed := read_signature(path).name).casefold() == path.stem:
                names[path] = typed
    return names


def read_signature(path: Path) -> Signature:
    with unless_damaged(path, Advice("Delete this signature and save it again.", "renalmap delete")):
        return Signature.model_validate_json(path.read_bytes())


def saved_signature_names() -> list[str]:
    return list(stored_signatures().values())


def signature_names() -> list[str]:
    return ["cogs", *saved_signature_names()]


def save_signature(*signatures: Signature, overwrite: bool = False) -> None:
    """All or none."""
    files = {_path(each.name): each for each in signatures}
    if taken := [
        f"'{each.name}'"
        for path, each in files.items()
        if path.stem in RESERVED or (path.exists() and not overwrite)
    ]:
        raise UserError(f"A gene set called {listing(taken)} exists already. Choose another name.")
    made(data_folder("signatures"))
    write_files({path: [each.model_dump_json().encode()] for path, each in files.items()})


def load_signature(name: str) -> Signature:
    if name.casefold() == "cogs":
        from renalmap.analysis.signature.cogs import cogs

        return cogs()
    if name.casefold() not in map(str.casefold, signature_names()):
        raise UserError(
            f"There is no gene set called '{name}'. Choose from {listing(signature_names(), 20)}."
        )
    return _with_values(read_signature(_path(name)))


def _with_values(signature: Signature) -> Signature:
    """A file that only names its samples gets their values from the cohort in its source, if that is still here."""
    if signature.fingerprints or not signature.chosen_from:
        return signature
    from renalmap.analysis.signature.rule import traced_to
    from renalmap.library.store.cohorts import load_cohort

    for name in cohort_names():
        if re.search(rf" (in|of) {re.escape(name)}(:|$| \(simulated\))", signature.source):
            with suppress(UserError):  # a damaged cohort must not take the signature with it
                return traced_to(load_cohort(name), signature)
    return signature


def delete_signature(name: str) -> None:
    with changing(_path(name)):
        _path(name).unlink(missing_ok=True)
