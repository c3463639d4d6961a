"""From a cohort's name or a GEO accession to a cohort, through the stages that every import takes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.download import geo
from renalmap.analysis.download.catalogue import (
    Dataset,
    Inclusion,
    NamedCohort,
    SampleText,
    canonical_name,
    dataset_of,
    named_cohort,
)
from renalmap.analysis.download.fetching import Remote, Unavailable, fetch, is_fetched
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.identifiers import id_kind
from renalmap.analysis.importing.cohort import prepare_tables
from renalmap.analysis.importing.merging import PreparedTable, merge
from renalmap.analysis.reading.choices import EVERY_FILE, Choices
from renalmap.analysis.reading.formats import read_tables
from renalmap.analysis.reading.matching import NotHuman, Platform
from renalmap.analysis.reading.platforms import read_platform
from renalmap.analysis.reading.sheets import label_column, labelled_by
from renalmap.analysis.reading.table import RawTable, join_single_samples
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work


@dataclass(frozen=True)
class Downloader:
    work: Work
    cache: Path
    _platforms: dict[str, list[Platform]] = field(default_factory=dict)

    def table(self, named: NamedCohort, inclusion: Inclusion) -> RawTable | None:
        """None if the named cohort takes no sample."""
        dataset = dataset_of(inclusion)
        paths = self._fetch(named, inclusion, dataset)
        if not paths:
            return None
        self.work.report(f"Reading {inclusion.accession}")
        choices = {EVERY_FILE: Choices(scale=dataset.scale)}
        # A sample's own file may name another series that it is also in.
        tables = (replace(table, measure=inclusion.accession) for table in read_tables(paths, choices))
        table = join_single_samples(tables, inclusion.accession)[0]
        if "-GPL" in inclusion.dataset and table.platform != dataset.platform:
            raise UserError(
                f"{inclusion.accession} is on {table.platform} alone. Ask for it with no platform."
            )
        texts = [{"sample": name, **about} for name, about in table.samples.to_dict("index").items()]
        taken = np.array([_is_taken(named, inclusion, text) for text in texts])
        if not taken.any():
            return None
        table = _labelled(replace(table, name=named.one_study or inclusion.accession), dataset, texts)
        if not taken.all():
            table = table.noting(
                f"Took {taken.sum():,} of the {len(taken):,} samples of {inclusion.accession}."
            )
        return table.take_samples(taken)

    def platforms(self, table: RawTable) -> tuple[list[Platform], list[str]]:
        """What maps the table's probes to genes, and a remark if GEO has nothing that does."""
        if not table.platform or id_kind(table.ids, table.id_heading) != "other":
            return [], []
        try:
            if table.platform not in self._platforms:
                paths = geo.fetch_platform(table.platform, self.work, self.cache)
                self.work.report(f"Reading {table.platform}")
                self._platforms[table.platform] = [read_platform(path) for path in paths]
        except Unavailable:
            raise
        except UserError as error:
            return [], [f"GEO's table for {table.platform} could not be used. {error}"]
        return self._platforms[table.platform], []

    def foreseen(self, named: NamedCohort, inclusion: Inclusion) -> list[Remote]:
        """The files that a dataset needs, as far as can be known with no network."""
        dataset = dataset_of(inclusion)
        platform = geo.platform_files(dataset.platform) if geo.jetset_scores(dataset.platform) else []
        if dataset.url:
            return [Remote(dataset.url, dataset.file)]
        if dataset.layout != "file per sample":
            several = dataset.layout == "matrix per platform"
            return [geo.series_matrix(inclusion.accession, dataset.platform if several else ""), *platform]
        samples = geo.series_samples(inclusion.accession)
        if not is_fetched(samples, self.cache):
            return [samples, *platform]
        return [*geo.sample_files(self.cache / samples.file, partial(_is_taken, named, inclusion)), *platform]

    def _fetch(self, named: NamedCohort, inclusion: Inclusion, dataset: Dataset) -> list[Path]:
        if dataset.url:
            return [fetch(Remote(dataset.url, dataset.file), self.cache, self.work)]
        if dataset.layout == "file per sample":
            return geo.fetch_samples(
                inclusion.accession, partial(_is_taken, named, inclusion), self.work, self.cache
            )
        several = dataset.layout == "matrix per platform"
        return [
            geo.fetch_series(inclusion.accession, dataset.platform, self.work, self.cache, several=several)
        ]


