"""References, and new samples against them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from renalmap.analysis.affymetrix.summarising import Summariser
from renalmap.analysis.case.classify import (
    Answer,
    Case,
    arms_table,
    calls_table,
    classify_samples,
    settle_lookalikes,
    suitable_references,
)
from renalmap.analysis.case.freeze import freeze_reference
from renalmap.analysis.case.reference import Reference, write_reference
from renalmap.analysis.case.samples import NewSamples, Sample, is_simulated, read_samples, runs_of_same_genes
from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.case.verdict import DISCLAIMER, blind_spots
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.profiles import class_profile_table
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.panel.calls import PanelCase, call_by_panel, fitting_panel
from renalmap.analysis.panel.model import Panel, read_reference_or_panel
from renalmap.analysis.reading.files import File
from renalmap.analysis.settings import Settings
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work
from renalmap.components.captions import captioned, changes_from
from renalmap.components.case.charts import case_charts, reference_charts
from renalmap.components.case.report import case_report, file_stems
from renalmap.components.outputs import Outputs
from renalmap.components.panel.case import panel_charts, panel_report
from renalmap.library.result import Result
from renalmap.library.store.home import stored_name
from renalmap.library.store.platforms import StoredPlatforms
from renalmap.library.store.references import SUFFIX, load_reference, readable_references

MOST_LISTED = 20


def build_reference(name: str, inputs: Inputs, settings: ReferenceSettings, work: Work) -> Result:
    frozen = freeze_reference(name, inputs, settings, work)
    outputs = Outputs(
        frozen,
        [*frozen.caveats, blind_spots(frozen)],
        settings.flat(),
        lines=[f"{name}, version {frozen.version}: {frozen.summary}"],
        tables={"held-out": frozen.samples.reset_index()},
        figures=reference_charts(frozen),
        files={f"{stored_name(name)}{SUFFIX}": lambda: [write_reference(frozen)]},
    )
    changes = changes_from(settings.of(preset=settings.preset), settings)
    return frozen_result("reference", captioned(outputs, changes), inputs, settings)


def frozen_result(command: str, outputs: Outputs[Any], inputs: Inputs, settings: Settings) -> Result:
    """Its run.json holds the version, since the file itself differs by the day that it was built."""
    origin = {"name": outputs.result.name, "version": outputs.result.version}
    return Result(command, outputs, inputs, requested=settings.flat(), origin=origin)


def open_reference(reference: Result | str | Path) -> Reference | Panel:
    """One just built, a file, or a stored one."""
    if isinstance(reference, Result):
        if not isinstance(reference._outputs.result, Reference | Panel):
            raise TypeError(
                f"The result of {reference.command} is no reference. Make one with renalmap.reference."
            )
        return reference._outputs.result
    path = Path(reference)
    if path.suffix == SUFFIX or (path.suffix and path.is_file()):
        return read_reference_or_panel(path.read_bytes(), path.name)
    return load_reference(str(reference))


def read_new_samples(
    files: Iterable[File | pd.DataFrame], platform_files: Iterable[File], summariser: Summariser | None = None
) -> NewSamples:
    """A file that cannot be read is an error only if no other can."""
    new = read_samples(files, platform_files, StoredPlatforms(), summariser)
    if (new.unread or new.notes) and not new.samples:
        raise UserError("\n".join([*new.unread, *new.notes]))
    return new


class Judgement(NamedTuple):
    cases: list[Case | PanelCase]
    better: list[str]  # stored references that fit some sample's genes better than the one asked for


def classify_with_stored(samples: Sequence[Sample], name: str | None, work: Work) -> Judgement:
    """Without a name, each sample's own genes pick its reference, whatever it came with."""
    cases: list[Case | PanelCase] = []
    better = []
    for alike in runs_of_same_genes(samples):
        genes = alike[0].measured_genes
        simulated = is_simulated(genes)
        stored = readable_references(simulated=simulated)
        whole = [each for each in stored if isinstance(each, Reference) and each.simulated == simulated]
        suitable = suitable_references(whole, genes)
        panel = fitting_panel([each for each in stored if isinstance(each, Panel)], genes, suitable[0])
        fitting: Sequence[Reference | Panel] = [panel] if panel else suitable
        reference = load_reference(name) if name else fitting[0]
        is_complete = isinstance(reference, Panel) and reference.genes.isin(genes).all()
        if not is_complete and reference.version not in {other.version for other in fitting}:
            better.append(fitting[0].name)
        if name or panel:
            cases += _answers(reference, alike, work)
        else:
            cases += settle_lookalikes(classify_samples(suitable[0], alike, work), alike, whole, work)
    return Judgement(cases, list(dict.fromkeys(better)))


def _answers(frozen: Reference | Panel, samples: Sequence[Sample], work: Work) -> Sequence[Case | PanelCase]:
    return (
        call_by_panel(frozen, samples)
        if isinstance(frozen, Panel)
        else classify_samples(frozen, samples, work)
    )


@cache
def warm_up() -> None:
    """Load all that a first answer needs, while the viewer looks for a file."""
    typical = class_profile_table()[["chRCC"]].iloc[1:]
    for case in classify_with_stored(read_samples([typical]).samples, None, Work()).cases:
        shown = case_outputs(case, "")
        shown.figure("map")
        for write in shown.files.values():
            write()


def case_outputs(case: Case | PanelCase, stem: str) -> Outputs[Case | PanelCase]:
    """One sample's figures, and its report under the name `stem`."""
    if isinstance(case, PanelCase):
        return Outputs(
            case, figures=panel_charts(case), files={f"{stem}.html": lambda: [panel_report(case).encode()]}
        )
    return Outputs(
        case,
        figures=case_charts(case.reference, case.evidence) if case.evidence else {},
        files={f"{stem}.html": lambda: [case_report(case).encode()]},
    )


def classify(frozen: Reference | Panel, new: NewSamples, settings: Settings, work: Work) -> Result:
    cases = _answers(frozen, new.samples, work)
    thresholds = () if isinstance(frozen, Panel) else ("call_probability", "high_probability")
    each = {stem: case_outputs(case, stem) for stem, case in zip(file_stems(cases), cases, strict=True)}
    reports = {name: write for own in each.values() for name, write in own.files.items()}
    outputs = Outputs(
        cases,
        [*frozen.caveats, blind_spots(frozen), DISCLAIMER, *new.notes, *left_out(new)],
        {name: getattr(frozen, name) for name in thresholds},
        lines=_verdicts(cases),
        tables={"calls": calls_table(cases, list(reports)), "arms": arms_table(cases)},
        figures={f"{stem}-{key}": draw for stem, own in each.items() for key, draw in own.figures.items()},
        files=reports,
    )
    origin = {"reference": frozen.name, "data_hash": frozen.version, "simulated": frozen.simulated}
    return Result("classify", outputs, requested=settings.flat(), origin=origin)


def left_out(new: NewSamples) -> list[str]:
    return [f"Not classified: {why}" for why in new.unread]


def _verdicts(cases: Sequence[Answer]) -> list[str]:
    if len(cases) <= MOST_LISTED:
        return [f"{case.name}: {case.verdict.text}" for case in cases]
    calls = Counter(case.call for case in cases).most_common()
    return [f"{count(len(cases), 'sample')}: {listing(f'{size:,} {call}' for call, size in calls)}."]
