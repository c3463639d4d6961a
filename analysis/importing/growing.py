"""Join cohorts, or add a batch to one. The result is what importing all their files would give, with the edits."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.duplicates import (
    FEWEST_GENES_FOR_EXACT,
    MOST_GENES,
    NOT_DUPLICATE,
    PUBLIC_NAME,
    mark_duplicates,
    same_measurements,
)
from renalmap.analysis.cohort.editing import as_distinct_specimens
from renalmap.analysis.cohort.edits import edits_of, with_edits
from renalmap.analysis.cohort.labels import unify_labels
from renalmap.analysis.cohort.model import LARGEST_PANEL, Batch, Cohort
from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.importing.merging import Part, are_alike, from_parts
from renalmap.analysis.importing.naming import free_name
from renalmap.analysis.wording import count, listing

MOST_GENES_LOST = 0.5  # adding cannot be undone, and a merge can
MOST_OTHER_PROBES = 0.01
_OUTDATED = re.compile(
    r"Kept the .* that all the files|Left out .* barely expressed|No sample matches|.* no row for|"
    r"The (new )?samples have no labels|An earlier RenalMap|.* the other samples lack|The counts (are|differ)"
)
_APART = "save them as a cohort of their own and merge the two"


def add_batch(cohort: Cohort, new: Cohort, notes: Sequence[str] = ()) -> Cohort:
    """Samples that the cohort has already are passed over, so a table may hold old and new ones.

    The cohort must be `growable`.
    """
    repeats = _repeats(cohort, new)
    if len(clashing := cohort.samples.index.intersection(new.samples.index).difference(repeats)):
        raise UserError(
            f"{cohort.name} has samples called {listing(clashing, 3)} already, with other values. If the new "
            f"ones are other samples, rename them, or {_APART}.",
            Advice("If they are corrected values, replace the cohort, which keeps its edits.", "--overwrite"),
        )
    sources = (
        "the files" if batch.measure and batch.samples[1:].size else batch.file for batch in new.batches
    )
    files = listing(dict.fromkeys(sources), 3)
    if len(repeats) == len(new.samples):
        raise UserError(
            f"Every sample of {files} is in {cohort.name} already. To add a sheet's columns, give the sheet alone."
        )
    measured = reduce(pd.Index.intersection, (pd.Index(batch.genes) for batch in new.batches), cohort.genes)
    if 0 < len(measured) < (1 - MOST_GENES_LOST) * len(cohort.genes):
        raise UserError(
            f"The new samples measure only {len(measured):,} of the {len(cohort.genes):,} genes of {cohort.name}, "
            f"which would lose the rest. To compare them on those genes, {_APART}."
        )
    added = new.samples.index.difference(repeats)
    notes = [f"Added {count(len(added), 'sample')} from {files}: {listing(added, 2)}.", *notes]
    if len(repeats):
        notes.append(
            f"Passed over {count(len(repeats), 'sample')} that it had already: {listing(repeats, 3)}."
        )
        new = new.take(samples=~new.samples.index.isin(repeats))
    grown = _joined(cohort.name, [cohort, new])
    return replace(grown, notes=tuple(dict.fromkeys([*grown.notes, *notes, *genes_lost(cohort, grown)])))


def merge_cohorts(name: str, cohorts: Sequence[Cohort]) -> Cohort:
    """A sample that is in several counts once. Other samples that share a name take their cohort's too."""
    if len({cohort.data_hash for cohort in cohorts}) < 2:
        raise UserError("Merging takes two or more different cohorts.")
    titles: list[str] = []
    for cohort in cohorts:
        titles.append(free_name(cohort.name, titles))
    renamed, notes = _namesakes_apart(
        [replace(growable(cohort), name=title) for cohort, title in zip(cohorts, titles, strict=True)]
    )
    merged = _joined(name, renamed)
    labels = pd.concat([cohort.samples["label"] for cohort in renamed])
    if len(repeats := labels.index[labels.index.duplicated()].unique()):
        notes.append(
            f"Kept one copy of {count(len(repeats), 'sample')} found in several: {listing(repeats, 3)}."
        )
    kinds = labels[labels != ""].groupby(level=0).nunique()
    if len(disputed := kinds.index[kinds > 1]):
        notes.append(
            f"The cohorts label {listing(disputed, 3)} differently. A corrected label stands, or else the first."
        )
    lost = (note for cohort in renamed for note in genes_lost(cohort, merged))
    return replace(merged, notes=(*merged.notes, f"Merged from {listing(titles)}.", *notes, *lost))


