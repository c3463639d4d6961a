"""Run an analysis by its command's name: the one path of the library, the command line and a rerun."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.cohort.editing import without_lasso
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.naming import with_lasso
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.panel.settings import PanelSettings
from renalmap.analysis.settings import Settings
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.library.gathering import gather_inputs
from renalmap.library.options import OPTIONS, ReportOptions
from renalmap.library.record import requested_settings, restore, unless_incomplete
from renalmap.library.result import Result, table_hashes, tsv_files
from renalmap.library.store.cohorts import edit_cohort
from renalmap.library.store.home import stored_name
from renalmap.library.store.references import SUFFIX
from renalmap.library.store.signatures import save_signature, signature_names
from renalmap.library.versions import environment

FROZEN: dict[str, type[Settings]] = {"reference": ReferenceSettings, "panel": PanelSettings}


def run_analysis(
    command: str,
    cohort: Cohort | str | None,
    options: Settings,
    work: Work,
    held: Mapping[str, Any] = {},
    *,
    allow_files: bool = True,
) -> Result:
    """Downloads what the options ask for and is not stored."""
    if needs_kegg(options) and "gene_sets" not in held:
        from renalmap.library.store.gene_sets import ensure_kegg

        ensure_kegg(work)
    if isinstance(options, ReportOptions):
        from renalmap.library.analyses.report.steps import get_ready

        cohort, options = get_ready(cohort, options, work)
    assert cohort is not None
    return _result(command, gather_inputs(cohort, options, held, allow_files=allow_files), options, work)


def _result(command: str, inputs: Inputs, options: Settings, work: Work) -> Result:
    outputs = import_module(f"{__package__}.analyses.{command}").outputs(inputs, options, work)
    return Result(command, outputs, inputs, requested=options.flat())


def freeze(command: str, name: str, inputs: Inputs, settings: Any, work: Work) -> Result:
    """Build a reference or a panel, without storing it."""
    if command == "panel":
        from renalmap.library.analyses.panel import build_panel

        return build_panel(name, inputs, settings, work)
    from renalmap.library.analyses.case import build_reference

    return build_reference(name, inputs, settings, work)


def needs_kegg(options: Settings) -> bool:
    given = options.flat()
    return given.get("kegg", False) or given.get("gene_sets", "").casefold() == "kegg"


def save_signatures(result: Result, name: str, *, overwrite: bool) -> list[str]:
    """All or none, so that a set of names never mixes two trees."""
    chosen = [
        make().named(name.strip() and name + suffix) for suffix, make in result._outputs.signatures.items()
    ]
    saved = {name.casefold() for name in signature_names()}
    if not overwrite and (taken := [each.name for each in chosen if each.name.casefold() in saved]):
        raise UserError(
            f"A gene set called {listing(taken)} exists already. Choose another name, or ask to overwrite."
        )
    save_signature(*chosen, overwrite=overwrite)
    return [signature.name for signature in chosen]


def name_group(result: Result, name: str, *, overwrite: bool) -> None:
    """Keep the samples of a portrait as a lasso of the stored cohort."""
    if len(result.groups) > 1:
        raise UserError(f"Say which group to name: {listing(result.groups['group'], 20)}.")
    assert result._inputs is not None
    cohort = result._inputs.cohort.name
    name, members = name.strip(), result.samples["sample"].tolist()
    edit_cohort(
        cohort, lambda stored: with_lasso(without_lasso(stored, name) if overwrite else stored, name, members)
    )


def repeat(record: dict[str, Any], path: Path, work: Work, cohorts: Sequence[Cohort] = ()) -> Result:
    """The result says whether every table is the original's. `cohorts` are tried before the stored ones."""
    command, models = record["command"], OPTIONS | FROZEN
    if command not in models:
        raise UserError(
            f"A run of '{command}' cannot be repeated from run.json. Run that command again on its files."
        )
    with unless_incomplete(path):
        inputs, original = restore(record["inputs"], cohorts), dict(record["tables"].items())
        options = models[command].of(**requested_settings(record, inputs, work))
        differences = list(_differences(record, inputs))
        if command in FROZEN:
            name = record["name"]
            original[stored_name(name) + SUFFIX] = record["version"]
    if command in FROZEN:
        result = freeze(command, name, inputs, options, work)
        hashes = {stored_name(name) + SUFFIX: result._outputs.result.version}
    else:
        result, hashes = _result(command, inputs, options, work), {}
    hashes |= table_hashes(tsv_files(result._outputs))
    result.changed_tables = tuple(
        file for file in original or hashes if hashes.get(file) != original.get(file)
    )
    verdict = "Every table is identical to the original run's."
    if result.changed_tables:
        verdict = f"Not the same as in the original run: {listing(result.changed_tables)}."
    result.lines += (verdict, *differences)
    return result


def _differences(record: dict[str, Any], inputs: Inputs) -> Iterator[str]:
    for saved, cohort in zip(record["inputs"]["cohorts"], (inputs.cohort, *inputs.external), strict=True):
        if saved["data_hash"] != cohort.data_hash:
            yield f"The data differ: {cohort.name} holds other values than it did in the original run."
    now: dict[str, Any] = environment()
    if now["algorithm"] != record["algorithm"]:
        yield "The algorithm differs: RenalMap's analysis code has changed since the original run."
    for name, then in record["versions"].items():
        if now["versions"].get(name) != then:
            yield f"The version of {name} differs: {then} then, {now['versions'].get(name)} now."
    if now["processor"] != record["processor"]:
        yield f"The processor differs: {record['processor']} then, {now['processor']} now. Last digits may too."