def _is_taken(named: NamedCohort, inclusion: Inclusion, text: SampleText) -> bool:
    """Where each sample is a download of its own, only those that the rules know are worth it."""
    dataset = dataset_of(inclusion)
    label = dataset.label_of(text)
    return named.takes(inclusion, label, text) and (label != "" or dataset.layout != "file per sample")


def _labelled(table: RawTable, dataset: Dataset, texts: list[dict[str, str]]) -> RawTable:
    if not dataset.labels:
        column = label_column(table.samples, None)
        how = (
            f"Labels are from GEO's '{column}'."
            if column
            else "No field is named like a label. Choose one on the Data page."
        )
        return labelled_by(table, column).noting(how)
    columns = {"histology": [dataset.label_of(text) for text in texts]}
    if dataset.patient:
        columns["patient"] = [dataset.patient_of(text) for text in texts]
    table = replace(table, samples=table.samples.assign(**columns))
    field = "name" if dataset.field == "sample" else dataset.field
    return labelled_by(table, "histology").noting(
        f"Labels are from each sample's {field}, by RenalMap's rules."
    )


def download_cohort(
    name: str, work: Work, *, cache: Path, merge_with: Sequence[str] = (), store_as: str = ""
) -> Cohort:
    """A named cohort or a series, with any others in `merge_with`. Files are kept in `cache`; nothing is stored."""
    name = canonical_name(name)
    wanted = [named_cohort(each) for each in (name, *map(canonical_name, merge_with))]
    steps = [(named, inclusion) for named in wanted for inclusion in named.includes]
    if repeated := [
        dataset
        for dataset, times in Counter(inclusion.accession for _, inclusion in steps).items()
        if times > 1
    ]:
        raise UserError(f"{listing(repeated)} would be in the cohort twice. Download these one at a time.")

    downloader = Downloader(work, cache)
    studies: list[PreparedTable] = []
    notes: list[str] = []
    for number, (named, inclusion) in enumerate(steps):
        try:
            prepared, remarks = _prepare(named, inclusion, downloader)
        except Unavailable as error:
            later = [remote for step in steps[number:] for remote in downloader.foreseen(*step)]
            raise Unavailable(error.cause, [*error.missing, *later], cache) from None
        studies += prepared
        notes += remarks
    if not studies:
        raise UserError(
            f"No sample is left for {name}. {' '.join(notes)} Import the files with a sample sheet."
        )
    work.report("Merging the studies")
    cohort = merge(store_as or name, studies, [*notes, *(note for named in wanted for note in named.notes)])
    if merge_with:
        return cohort
    return _without_duplicates(cohort) if wanted[0].for_reference else _with_counts_checked(cohort, wanted[0])


def _prepare(
    named: NamedCohort, inclusion: Inclusion, downloader: Downloader
) -> tuple[list[PreparedTable], list[str]]:
    table = downloader.table(named, inclusion)
    if table is None:
        return [], [f"No sample of {inclusion.accession} fits the label rules: its text may have changed."]
    platforms, notes = downloader.platforms(table)
    try:
        prepared = list(prepare_tables(table, platforms))
    except NotHuman as error:
        raise UserError(
            f"{error.cause} To use it anyway, import that file and its platform from {downloader.cache}, and "
            "choose the species."
        ) from None
    if named.for_reference and any(study.scale == "ratio" for study in prepared):
        return [], [
            f"Left out {inclusion.accession}: it holds log ratios, which one new sample cannot be compared with."
        ]
    return prepared, notes


def _with_counts_checked(cohort: Cohort, named: NamedCohort) -> Cohort:
    if not named.expected:
        return cohort
    found = Counter(cohort.labels)
    differing = [
        f"{found[label]} {label} where {size} are expected"
        for label, size in named.expected.items()
        if found[label] != size
    ]
    note = (
        f"The counts differ from those expected: {listing(differing)}. No sample was added or dropped to fit."
        if differing
        else f"The counts are as expected: {listing(f'{size} {label}' for label, size in named.expected.items())}."
    )
    return replace(cohort, notes=(note, *cohort.notes))


def _without_duplicates(cohort: Cohort) -> Cohort:
    duplicates = (cohort.samples["duplicate_of"] != "").to_numpy()
    if not duplicates.any():
        return cohort
    names = cohort.sample_names[duplicates]
    note = f"Removed {count(len(names), 'duplicate')}: {listing(names, 50)}."
    return replace(cohort.take(samples=~duplicates), notes=(*cohort.notes, note))
