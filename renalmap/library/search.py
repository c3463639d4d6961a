"""A search whose tables a user edits, in Python or in a spreadsheet, to choose studies and samples."""

import re
from os import PathLike
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import ValidationError

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.screening import Candidate, Screening, one_line
from renalmap.analysis.download.catalogue import canonical_name, catalogue
from renalmap.analysis.errors import Advice, UserError
from renalmap.analysis.reading.cells import first_table
from renalmap.analysis.reading.files import unpack_one
from renalmap.analysis.reading.table import as_typed
from renalmap.analysis.search.choosing import CHOICES, SAMPLE_KEY, chosen_cohort, list_samples, with_choices
from renalmap.analysis.search.services import described
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.components.screening import found_lines, studies_data
from renalmap.library.store.home import cache_folder, write_files
from renalmap.library.store.platforms import StoredPlatforms
from renalmap.library.tables import tsv_bytes

RECORD, STUDIES, SAMPLES = "search.json", "studies.tsv", "samples.tsv"

_YES, _NO = ("yes", "y", "x", "true", "1", "1.0", "✓"), ("", "no", "n", "false", "0", "0.0")


class Search:
    """What `renalmap.search` found. Choose among it, then give it to `renalmap.download`.

    `studies` has a row for each study, where `include`, `reason` and `platform` are yours to set. After
    `list_samples`, `samples` has one for each sample, which is taken if it has a `label` and no `leave_out`.
    """

    def __init__(self, found: Screening) -> None:
        self._found = found
        self.studies = studies_data(found)
        self.samples: pd.DataFrame | None = None

    def __repr__(self) -> str:
        return "\n".join(found_lines(self.screening, summaries=False))

    def include(self, *accessions: str) -> None:
        """Take these studies, whether or not the search found them. GSE6344-GPL96 picks a platform."""
        self._decide(accessions, include=True, reason="")

    def leave_out(self, *accessions: str, reason: str) -> None:
        """Give these studies a reason or, if none is named, all that are not included and have none."""
        rest = [study.accession for study in self.screening.studies if not (study.include or study.reason)]
        self._decide(accessions or tuple(rest), include=False, reason=reason)

    def _decide(self, accessions: tuple[str, ...], **decision: object) -> None:
        decisions = {
            accession: decision | ({"platform": platform} if platform else {})
            for accession, platform in map(_study_and_platform, accessions)
        }
        self.studies = studies_data(_decided(self.screening, decisions))

    @property
    def screening(self) -> Screening:
        """The search with the decisions in `studies`. A study whose row is gone is left out."""
        decisions: dict[str, dict[str, object]] = {}
        offered = {study.accession: study.platforms for study in self._found.studies}
        for row in _rows(self.studies, "studies", ["accession", "include"]):
            accession, platform = _study_and_platform(row["accession"])
            if accession in decisions:
                raise UserError(f"The table of studies has two rows for {accession}. Remove one.")
            named = row.get("platform", "").upper()
            if re.fullmatch(r"GPL[0-9]+", named) and (named,) != offered.get(accession):
                platform = platform or named
            decisions[accession] = {
                "include": _is_yes(row, "include", accession),
                "reason": row.get("reason", ""),
                "platform": platform,
            }
        return _decided(self._found, decisions)

    def list_samples(self, work: Work | None = None) -> pd.DataFrame:
        """Fetch the text of the included studies' samples, and propose classes. Earlier corrections stay."""
        self.samples = self._corrected(work or Work())
        return self.samples

    def _corrected(self, work: Work) -> pd.DataFrame:
        """A sample whose row was deleted is left out."""
        known = {study.accession for study in self._found.studies}
        added = described(
            (each.accession for each in self.screening.included if each.accession not in known), work
        )
        self._found = self._found.changed(studies=[*self._found.studies, *added])
        proposed = list_samples(self.screening, work, cache_folder("downloads"))
        if self.samples is None:
            return proposed
        choices = _choices(self.samples)
        _check_known(choices, proposed)
        samples, is_given = with_choices(proposed, choices), _is_among(proposed, choices)
        samples["leave_out"] |= ~is_given & is_given.groupby(samples["study"]).transform("any")
        return samples

    def cohort(self, name: str, work: Work) -> Cohort:
        samples = self._corrected(work)
        seen = samples if self.samples is None else samples[_is_among(samples, _choices(self.samples))]
        if unseen := sorted(set(samples["study"]) - set(seen["study"])):
            raise UserError(
                f"The table of samples has none of {listing(unseen)}.",
                Advice("List the samples again, or do not include that study."),
            )
        return chosen_cohort(
            name, self.screening, samples, work, cache=cache_folder("downloads"), known=StoredPlatforms()
        )

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the files of `renalmap search --out`."""
        check_no_search_in(Path(folder), overwrite=overwrite)
        write_files({Path(folder, RECORD): [self._found.model_dump_json(indent=1).encode()]})
        write_table(self.studies, Path(folder, STUDIES))
        write_table(self.samples, Path(folder, SAMPLES))

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """A folder that `save` or the command wrote, with the edits made to its tables since."""
        folder = Path(folder)
        if not (folder / RECORD).is_file():
            raise UserError(f"{folder} has no {RECORD}. Give the folder that a search was written to.")
        try:
            search = cls(Screening.model_validate_json((folder / RECORD).read_bytes()))
        except ValidationError:
            raise UserError(f"{folder / RECORD} is damaged. Search again, into another folder.") from None
        search.studies = _read(folder / STUDIES)
        search.samples = _read(folder / SAMPLES) if _copies(folder / SAMPLES) else None
        return search


def write_table(table: pd.DataFrame | None, path: Path) -> None:
    """The table that was there is kept beside it, since a user may have written anything into it."""
    for copy in _copies(path):
        copy.replace(copy.with_stem(f"{copy.stem}-earlier"))
    if table is not None:
        answers = table.select_dtypes(["bool", "boolean"]).apply(
            lambda cells: cells.map({True: "yes", False: "no"})
        )
        write_files({path: [tsv_bytes(table.assign(**answers))]})


def check_no_search_in(folder: Path, *, overwrite: bool) -> None:
    """Its tables may hold a day's work."""
    if (held := [*_copies(folder / STUDIES), *_copies(folder / SAMPLES)]) and not overwrite:
        raise UserError(
            f"{held[0]} exists already, and may hold your choices.",
            Advice("Choose another folder, or ask to replace it.", "--overwrite"),
        )


