"""From the names in the options, and from things in memory, to an analysis's inputs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from renalmap.analysis.clinical.groups import score_name
from renalmap.analysis.clinical.variables import SCORE_MARK
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.settings import Settings
from renalmap.library.store.cohorts import load_cohort
from renalmap.library.store.signatures import load_signature, signature_names


def gather_inputs(
    cohort: Cohort | str, options: Settings, held: Mapping[str, Any] = {}, *, allow_files: bool = False
) -> Inputs:
    """Load what the options name and is not `held`. A link must not read the disk, so it may name no file."""
    named, cohort = options.flat(), as_cohort(cohort)
    collection, scored = named.get("gene_sets", ""), {}
    if (
        collection
        and (signature := _stored_signature(collection))
        and not _is_collection(collection, allow_files)
    ):
        gene_sets, scored[collection] = {signature.name: signature.genes}, signature
    else:
        gene_sets = held.get("gene_sets") or _gene_sets(collection, allow_files)
    for name in variable_names(named):
        plain, is_other = name.removesuffix(SCORE_MARK), score_name(cohort, name) != name
        if not is_other and (found := _stored_signature(plain) or _gene_set(plain, gene_sets)):
            scored[name] = found
    return Inputs(
        cohort,
        held.get("genes") or _signature(named.get("genes", "all"), allow_files),
        tuple(map(as_cohort, held.get("validate") or named.get("validate", ()))),
        gene_sets,
        scored=scored,
        measured=tuple(load_cohort(other).genes.tolist()) if (other := named.get("measured_in")) else (),
    )


def variable_names(options: Mapping[str, Any]) -> list[str]:
    """What the options name as variables. 'a,b' may be one name or two."""
    texts = [options.get(option) for option in ("by", "variable", "colour_by")]
    texts += [text for option in ("variables", "covariates", "tracks") for text in options.get(option, ())]
    return [name for text in texts if text for name in dict.fromkeys([text, *text.split(",")])]


def _stored_signature(name: str) -> Signature | None:
    return load_signature(name) if name.casefold() in map(str.casefold, signature_names()) else None


def _is_collection(name: str, allow_files: bool) -> bool:
    from renalmap.library.store.gene_sets import gene_set_names

    return name.casefold() in gene_set_names() or (allow_files and Path(name).is_file())


def _gene_set(asked: str, given: dict[str, tuple[str, ...]]) -> Signature | None:
    """From the collection that was given, or else from any that is stored."""
    from renalmap.library.store.gene_sets import gene_set_names, load_gene_sets

    def stored() -> Iterator[dict[str, tuple[str, ...]]]:
        for collection in gene_set_names():
            with suppress(UserError):  # a damaged one is reported when it is chosen
                yield load_gene_sets(collection)

    for sets in chain([given], stored()):
        if name := next((name for name in sets if name.casefold() == asked.strip().casefold()), ""):
            return Signature(name=name, genes=sets[name])
    return None


def as_cohort(cohort: Cohort | str) -> Cohort:
    return cohort if isinstance(cohort, Cohort) else load_cohort(cohort)


def _signature(name: str, allow_files: bool) -> Signature | None:
    if name.casefold() == "all":
        return None
    if allow_files and Path(name).is_file():
        from renalmap.analysis.reading.gene_list import read_gene_list

        return Signature(name=Path(name).stem, genes=read_gene_list(Path(name)))
    return load_signature(name)


def _gene_sets(name: str, allow_files: bool) -> dict[str, tuple[str, ...]]:
    if not name:
        return {}
    from renalmap.library.store.gene_sets import load_gene_sets, read_gene_sets

    return read_gene_sets(Path(name)) if allow_files and Path(name).is_file() else load_gene_sets(name)