def growable(cohort: Cohort) -> Cohort:
    """A cohort that was stored without its batches has one for each study. A duplicate that it lacks was overruled."""
    if cohort.batches:
        return cohort
    genes, size = cohort.genes.to_numpy(object), len(cohort.genes)
    batches = tuple(
        Batch(
            samples=cohort.sample_names[cohort.sample_studies == name],
            genes=genes,
            probes=np.full(size, "", object),
            expressed=np.ones(size, bool),
            held=np.zeros(size, bool),
            values=np.empty((0, np.sum(cohort.sample_studies == name)), np.float32),
            file=name,
            scale=study.scale,
            platform=study.platform,
            numbered=all(map(str.isdecimal, genes)),
            trimmed=any("barely expressed" in note for note in cohort.notes),
        )
        for name, study in cohort.studies.items()
    )
    marked = mark_duplicates(cohort)
    unflagged = (cohort.samples["duplicate_of"] == "") & (marked.samples["duplicate_of"] != "")
    overruled = as_distinct_specimens(marked, cohort.sample_names[unflagged])
    return replace(overruled, batches=batches)


def before_growing(cohort: Cohort, samples: Collection[str]) -> Cohort:
    """The cohort that the batches of these samples made, on the genes that it had then."""
    chosen = cohort.take(samples=cohort.samples.index.isin(samples))
    return from_parts(cohort.name, list(_parts(chosen)), chosen.samples, simulated=cohort.simulated)


def _parts(cohort: Cohort) -> Iterator[Part]:
    """Each batch with all its values."""
    for study, batch in cohort.batches_by_study():
        columns = cohort.samples.index.get_indexer(batch.samples)
        rows = cohort.genes.get_indexer(batch.genes)
        present = columns >= 0
        values = np.empty((len(rows), present.sum()), np.float32)
        values[batch.held] = batch.values[:, present]
        values[rows >= 0] = cohort.values[np.ix_(rows[rows >= 0], columns[present])]
        kept = batch.held | (rows >= 0)  # a notebook may have taken some genes
        by_gene = {name: getattr(batch, name)[kept] for name in ("genes", "probes", "expressed")}
        whole = replace(batch, samples=batch.samples[present], values=values[kept], **by_gene)
        yield Part(study, whole, cohort.studies[study].decisions)


def _joined(name: str, cohorts: Sequence[Cohort]) -> Cohort:
    """Where they disagree, the first stands."""
    parts: list[Part] = []
    sheet, notes = pd.DataFrame(), list[str]()
    for cohort in cohorts:
        own = list(_parts(cohort.take(samples=~cohort.samples.index.isin(sheet.index))))
        for study in sorted({part.study for part in own}):
            placed, said = _placed([part for part in own if part.study == study], parts, cohort, name)
            parts, notes = parts + placed, notes + said
        sheet = pd.concat([sheet, cohort.samples])
    sheet = sheet.mask(sheet == "").groupby(level=0).first().fillna("")
    imported: dict[str, str] = {}
    for cohort in cohorts:
        imported |= {
            sample: imported.get(sample) or label for sample, label in cohort.imported_labels.items()
        }
    spelt = unify_labels([*imported.values(), *sheet["label"]])
    searches = [screening for cohort in cohorts for screening in cohort.screenings]
    joined = from_parts(
        name,
        parts,
        sheet.assign(label=spelt[len(imported) :]),
        imported_labels=dict(zip(imported, spelt, strict=False)),
        simulated=any(cohort.simulated for cohort in cohorts),
        screenings=tuple(each for at, each in enumerate(searches) if each not in searches[:at]),
        seen_edits={edit for cohort in cohorts for edit in cohort.seen_edits},
    )
    earlier = (note for cohort in cohorts for note in cohort.notes if not _OUTDATED.match(note))
    every = (*joined.notes, *earlier, *notes, *_genes_not_stored(parts))
    edits = (edit for cohort in reversed(cohorts) for edit in edits_of(cohort))
    return mark_duplicates(with_edits(replace(joined, notes=tuple(dict.fromkeys(every))), edits))


def _placed(
    new: list[Part], earlier: list[Part], source: Cohort, cohort: str
) -> tuple[list[Part], list[str]]:
    """The batches of one study. A name that is taken is the same study only if it was meant and measured so."""
    study, first = new[0].study, new[0].batch
    known = [part.batch for part in earlier if part.study == study]
    if not known:
        return new, []
    same_kind = bool(first.measure) and any(batch.measure == first.measure for batch in known)
    pairs = [(part.batch, batch) for part in new for batch in known]
    if not (first.stated or same_kind):
        why = "no sample sheet says that they are one study"
    elif not all(are_alike(*pair) for pair in pairs):
        why = "they differ in scale, level or platform"
    elif not all(_same_probes(*pair) for pair in pairs):
        why = "their genes are not known to come from the same probes"
    else:
        if same_kind and first.scale == "counts":
            new = [part._replace(batch=_at_the_level_of(known[0], part.batch)) for part in new]
        size = sum(len(part.batch.samples) for part in new)
        return new, [f"{count(size, 'sample')} joined the study {study}."]
    taken = [*(part.study for part in earlier), *source.studies]
    name = free_name(
        study if source.name == cohort or source.name.startswith(study) else f"{study} ({source.name})", taken
    )
    return [part._replace(study=name) for part in new], [f"{name} is kept apart from {study}: {why}."]


