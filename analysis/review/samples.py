"""All that a cohort can say about one of its samples, or about what several share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Mask
from renalmap.analysis.case.built_in import built_in_reference
from renalmap.analysis.case.classify import Case, classify_samples
from renalmap.analysis.case.evidence import STAINS
from renalmap.analysis.case.samples import samples_of
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.review.departures import FEWEST_PEERS, AgainstNormal, against_normal, departing_genes
from renalmap.analysis.review.likeness import NEIGHBOURS, Likeness, likeness
from renalmap.analysis.review.settings import ReviewSettings
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work

NORMAL = "normal"
MOST_CASES = 30  # more are a group, and are not classified one by one
MOST_DRAWN = 12  # genes in each direction
CASE_COLUMNS = ["call", "tumour_share", "arms_lost", "arms_gained"]
NEPHRON = {
    "NPHS2": "glomerulus",
    "ALDOB": "proximal",
    "UMOD": "loop",
    "AQP2": "duct",
    "FOXI1": "intercalated",
}


@dataclass(frozen=True, eq=False)
class Review:
    sheet: pd.DataFrame  # of the chosen samples
    evidence: pd.DataFrame  # by chosen sample: its neighbours' class, and the columns of `case_table`
    neighbours: pd.DataFrame  # sample, label, study, correlation: the others nearest to the chosen
    own_class: str  # "" if they are set against all other samples
    peers: pd.Index  # whom they are set against
    genes: pd.DataFrame | None  # None with too few peers
    normal: AgainstNormal | None  # None with too few normal kidneys
    levels: pd.DataFrame  # the genes worth drawing × all samples, with the studies aligned
    cases: Sequence[Case]


def samples_called(cohort: Cohort, asked: Sequence[str]) -> pd.Index:
    """A whole name in any case, or else every name that holds the text. 'a,b' is two unless it is one."""
    names = cohort.samples.index
    folded = names.str.casefold()

    def matches(text: str) -> pd.Index:
        if text in names:
            return pd.Index([text])
        key = text.strip().casefold()
        return names[folded == key if key in folded else folded.str.contains(key, regex=False)]

    texts = [text for text in asked if text.strip()]
    words = [
        word for text in texts for word in ([text] if len(matches(text)) else text.split(",")) if word.strip()
    ]
    if not words:
        raise UserError(f"Name a sample of {cohort.name}, such as {names[0]}.")
    found = {word: matches(word) for word in words}
    if unknown := [f"'{word}'" for word, own in found.items() if own.empty]:
        raise UserError(
            f"No sample of {cohort.name} is called {listing(unknown)}. Its names are like {names[0]}."
        )
    return names[names.isin([name for own in found.values() for name in own])]


def as_new_samples(cohort: Cohort, names: pd.Index, work: Work) -> list[Case]:
    """Each on its own and uncorrected, against the built-in reference. Log ratios say nothing of amounts."""
    amounts = [name for name in names if cohort.studies[str(cohort.samples["study"][name])].scale != "ratio"]
    table = pd.DataFrame(cohort.values_of(cohort.genes, pd.Index(amounts)), cohort.genes, amounts)
    return classify_samples(built_in_reference("built-in"), samples_of(table), work) if amounts else []


def case_table(cases: Sequence[Case]) -> pd.DataFrame:
    """By sample: the call, the tumour's share, and the arms lost and gained. Missing where it cannot be told."""

    def row(case: Case) -> list[object]:
        call, karyotype = case.verdict.call, case.evidence and case.evidence.karyotype
        arms = [", ".join(karyotype.named(change)) or "none" if karyotype else None for change in (-1, 1)]
        # That no tumour was found means none only in what is also called normal.
        told = case.tumour and (case.tumour.found or call == NORMAL)
        share = round(case.tumour.share, 2) if case.tumour and told else np.nan
        return [
            None if not case.verdict.is_call else "chRCC or RO" if case.verdict.either else call,
            share,
            *arms,
        ]

    table = pd.DataFrame(map(row, cases), pd.Index([case.name for case in cases], dtype=str), CASE_COLUMNS)
    return table.astype({"tumour_share": float})


def run_review(inputs: Inputs, settings: ReviewSettings, work: Work) -> Review:
    stored = inputs.cohort
    names = samples_called(stored, settings.names)
    if names.isin(stored.excluded).any():
        stored = replace(stored, excluded=tuple(name for name in stored.excluded if name not in names))
    alike = likeness(stored, work)
    cohort = alike.cohort
    chosen = cohort.samples.index.isin(names)
    others = alike.others(chosen)

    own_class, peers = _peers(cohort, chosen, others)
    genes = departing_genes(cohort, chosen, peers) if peers.sum() >= FEWEST_PEERS else None
    normals = others & (cohort.labels == NORMAL)
    normal = against_normal(cohort, chosen, normals) if normals.sum() >= FEWEST_PEERS else None
    cases = as_new_samples(stored, names, work) if len(names) <= MOST_CASES else []
    evidence = _nearest_classes(alike, chosen).join(case_table(cases))
    if normal:
        # New sample reads a tumour that lacks its class's markers as one diluted with normal kidney.
        refuted = normal.not_normal & (evidence["tumour_share"] < 0.5)
        evidence.loc[refuted, "tumour_share"] = np.nan
        evidence["normal_genes_lacking"] = normal.lacking

    departing = [] if genes is None else genes.groupby("direction").head(MOST_DRAWN)["gene"]
    drawn = cohort.take(genes=cohort.genes.isin([*departing, *STAINS, *NEPHRON]))
    return Review(
        sheet=cohort.samples[chosen],
        evidence=evidence,
        neighbours=_nearest_others(alike, chosen, others),
        own_class=own_class,
        peers=cohort.samples.index[peers],
        genes=genes,
        normal=normal,
        levels=drawn.expression,
        cases=cases,
    )


def _peers(cohort: Cohort, chosen: Mask, others: Mask) -> tuple[str, Mask]:
    """The rest of their class, unless they are of several or are most of it."""
    label, *more = set(cohort.labels[chosen])
    peers = others & (cohort.labels == label)
    return (
        (label, peers)
        if label and not more and peers.sum() >= max(FEWEST_PEERS, chosen.sum())
        else ("", others)
    )


def _nearest_classes(alike: Likeness, chosen: Mask) -> pd.DataFrame:
    rows = []
    for labels in alike.cohort.labels[alike.neighbours(np.flatnonzero(chosen))].tolist():
        commonest = max(filter(None, labels), key=labels.count, default=None)
        rows.append((commonest, labels.count(commonest)))
    return pd.DataFrame(rows, alike.cohort.samples.index[chosen], ["resembles", "neighbours"])


def _nearest_others(alike: Likeness, chosen: Mask, others: Mask) -> pd.DataFrame:
    correlations = alike.profiles[:, chosen].mean(axis=1) @ alike.profiles
    table = alike.cohort.samples[["label", "study"]].assign(correlation=correlations)
    return table[others].nlargest(NEIGHBOURS, "correlation").reset_index()
