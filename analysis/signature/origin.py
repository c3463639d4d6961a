"""Which samples had a part in choosing a signature's genes. They are known by their values."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Mask
from renalmap.analysis.cohort.folds import specimens
from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.overlap import find_copies, public_ids
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.signature.model import Profiles, Signature
from renalmap.analysis.signature.rule import Rule

NO_GENES = Signature(name="", genes=())
FINGERPRINT_GENES, FEWEST_GENES = 128, 5


def origin(inputs: Inputs, samples: Sequence[str], genes: Iterable[str] = ()) -> Signature:
    """A signature with no genes yet, which remembers these samples, their twins and what chose the gene set."""
    cohort, offered = inputs.cohort, inputs.signature or NO_GENES
    specimen = specimens(cohort.samples)
    with_twins = specimen.isin(specimen[list(samples)]).to_numpy()
    remembered = {
        "chosen_from": tuple(sorted({*specimen.index[with_twins], *offered.chosen_from})),
        "chosen_in": offered.chosen_in,
        "recognised": offered.recognised,
        "fingerprints": (*offered.fingerprints, fingerprint(cohort, with_twins, genes)),
    }
    return NO_GENES.model_copy(update=remembered)


@lru_cache(maxsize=1)
def _traced(cohort: Cohort, stored: str) -> Signature:
    signature = Signature.model_validate_json(stored)
    chose = cohort.samples.index.isin(signature.chosen_from)
    if not chose.any():
        return signature
    found: dict[str, object] = {"fingerprints": (fingerprint(cohort, chose, signature.genes),)}
    sides = pd.Series(signature.higher_in, dtype=object)
    members = {group: np.flatnonzero(chose & (cohort.labels == group)) for group in in_class_order(sides)}
    if len(members) == 2 and all(map(len, members.values())) and sides.index.isin(cohort.genes).all():
        weights = sides.map(dict(zip(members, (1.0, -1.0), strict=True)))
        ratios = any(cohort.studies[study].scale == "ratio" for study in cohort.sample_studies[chose])
        found["rule"] = Rule.fit(cohort.values, cohort.genes, members, weights, ratios=ratios).lock()
    return signature.model_copy(update=found)


def traced_to(cohort: Cohort, signature: Signature) -> Signature:
    """A signature that only names its samples, with their fingerprints and a rule in which genes weigh alike."""
    return _traced(cohort, signature.model_dump_json())  # a page asks at every poll


def fingerprint(cohort: Cohort, samples: Mask, genes: Iterable[str]) -> Profiles:
    """Well-expressed genes, which another import keeps as they are, and `genes`, which a panel would keep."""
    rows = np.arange(0, len(cohort.genes), max(1, len(cohort.genes) // (2 * FINGERPRINT_GENES)))
    levels = cohort.values[np.ix_(rows, samples)].mean(axis=1)
    own = cohort.genes.get_indexer(pd.Index(list(genes)))
    rows = np.union1d(rows[np.argsort(-levels, kind="stable")[:FINGERPRINT_GENES]], own[own >= 0])
    values = cohort.values[np.ix_(rows, samples)]
    return Profiles.pack(pd.DataFrame(values, cohort.genes[rows], cohort.samples.index[samples]))


def without_values(signature: Signature, cohorts: Sequence[Cohort]) -> Signature:
    """For a record that is handed on: it knows these cohorts' samples as before, and holds no sample's values."""
    found = {cohort.name: tuple(cohort.samples.index[chose_genes(cohort, signature)]) for cohort in cohorts}
    return signature.model_copy(update={"fingerprints": (), "recognised": found})


def chose_genes(cohort: Cohort, signature: Signature | None) -> pd.Series:
    """By sample, whether its label had a part in choosing the genes. `cohort` is as stored: not corrected.

    A private name such as S1 decides only where there are no values to compare. A study counts as a series
    if its name holds the accession, as in GSE19982_series_matrix.
    """
    sheet = cohort.samples
    if signature is None:
        return pd.Series(False, sheet.index)
    series = sheet["study"].str.upper().str.extract(r"(GSE\d+)", expand=False)
    public = public_ids(pd.Series(signature.chosen_from, dtype=str)).dropna()
    chose = series.isin(signature.chosen_in) | public_ids(sheet.index.to_series()).isin(public)
    by_name = set(signature.recognised.get(cohort.name, signature.chosen_from))
    for known in map(Profiles.unpack, signature.fingerprints):
        rows = cohort.genes.get_indexer(known.index)
        if np.sum(rows >= 0) >= FEWEST_GENES:
            copies = find_copies(known.to_numpy()[rows >= 0], cohort.values[rows[rows >= 0]])
            chose.iloc[copies[:, 1]] = True
            by_name -= set(known.columns)
    specimen = specimens(sheet)
    return specimen.isin(specimen[chose | sheet.index.isin(by_name)])