def _same_probes(one: Batch, other: Batch) -> bool:
    if not (one.by_probes or other.by_probes):
        return True
    rows = pd.Index(other.genes).get_indexer(one.genes)
    return np.sum(one.probes[rows >= 0] != other.probes[rows[rows >= 0]]) <= MOST_OTHER_PROBES * len(rows)


def _at_the_level_of(known: Batch, new: Batch) -> Batch:
    """Files of one sample each share one TMM when imported together. This is its step between the two batches."""
    rows = pd.Index(known.genes).get_indexer(new.genes)
    both = (rows >= 0) & new.expressed & known.expressed[rows]
    gaps = known.values.mean(axis=1)[rows[both]] - new.values.mean(axis=1)[both]
    return replace(new, values=new.values + np.median(gaps)) if len(gaps) > LARGEST_PANEL else new


def _genes_not_stored(parts: list[Part]) -> list[str]:
    trimmed = [part for part in parts if part.batch.trimmed]
    if not trimmed:
        return []
    lacking = ""
    if others := [part.batch for part in parts if not part.batch.trimmed]:
        spreads = [pd.Series(batch.values.std(axis=1), batch.genes)[batch.expressed] for batch in others]
        varying = pd.concat(spreads).sort_values(ascending=False).index
        if (missing := varying.difference(trimmed[0].batch.genes, sort=False)).empty:
            return []
        lacking = (
            f" It lacks {count(len(missing), 'gene')} that other samples express: {listing(missing, 5)}."
        )
    studies = listing(dict.fromkeys(part.study for part in trimmed), 3)
    return [
        f"An earlier RenalMap stored {studies} without its barely expressed genes, so they cannot come back."
        f"{lacking} To have those that it measured, replace this cohort by an import of all its files, which keeps "
        "the edits."
    ]


def genes_lost(before: Cohort, after: Cohort) -> list[str]:
    lost = before.genes.difference(after.genes)
    note = f"Left out {count(len(lost), 'gene')} of {before.name} that the other samples lack"
    return [f"{note}: {listing(lost, 3)}."] if len(lost) else []


# Samples of one name.


def _repeats(one: Cohort, other: Cohort) -> pd.Index:
    """The names that stand for the same measurement in both."""
    names, genes = one.samples.index.intersection(other.samples.index), one.genes.intersection(other.genes)
    if names.empty or genes.empty:
        return names[:0]
    genes = genes[:: len(genes) // MOST_GENES + 1]
    first, second = (cohort.values_of(genes, names) for cohort in (one, other))
    same = np.abs(first - second).max(axis=0) < 1e-3
    if len(genes) >= FEWEST_GENES_FOR_EXACT:
        same[[row for row, column in same_measurements(first, second) if row == column]] = True
    return names[same]


def _namesakes_apart(cohorts: list[Cohort]) -> tuple[list[Cohort], list[str]]:
    clashing: set[str] = set()
    for one, other in combinations(cohorts, 2):
        clashing.update(one.samples.index.intersection(other.samples.index).difference(_repeats(one, other)))
    if not clashing:
        return cohorts, []
    renamed: list[Cohort] = []
    firsts: dict[str, str] = {}  # a public name, such as an accession, is one specimen whatever its values
    for cohort in cohorts:
        names = {name: f"{name} ({cohort.name})" for name in cohort.samples.index if name in clashing}
        same = {new: firsts.setdefault(old, new) for old, new in names.items() if re.search(PUBLIC_NAME, old)}
        cohort = _renamed(cohort, names)
        originals = [
            original or same.get(name, "") for name, original in cohort.samples["duplicate_of"].items()
        ]
        renamed.append(replace(cohort, samples=cohort.samples.assign(duplicate_of=originals)))
    return renamed, [
        f"Samples with other values share {count(len(clashing), 'name')}, so each took its cohort's too: "
        f"{listing(sorted(clashing), 3)}."
    ]


def _renamed(cohort: Cohort, names: dict[str, str]) -> Cohort:
    def each(samples: Iterable[str]) -> tuple[str, ...]:
        return tuple(names.get(sample, sample) for sample in samples)

    sheet = cohort.samples.rename(index=names)
    naming = sheet.columns.intersection(["duplicate_of", NOT_DUPLICATE])
    return replace(
        cohort,
        samples=sheet.assign(**{column: each(sheet[column]) for column in naming}),
        excluded=each(cohort.excluded),
        lassos={name: each(members) for name, members in cohort.lassos.items()},
        imported_labels=dict(zip(each(cohort.imported_labels), cohort.imported_labels.values(), strict=True)),
        batches=tuple(
            replace(batch, samples=np.array(each(batch.samples), object)) for batch in cohort.batches
        ),
    )