def _study_and_platform(typed: str) -> tuple[str, str]:
    if (name := canonical_name(typed)) in catalogue().cohorts:
        raise UserError(f"{name} is a named cohort, not a study. Give its studies' accessions.")
    accession, _, number = name.partition("-GPL")
    return accession, f"GPL{number}" if number else ""


def _decided(screening: Screening, decisions: dict[str, dict[str, object]]) -> Screening:
    """A study that the search did not find is added."""
    known = {study.accession for study in screening.studies}
    added = [Candidate(accession=accession) for accession in decisions if accession not in known]
    return screening.changed(studies=[*screening.studies, *added]).deciding(decisions)


def _rows(table: pd.DataFrame, of: str, needed: list[str]) -> list[dict[str, str]]:
    """As text, without the rows that name nothing."""
    table = table.reset_index() if table.index.name in needed else table
    cells = table.astype(object).where(table.notna(), "")
    names = [re.sub(r"\W+", "_", str(name).strip().lower()) for name in cells]
    if missing := [name for name in needed if name not in names]:
        raise UserError(f"The table of {of} has no column '{missing[0]}'. Put that heading back.")
    rows = (dict(zip(names, map(one_line, row), strict=True)) for row in cells.to_numpy())
    return [row for row in rows if row[needed[0]]]


def _is_yes(row: dict[str, str], column: str, whose: str) -> bool:
    if (word := row.get(column, "").casefold()) not in (*_YES, *_NO):
        raise UserError(f"{whose} has '{row[column]}' under {column}. Write yes or no.")
    return word in _YES


def _choices(samples: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (row["study"], row["sample"], row["label"], _is_yes(row, "leave_out", row["sample"]))
        for row in _rows(samples, "samples", ["sample", "study", "label"])
    ]
    choices = pd.DataFrame(rows, columns=[*SAMPLE_KEY, *CHOICES], dtype=object).drop_duplicates()
    if len(twice := choices["sample"][choices.duplicated(SAMPLE_KEY)]):
        raise UserError(f"The table of samples has two different rows for {listing(twice)}. Remove one.")
    return choices


def _is_among(these: pd.DataFrame, those: pd.DataFrame) -> pd.Series:
    return pd.Series(these.set_index(SAMPLE_KEY).index.isin(those.set_index(SAMPLE_KEY).index), these.index)


def _check_known(choices: pd.DataFrame, samples: pd.DataFrame) -> None:
    """A spreadsheet may have turned a name into a date. GEO's names are safe, and may be on another platform."""
    in_doubt = choices["study"].isin(samples["study"]) & ~choices["sample"].str.fullmatch(r"GSM[0-9]+")
    if len(unknown := choices[in_doubt & ~_is_among(choices, samples)]):
        raise UserError(
            f"{unknown['study'].iloc[0]} has no sample called {unknown['sample'].iloc[0]}. Put its name back."
        )


def _copies(path: Path) -> list[Path]:
    """A spreadsheet may save a table in another form, beside the first."""
    return [
        copy for suffix in (".tsv", ".txt", ".csv", ".xlsx") if (copy := path.with_suffix(suffix)).exists()
    ]


def _read(path: Path) -> pd.DataFrame:
    if len(copies := _copies(path)) > 1:
        raise UserError(
            f"{path.parent} has {listing(copy.name for copy in copies)}. Keep only the one that you edited."
        )
    header, *body = [row for row in first_table(unpack_one(*copies or [path])).rows() if any(row)] or [[]]
    rows = [[*map(as_typed, row), *[""] * len(header)][: len(header)] for row in body]
    return pd.DataFrame(rows, columns=header, dtype=object)
