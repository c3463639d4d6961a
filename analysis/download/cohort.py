"""From a cohort's name or a GEO accession to a cohort, through the stages that every import takes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from analysis.cohort import merging
from analysis.cohort.model import Cohort
from analysis.download.fetching import Unavailable
from analysis.download.recipes import Part, Recipe, canonical_name, recipe_for
from analysis.download.sources import Sources
from analysis.errors import UserError
from analysis.genes.species import NotHuman
from analysis.wording import count, listing
from analysis.work import Work


def download_cohort(
    name: str, work: Work, *, cache: Path, merge_with: Sequence[str] = (), store_as: str = ""
) -> Cohort:
    """A named cohort or a series, with any others in `merge_with`. Files are kept in `cache`; nothing is stored."""
    name = canonical_name(name)
    recipes = [recipe_for(each) for each in (name, *map(canonical_name, merge_with))]
    steps = [(recipe, part) for recipe in recipes for part in recipe.parts]
    if repeated := [
        source for source, times in Counter(part.accession for _, part in steps).items() if times > 1
    ]:
        raise UserError(f"{listing(repeated)} would be in the cohort twice. Download these one at a time.")

    sources = Sources(work, cache)
    studies: list[merging.Part] = []
    notes: list[str] = []
    for number, (recipe, part) in enumerate(steps):
        try:
            prepared, remarks = _prepare(recipe, part, sources)
        except Unavailable as error:
            later = [remote for step in steps[number:] for remote in sources.foreseen(*step)]
            raise Unavailable(error.cause, [*error.missing, *later], cache) from None
        studies += prepared
        notes += remarks
    if not studies:
        raise UserError(
            f"No sample is left for {name}. {' '.join(notes)} Import the files with a sample sheet."
        )
    work.report("Merging the studies")
    cohort = merging.merge(
        store_as or name, studies, [*notes, *(note for recipe in recipes for note in recipe.notes)]
    )
    if merge_with:
        return cohort
    return _without_twins(cohort) if recipes[0].for_reference else _with_counts_checked(cohort, recipes[0])


def _prepare(recipe: Recipe, part: Part, sources: Sources) -> tuple[list[merging.Part], list[str]]:
    table = sources.table(recipe, part)
    if table is None:
        return [], [f"No sample of {part.accession} fits the label rules: its text may have changed."]
    platforms, notes = sources.platforms(table)
    try:
        prepared = list(merging.prepare_parts(table, platforms))
    except NotHuman as error:
        raise UserError(
            f"{error.cause} To use it anyway, import that file and its platform from {sources.cache}, and "
            "choose the species."
        ) from None
    if recipe.for_reference and any(study.scale == "ratio" for study in prepared):
        return [], [
            f"Left out {part.accession}: it holds log ratios, which one new sample cannot be compared with."
        ]
    return prepared, notes


def _with_counts_checked(cohort: Cohort, recipe: Recipe) -> Cohort:
    if not recipe.expected:
        return cohort
    found = Counter(cohort.labels)
    differing = [
        f"{found[label]} {label} where {size} are expected"
        for label, size in recipe.expected.items()
        if found[label] != size
    ]
    note = (
        f"The counts differ from the recipe's: {listing(differing)}. No sample was added or dropped to fit."
        if differing
        else f"The counts are as expected: {listing(f'{size} {label}' for label, size in recipe.expected.items())}."
    )
    return replace(cohort, notes=(note, *cohort.notes))


def _without_twins(cohort: Cohort) -> Cohort:
    copies = (cohort.samples["duplicate_of"] != "").to_numpy()
    if not copies.any():
        return cohort
    note = f"Removed {count(copies.sum(), 'sample')} deposited twice: {listing(cohort.sample_names[copies], 50)}."
    return replace(cohort.take(samples=~copies), notes=(*cohort.notes, note))
