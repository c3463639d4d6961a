"""From the names in the options, and from things in memory, to an analysis's inputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.settings import Settings
from renalmap.library.store.cohorts import load_cohort
from renalmap.library.store.signatures import load_signature


def gather_inputs(
    cohort: Cohort | str, options: Settings, held: Mapping[str, Any] = {}, *, allow_files: bool = False
) -> Inputs:
    """Load what the options name and is not `held`. A link must not read the disk, so it may name no file."""
    named = options.flat()
    return Inputs(
        as_cohort(cohort),
        held.get("genes") or _signature(named.get("genes", "all"), allow_files),
        tuple(map(as_cohort, held.get("validate") or named.get("validate", ()))),
        held.get("gene_sets") or _gene_sets(named.get("gene_sets", ""), allow_files),
    )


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
