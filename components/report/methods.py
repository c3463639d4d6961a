"""The Methods of a report: what the chapters ran, said once, with each method cited where it is first named."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.wording import count, listing
from renalmap.components.report.document import Document, Finding
from renalmap.components.report.references import REFERENCES

MOST_NAMED = 12
_NAMES = re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, REFERENCES))})(?![\w'-])(\)?)")

# A study's scale, and the sentences in which an import records what a referee would ask about, as Methods say them.
_SCALES = {
    "counts": "Read counts{of} were converted to log2 counts per million, with library sizes normalised by TMM.",
    "linear": "Linear values{of} were transformed to log2(value + 1).",
    "log2": "Values{of} were used as supplied, on the log2 scale.",
    "nanostring": "NanoString counts{of} were floored at each sample's background, scaled by its controls and "
    "transformed to log2.",
    "ratio": "Log ratios{of} were used as supplied.",
}
_SUMMARISED = r"Summarised [\d,]+ (.+?) arrays? by ((?:GC-)?RMA)"
_DECISIONS = {
    r"The values are (from .+|NCBI's own .+)\.$": "The values{of} were {0}.",
    _SUMMARISED: "The {0} arrays{of} were summarised by {1}.",
    r"Housekeepers: (.+)\.$": "The housekeeping genes{of} were {0}.",
    r"Matched .+ rows to genes": "Identifiers{of} were mapped to HGNC symbols.",
    r"The genes are not human": "Genes{of} were matched to human ones by name.",
    r"For .+ with several rows, took (.+)\.$": "A gene with several rows{of} was represented by {0}.",
    r"Left out (.+? lacking .+?):": "Quality control{of} removed {0}.",
    r"Filled .+ with the gene's median": "Missing values{of} were replaced by the gene's median in its study.",
    r"Kept the .+ that all the files measure": "Only genes measured in every file were kept.",
    r"Left out .+ barely expressed": "Genes that no study expressed were removed.",
    r"Removed ([\d,]+) duplicate": "Duplicate specimens ({0}) were removed.",
    r"Clinical data for .+? are (from .+)\.$": "Clinical data were {0}.",
}


@dataclass(frozen=True)
class Methods:
    paragraphs: dict[str, str]  # by topic
    references: list[str]  # in the order cited


def write_methods(document: Document) -> Methods:
    said: set[str] = set()
    by_topic = defaultdict(list)
    for chapter in (chapter for part in document.parts for chapter in part.chapters):
        if isinstance(chapter.finding, Finding):
            for statement in chapter.finding.method.splitlines():
                if statement and statement not in said:
                    by_topic[chapter.topic].append(statement)
                    said.add(statement)
    by_topic["Software"].append(document.software)
    named: set[str] = set()
    numbers: dict[str, int] = {}

    def cite(match: re.Match[str]) -> str:
        if (name := match[1]) in named:
            return match[0]
        named.add(name)
        return f"{match[0]}\N{NO-BREAK SPACE}[{numbers.setdefault(REFERENCES[name], len(numbers) + 1)}]"

    paragraphs = {topic: _NAMES.sub(cite, " ".join(statements)) for topic, statements in by_topic.items()}
    return Methods(paragraphs, list(numbers))


def data_method(whole: Cohort, selected: Cohort, others: Sequence[Cohort]) -> str:
    kept = len(whole.samples) - len(whole.excluded)
    restricted = (
        f"The analysis was restricted to {count(len(selected.samples), 'sample')}: "
        f"{listing(selected.classes or ['those'], MOST_NAMED)} of {listing(selected.studies, MOST_NAMED)}."
    )
    return "\n".join(
        [
            " ".join([*_cohort("cohort", whole), *[restricted] * (len(selected.samples) < kept)]),
            *(" ".join(_cohort("validation cohort", other)) for other in others),
        ]
    )


def _cohort(role: str, cohort: Cohort) -> Iterator[str]:
    studies = cohort.studies
    platforms = listing({study.platform: None for study in studies.values() if study.platform})
    source = f" from {len(studies):,} studies ({listing(studies, MOST_NAMED)})" * (len(studies) > 1)
    yield (
        f"The {'simulated ' * cohort.simulated}{role}, {cohort.name}, comprised {count(len(cohort.samples), 'sample')}"
        f"{source}{f' on {platforms}' * bool(platforms)} and, after preprocessing, {count(len(cohort.genes), 'gene')}."
    )
    if not cohort.simulated:
        yield from _preprocessing(cohort)
    labels = cohort.samples["label"]
    if changed := [
        name for name, label in labels.items() if cohort.imported_labels.get(str(name), label) != label
    ]:
        yield f"The class of {count(len(changed), 'sample')} was set after import ({listing(changed, MOST_NAMED)})."
    if excluded := cohort.excluded:
        yield f"Every analysis left out {count(len(excluded), 'sample')} ({listing(excluded, MOST_NAMED)})."
    if duplicates := (cohort.samples["duplicate_of"] != "").sum():
        yield f"Expression identified {count(duplicates, 'sample')} as duplicating another's specimen."


def _preprocessing(cohort: Cohort) -> Iterator[str]:
    """Each step once, naming its studies unless it was done to all."""
    studies_of: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for name, study in cohort.studies.items():
        if not any(re.match(_SUMMARISED, decision) for decision in study.decisions):
            studies_of[_SCALES[study.scale],][name] = None
    for pattern, sentence in _DECISIONS.items():
        for name, study in cohort.studies.items():
            for decision in (*study.decisions, *cohort.notes):
                if match := re.match(pattern, decision):
                    studies_of[sentence, *match.groups()][name] = None
    for (sentence, *facts), names in studies_of.items():
        yield sentence.format(
            *facts, of=f" in {listing(names, MOST_NAMED)}" * (len(names) < len(cohort.studies))
        )
