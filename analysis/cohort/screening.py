"""The record of a search: the studies that it found, which of them and of their samples were taken, and why."""

import datetime
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict

GEO, ARRAY_EXPRESS = SERVICES = "GEO", "ArrayExpress"
NO_REASON = "No reason given"


def one_line(text: object) -> str:
    """Without line breaks, or the control characters that a terminal would obey."""
    shown = str(text)
    if not shown.isprintable():
        shown = "".join(" " if unicodedata.category(each) in ("Cc", "Cf", "Cs") else each for each in shown)
    return " ".join(shown.split())


Line = Annotated[str, BeforeValidator(lambda text: "" if text is None else one_line(text))]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def changed(self, **fields: Any) -> Self:
        return type(self)(**dict(self) | fields)


class Candidate(_Record):
    """A study, as its service describes it. None stands for what the service did not say."""

    accession: Line
    found_in: tuple[str, ...] = ()  # no service, if the user added it
    title: Line = ""
    summary: Line = ""
    organism: Line = ""
    kind: Line = ""
    released: Line = ""
    platforms: tuple[Line, ...] = ()
    size: int | None = None
    values: bool | None = None
    counts: bool | None = None  # NCBI's own, from the reads
    cel: bool | None = None
    include: bool = False
    reason: Line = ""  # for leaving it out
    platform: Line = ""  # the one to take, of several

    @property
    def dataset(self) -> str:
        """As a download names it."""
        return f"{self.accession}-{self.platform}" if self.platform else self.accession

    @property
    def offers_platforms(self) -> bool:
        """Reads are counted alike whatever sequenced them, and only GEO keeps a study's platforms apart."""
        return len(self.platforms) > 1 and self.values is not False and self.accession.startswith("GSE")

    @property
    def link(self) -> str:
        if self.accession.startswith("GSE"):
            return f"https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc={self.accession}"
        return f"https://www.ebi.ac.uk/biostudies/arrayexpress/studies/{self.accession}"


class Screening(_Record):
    words: Line
    date: datetime.date
    studies: tuple[Candidate, ...]
    gaps: tuple[Line, ...] = ()  # where a service failed or had more: a sentence, then any details
    taken: dict[str, int] = {}  # samples of the included studies, by class
    left_out: dict[str, int] = {}

    def deciding(self, changes: Mapping[str, Mapping[str, Any]]) -> Self:
        """Change some fields of the studies that it has, by accession."""
        studies = [
            study.changed(**changes[study.accession]) if study.accession in changes else study
            for study in self.studies
        ]
        return self.changed(studies=studies)

    @property
    def included(self) -> list[Candidate]:
        return [study for study in self.studies if study.include]

    @property
    def records(self) -> dict[str, int]:
        """How many each service gave."""
        return {name: sum(name in study.found_in for study in self.studies) for name in SERVICES}

    @property
    def copies(self) -> int:
        return sum(len(study.found_in) > 1 for study in self.studies)

    @property
    def added(self) -> int:
        return sum(not study.found_in for study in self.studies)

    @property
    def reasons(self) -> dict[str, int]:
        """The commonest first. Spellings that differ only in case or a closing full stop are one reason."""
        given = [study.reason.rstrip(". ") or NO_REASON for study in self.studies if not study.include]
        spelling = {reason.casefold(): reason[0].upper() + reason[1:] for reason in reversed(given)}
        return dict(Counter(spelling[reason.casefold()] for reason in given).most_common())
