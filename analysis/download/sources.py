"""The labelled table that one part of a recipe gives, and the platform that names its genes."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from analysis.cohort.annotating import label_column, with_labels
from analysis.download import addresses, geo
from analysis.download.fetching import Remote, Unavailable, fetch, is_fetched
from analysis.download.recipes import Part, Recipe, SampleText, Source, source_for
from analysis.errors import UserError
from analysis.genes.identifiers import id_kind
from analysis.genes.platforms import Platform
from analysis.reading.choices import EVERY_FILE, Choices
from analysis.reading.files import read_tables
from analysis.reading.joining import join_single_samples
from analysis.reading.platforms import read_platform
from analysis.reading.table import RawTable
from analysis.work import Work


@dataclass(frozen=True)
class Sources:
    work: Work
    cache: Path
    _platforms: dict[str, list[Platform]] = field(default_factory=dict)

    def table(self, recipe: Recipe, part: Part) -> RawTable | None:
        """None if the recipe takes no sample."""
        source = source_for(part)
        paths = self._fetch(recipe, part, source)
        if not paths:
            return None
        self.work.report(f"Reading {part.accession}")
        choices = {EVERY_FILE: Choices(scale=source.scale)}
        # A sample's own file may name another series that it is also in.
        tables = (replace(table, measure=part.accession) for table in read_tables(paths, choices))
        table = join_single_samples(tables, part.accession)[0]
        if "-GPL" in part.source and table.platform != source.platform:
            raise UserError(f"{part.accession} is on {table.platform} alone. Ask for it with no platform.")
        texts = [{"sample": name, **about} for name, about in table.samples.to_dict("index").items()]
        taken = np.array([_is_taken(recipe, part, text) for text in texts])
        if not taken.any():
            return None
        table = _labelled(replace(table, name=recipe.one_study or part.accession), source, texts)
        if not taken.all():
            table = table.noting(f"Took {taken.sum():,} of the {len(taken):,} samples of {part.accession}.")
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

    def foreseen(self, recipe: Recipe, part: Part) -> list[Remote]:
        """The files that a part needs, as far as can be known with no network."""
        source = source_for(part)
        platform = geo.platform_files(source.platform) if addresses.jetset_scores(source.platform) else []
        if source.url:
            return [Remote(source.url, source.file)]
        if source.layout != "file per sample":
            several = source.layout == "matrix per platform"
            return [addresses.series_matrix(part.accession, source.platform if several else ""), *platform]
        samples = addresses.series_samples(part.accession)
        if not is_fetched(samples, self.cache):
            return [samples, *platform]
        return [*geo.sample_files(self.cache / samples.file, partial(_is_taken, recipe, part)), *platform]

    def _fetch(self, recipe: Recipe, part: Part, source: Source) -> list[Path]:
        if source.url:
            return [fetch(Remote(source.url, source.file), self.cache, self.work)]
        if source.layout == "file per sample":
            return geo.fetch_samples(part.accession, partial(_is_taken, recipe, part), self.work, self.cache)
        several = source.layout == "matrix per platform"
        return [geo.fetch_series(part.accession, source.platform, self.work, self.cache, several=several)]


def _is_taken(recipe: Recipe, part: Part, text: SampleText) -> bool:
    """Where each sample is a download of its own, only those that the rules know are worth it."""
    source = source_for(part)
    label = source.label_of(text)
    return recipe.takes(part, label, text) and (label != "" or source.layout != "file per sample")


def _labelled(table: RawTable, source: Source, texts: list[dict[str, str]]) -> RawTable:
    if not source.labels:
        column = label_column(table.samples, None)
        how = (
            f"Labels are from GEO's '{column}'."
            if column
            else "No field is named like a label. Choose one on the Data page."
        )
        return with_labels(table, column).noting(how)
    columns = {"histology": [source.label_of(text) for text in texts]}
    if source.patient:
        columns["patient"] = [source.patient_of(text) for text in texts]
    table = replace(table, samples=table.samples.assign(**columns))
    field = "name" if source.field == "sample" else source.field
    return with_labels(table, "histology").noting(
        f"Labels are from each sample's {field}, by RenalMap's rules."
    )
