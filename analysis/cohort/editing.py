"""What a user can change in a stored cohort. No change touches the values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import count

import pandas as pd

from renalmap.analysis.cohort.duplicates import NOT_DUPLICATE, specimens, without_overruled
from renalmap.analysis.cohort.labels import UNLABELLED, unify_labels
from renalmap.analysis.cohort.model import SAMPLE_COLUMNS, Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import listing

MOST_CLASSES = 40
IMPORTED_LABEL = "imported label"


def relabel(cohort: Cohort, typed: Mapping[str, str]) -> Cohort:
    """Label some samples, with spellings unified as in an import. An empty label removes one."""
    _check_present(cohort, typed)
    labels = unify_labels(
        typed.get(sample, label) for sample, label in zip(cohort.sample_names, cohort.labels, strict=True)
    )
    taken = {label.casefold() for label in labels}
    if clash := next((name for name in cohort.lassos if name.casefold() in taken), None):
        raise UserError(f"'{clash}' names a saved selection. Delete that first, or choose another label.")
    before = zip(cohort.sample_names, cohort.labels, labels, strict=True)
    imported = {sample: old for sample, old, new in before if old != new} | cohort.imported_labels
    return replace(cohort, samples=cohort.samples.assign(label=labels), imported_labels=imported)


def with_imported_labels(cohort: Cohort) -> pd.DataFrame:
    """The sheet, with a column for the imported labels if any has been changed."""
    imported = [
        cohort.imported_labels.get(*own) for own in zip(cohort.sample_names, cohort.labels, strict=True)
    ]
    if imported == cohort.labels.tolist():
        return cohort.samples
    return cohort.samples.assign(**{IMPORTED_LABEL: [label or UNLABELLED for label in imported]})


def label_columns(cohort: Cohort) -> list[str]:
    """The columns of the sheet that could be classes."""
    sheet = with_imported_labels(cohort).drop(columns=[*SAMPLE_COLUMNS, NOT_DUPLICATE], errors="ignore")
    return [
        name
        for name, column in sheet.items()
        if name == IMPORTED_LABEL or 0 < column[column != ""].nunique() <= MOST_CLASSES
    ]


def with_label_column(cohort: Cohort, column: str) -> Cohort:
    """Take every label from a column."""
    if column not in (offered := label_columns(cohort)):
        choices = f" Choose from {listing(offered, 20)}." if offered else ""
        raise UserError(f"{cohort.name} has no column of classes called '{column}'.{choices}")
    return relabel(keeping_labels(cohort), with_imported_labels(cohort)[column].to_dict())


def keeping_labels(cohort: Cohort) -> Cohort:
    """Before the labels are written over: if no column could restore them, they are kept in a new one."""
    if not cohort.classes or IMPORTED_LABEL not in label_columns(cohort) or current_label_column(cohort):
        return cohort
    names = (f"earlier labels {number}".removesuffix(" 1") for number in count(1))
    kept = next(name for name in names if name not in cohort.samples)
    return replace(cohort, samples=cohort.samples.assign(**{kept: cohort.samples["label"]}))


def current_label_column(cohort: Cohort) -> str | None:
    labels, sheet = unify_labels(cohort.labels), with_imported_labels(cohort)
    return next((name for name in label_columns(cohort) if unify_labels(sheet[name]) == labels), None)


def leaving_out(cohort: Cohort, samples: Collection[str]) -> Cohort:
    _check_present(cohort, samples)
    excluded = {*cohort.excluded, *samples}
    if len(excluded) == len(cohort.samples):
        raise UserError("That would leave out every sample. Keep at least one.")
    return replace(cohort, excluded=tuple(sorted(excluded)))


def putting_back(cohort: Cohort, samples: Collection[str]) -> Cohort:
    return replace(cohort, excluded=tuple(sorted(set(cohort.excluded) - set(samples))))


def spare_duplicates(cohort: Cohort) -> list[str]:
    """The samples to leave out so that one remains of each specimen."""
    kept = specimens(cohort.samples).drop(list(cohort.excluded))
    return kept.index[kept.duplicated()].tolist()


def as_distinct_specimens(cohort: Cohort, samples: Collection[str]) -> Cohort:
    """Overrule the search for duplicates."""
    sheet, originals = cohort.samples, cohort.samples["duplicate_of"]
    first_copies = {original: sample for sample, original in originals[::-1].items()}
    partners = originals.mask(originals == "", [first_copies.get(sample, "") for sample in sheet.index])
    chosen = sheet.index.isin(samples) & (partners != "")
    if not chosen.any():
        return cohort
    overruled = partners.where(chosen, sheet.get(NOT_DUPLICATE, ""))
    return without_overruled(replace(cohort, samples=sheet.assign(**{NOT_DUPLICATE: overruled})))


def with_colour(cohort: Cohort, label: str, colour: str) -> Cohort:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", colour):
        raise UserError(f"'{colour}' is not a colour. Give one such as #0072b2.")
    return replace(cohort, colours=cohort.colours | {label: colour})


def without_lasso(cohort: Cohort, name: str) -> Cohort:
    return replace(
        cohort, lassos={other: members for other, members in cohort.lassos.items() if other != name}
    )


def _check_present(cohort: Cohort, samples: Collection[str]) -> None:
    if not set(samples) <= set(cohort.samples.index):
        raise UserError(f"Some of those samples are no longer in {cohort.name}. Reload the page.")
