"""References, and new samples against them."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from renalmap.analysis.case.classify import Case, calls_table, classify_samples
from renalmap.analysis.case.freeze import freeze_reference
from renalmap.analysis.case.reference import Reference, read_reference, write_reference
from renalmap.analysis.case.samples import Sample
from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.case.verdict import DISCLAIMER, blind_spots
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.settings import Settings
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work
from renalmap.components.case.charts import case_charts, reference_charts
from renalmap.components.case.report import case_report, file_stems
from renalmap.components.outputs import Outputs
from renalmap.library.result import Result
from renalmap.library.store.home import stored_name
from renalmap.library.store.references import SUFFIX, load_reference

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
    return Result("reference", outputs, inputs)


def open_reference(reference: Result | str | Path) -> Reference:
    """One just built, a file, or a stored one."""
    if isinstance(reference, Result):
        if not isinstance(reference._outputs.result, Reference):
            raise TypeError(
                f"The result of {reference.command} is no reference. Make one with renalmap.reference."
            )
        return reference._outputs.result
    path = Path(reference)
    if path.suffix == SUFFIX or (path.suffix and path.is_file()):
        return read_reference(path.read_bytes(), path.name)
    return load_reference(str(reference))


def classify(frozen: Reference, samples: Sequence[Sample], settings: Settings, work: Work) -> Result:
    cases = classify_samples(frozen, samples, work)
    named = dict(zip(file_stems(cases), cases, strict=True))
    outputs = Outputs(
        cases,
        [*frozen.caveats, blind_spots(frozen), DISCLAIMER],
        {"call_probability": frozen.call_probability, "high_probability": frozen.high_probability},
        lines=_verdicts(cases),
        tables={"calls": calls_table(cases).assign(report=[f"{stem}.html" for stem in named])},
        figures={
            f"{stem}-{name}": draw
            for stem, case in named.items()
            if case.evidence
            for name, draw in case_charts(frozen, case.evidence).items()
        },
        files={f"{stem}.html": partial(_report, case) for stem, case in named.items()},
    )
    origin = {"reference": frozen.name, "data_hash": frozen.version, "simulated": frozen.simulated}
    return Result("classify", outputs, requested=settings.flat(), origin=origin)


def _report(case: Case) -> list[bytes]:
    return [case_report(case).encode()]


def _verdicts(cases: Sequence[Case]) -> list[str]:
    if len(cases) <= MOST_LISTED:
        return [f"{case.name}: {case.verdict.text}" for case in cases]
    calls = Counter(case.verdict.call for case in cases).most_common()
    return [f"{count(len(cases), 'sample')}: {listing(f'{size:,} {call}' for call, size in calls)}."]
