"""Saved signatures, one JSON file each."""

import re
from contextlib import suppress
from pathlib import Path

from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.wording import listing
from renalmap.library.store.catalogue import cohort_names
from renalmap.library.store.home import data_folder, made, replacing, stored_name

RESERVED = ("all", "cogs")


def _path(name: str) -> Path:
    return data_folder("signatures") / f"{stored_name(name)}.json"


def saved_signature_names() -> list[str]:
    saved = sorted(data_folder("signatures").glob("*.json"))
    return [Signature.model_validate_json(path.read_bytes()).name for path in saved]


def signature_names() -> list[str]:
    return ["cogs", *saved_signature_names()]


def save_signature(signature: Signature, *, overwrite: bool = False) -> None:
    path = _path(signature.name)
    if path.stem in RESERVED or (path.exists() and not overwrite):
        raise UserError(f"A gene set called '{signature.name}' exists already. Choose another name.")
    made(path.parent)
    with replacing(path) as partial:
        partial.write_text(signature.model_dump_json(), encoding="utf-8")


def load_signature(name: str) -> Signature:
    if name.casefold() == "cogs":
        from renalmap.analysis.signature.cogs import cogs

        return cogs()
    if name.casefold() not in map(str.casefold, signature_names()):
        raise UserError(
            f"There is no gene set called '{name}'. Choose from {listing(signature_names(), 20)}."
        )
    return _with_values(Signature.model_validate_json(_path(name).read_bytes()))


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
    _path(name).unlink(missing_ok=True)
