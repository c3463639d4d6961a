"""Read new samples with the importer's stages, leaving out every one that looks across samples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from renalmap.analysis.case.samples import Rows, Sample, samples_of
from renalmap.analysis.genes.matching import Match, Platform, each_sample_by_gene, match_genes
from renalmap.analysis.genes.species import sign_of_another_species
from renalmap.analysis.reading.files import File
from renalmap.analysis.reading.formats import read_sources
from renalmap.analysis.reading.platforms import read_platform
from renalmap.analysis.reading.table import RawTable


@dataclass(frozen=True, eq=False)
class Reading:
    samples: list[Sample]
    platform: str = ""  # what a file of unmatched probes says that it was measured on


def read_samples(files: Iterable[File | pd.DataFrame], platform_files: Iterable[File] = ()) -> Reading:
    platforms = [read_platform(file) for file in platform_files]
    found: list[tuple[Sample, str]] = []
    naming, named = None, ""
    for table in read_sources(files, "values"):
        # Matching takes longer than classifying, and a folder of single samples repeats the same ids.
        if naming != (naming := _naming(table)):
            match, kind = _identify(table, platforms)
        samples = samples_of(each_sample_by_gene(table, match), kind)
        found += [(sample, table.file) for sample in samples]
        named = table.platform if kind == "probes" else named
    return Reading(_told_apart(found), named)


def _told_apart(found: list[tuple[Sample, str]]) -> list[Sample]:
    """Two patients' files may both call their column Sample 1, so such a name gains its file's."""
    uses = Counter(sample.name for sample, _ in found)
    return [
        replace(sample, name=f"{sample.name} ({file})") if uses[sample.name] > 1 else sample
        for sample, file in found
    ]


def _identify(table: RawTable, platforms: Sequence[Platform]) -> tuple[Match, Rows]:
    match = match_genes(table, platforms)
    if sign_of_another_species(table, match.genes if match.recognised else match.genes[:0]):
        return match, "mouse"
    return match, "genes" if match.recognised else "probes"


def _naming(table: RawTable) -> list[object]:
    other_ids = {heading: ids.tolist() for heading, ids in table.other_ids.items()}
    return [table.platform, table.id_heading, table.ids.tolist(), other_ids]
