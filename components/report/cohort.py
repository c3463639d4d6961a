"""What the report says about the samples and their batch correction."""

from collections.abc import Sequence
from dataclasses import replace

from renalmap.analysis.cohort.design import class_counts, confounding
from renalmap.analysis.cohort.labels import RENAL_NAMES
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.quality import QualityResult
from renalmap.analysis.selection.prepare import DESCRIPTIONS
from renalmap.analysis.selection.subset import selection_caveats
from renalmap.analysis.settings import Selection
from renalmap.analysis.wording import count, listing
from renalmap.components.data.tables import design_table, duplicates_table
from renalmap.components.outputs import Outputs
from renalmap.components.report.document import Excerpt, Figure, Finding, in_pairs

MOST_DUPLICATES = 15


def samples(whole: Cohort, selected: Cohort, others: Sequence[Cohort]) -> Finding:
    sizes = listing(f"{size:,} {name}" for name, size in class_counts(selected).sum().items())
    left_out = len(whole.samples) - len(selected.samples)
    designs = [
        Excerpt(
            "samples", replace(design_table(cohort), title=f"Samples of {cohort.name} by study and class")
        )
        for cohort in (selected, *others)
    ]
    classes = {name for cohort in (selected, *others) for name in cohort.classes}
    meanings = [f"{name}, {meaning}" for name, meaning in RENAL_NAMES.items() if name in classes - {"normal"}]
    return Finding(
        f"The cohort has {count(len(selected.genes), 'gene')} and {count(len(selected.samples), 'sample')}: {sizes}."
        + (f" Another {left_out:,} are excluded or outside the filter." if left_out else ""),
        [*designs, Excerpt("duplicates", duplicates_table(selected), MOST_DUPLICATES)],
        [*selection_caveats(selected, None), *confounding(selected)],
        method="\n".join(_import_decisions(cohort) for cohort in (whole, *others)),
        text=[f"Abbreviations: {'; '.join(meanings)}."] if meanings else [],
    )


def correction(shown: Outputs[QualityResult], cohort: Cohort) -> Finding:
    result, charts = shown.result, [draw() for draw in shown.figures.values()]
    if len(cohort.studies) < 2:
        summary = "The samples are from one study, so there is no batch to correct."
        return Finding(
            summary,
            [Figure("projections", "The samples in two dimensions", in_pairs(charts))],
            result.caveats,
            is_main=False,
        )
    summary = f"The {len(cohort.studies)} studies were {DESCRIPTIONS[result.settings.correction]}."
    return Finding(
        summary,
        [Figure("correction", "Studies and classes before and after correction", in_pairs(charts))],
        result.caveats,
        method=f"For the maps, the consensus and the clustering, the studies were {_how(result.settings)}.",
        is_main=False,
    )


def _how(settings: Selection) -> str:
    if settings.correction == "none":
        return DESCRIPTIONS["none"]
    reference = f", towards {settings.reference_study}" if settings.reference_study else ""
    return f"{DESCRIPTIONS[settings.correction]}{reference}, over all samples and before any subset was taken"


def _import_decisions(cohort: Cohort) -> str:
    studies = [
        f"Study {name}: {' '.join(study.decisions)}"
        for name, study in cohort.studies.items()
        if study.decisions
    ]
    excluded = [f"Excluded: {listing(cohort.excluded, 50)}."] if cohort.excluded else []
    held = f"The cohort {cohort.name} holds log2 values (data hash {cohort.data_hash[:12]})."
    return " ".join([held, *studies, *cohort.notes, *excluded])
