"""What a user can change in a stored cohort. No change touches the values."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import count

from renalmap.analysis.cohort.duplicates import specimens
from renalmap.analysis.cohort.labels import unify_labels
from renalmap.analysis.cohort.model import SAMPLE_COLUMNS, Cohort
from renalmap.analysis.errors import UserError

MOST_CLASSES = 40


def relabel(cohort: Cohort, typed: Mapping[str, str]) -> Cohort:
    """Label some samples, with spellings unified as in an import. An empty label removes one."""
    _check_present(cohort, typed)
    labels = unify_labels(
        typed.get(sample, label) for sample, label in zip(cohort.sample_names, cohort.labels, strict=True)
    )
    taken = {label.casefold() for label in labels}
    if clash := next((name for name in cohort.lassos if name.casefold() in taken), None):
        raise UserError(f"'{clash}' names a saved selection. Delete that first, or choose another label.")
    return replace(cohort, samples=cohort.samples.assign(label=labels))


def label_columns(cohort: Cohort) -> list[str]:
    """The columns of the sheet that could be classes."""
    sheet = cohort.samples.drop(columns=list(SAMPLE_COLUMNS))
    return [name for name, column in sheet.items() if 0 < column[column != ""].nunique() <= MOST_CLASSES]


def with_label_column(cohort: Cohort, column: str) -> Cohort:
    """Take every label from a column. Labels that no column could restore are kept in a new one."""
    if column not in label_columns(cohort):
        raise UserError(f"{cohort.name} has no column of classes called '{column}'.")
    if cohort.classes and current_label_column(cohort) is None:
        names = (f"earlier labels {number}".removesuffix(" 1") for number in count(1))
        kept = next(name for name in names if name not in cohort.samples)
        cohort = replace(cohort, samples=cohort.samples.assign(**{kept: cohort.samples["label"]}))
    return relabel(cohort, cohort.samples[column].to_dict())


def current_label_column(cohort: Cohort) -> str | None:
    labels = unify_labels(cohort.labels)
    return next(
        (name for name in label_columns(cohort) if unify_labels(cohort.samples[name]) == labels), None
    )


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
    originals = cohort.samples["duplicate_of"].mask(cohort.samples.index.isin(samples), "")
    return replace(cohort, samples=cohort.samples.assign(duplicate_of=originals))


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
