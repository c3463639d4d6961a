"""From the names in a selection to samples and genes, and which of those samples chose the genes."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Mask
from renalmap.analysis.cohort.duplicates import public_ids, same_measurements, specimens
from renalmap.analysis.cohort.labels import canonical_label
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Profiles, Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.settings import Selection
from renalmap.analysis.wording import count, listing

NO_GENES = Signature(name="", genes=())
FINGERPRINT_GENES, FEWEST_GENES = 128, 5


# Which samples had a part in choosing a signature's genes. They are known by their values.


def origin(inputs: Inputs, samples: Sequence[str], genes: Iterable[str] = ()) -> Signature:
    """A signature with no genes yet, which remembers these samples, their duplicates and what chose the gene set."""
    cohort, offered = inputs.cohort, inputs.signature or NO_GENES
    specimen = specimens(cohort.samples)
    with_duplicates = specimen.isin(specimen[list(samples)]).to_numpy()
    remembered = {
        "chosen_from": tuple(sorted({*specimen.index[with_duplicates], *offered.chosen_from})),
        "chosen_in": offered.chosen_in,
        "recognised": offered.recognised,
        "fingerprints": (*offered.fingerprints, fingerprint(cohort, with_duplicates, genes)),
    }
    return NO_GENES.model_copy(update=remembered)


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
            copies = same_measurements(known.to_numpy()[rows >= 0], cohort.values[rows[rows >= 0]])
            chose.iloc[copies[:, 1]] = True
            by_name -= set(known.columns)
    specimen = specimens(sheet)
    return specimen.isin(specimen[chose | sheet.index.isin(by_name)])


def included(cohort: Cohort) -> Cohort:
    """The cohort without the samples that the user left out."""
    return cohort.take(samples=~cohort.samples.index.isin(cohort.excluded))


def match_names(
    asked: Sequence[str], known: Sequence[str], kind: str, tidy: Callable[[str], str] = str.strip
) -> list[str]:
    """The known names that were meant, whatever their case. 'a,b' is two names unless it is one."""
    by_key = {tidy(name).casefold(): name for name in known}
    matched = []
    for text in asked:
        for name in [text] if tidy(text).casefold() in by_key else text.split(","):
            found = name if name in known else by_key.get(tidy(name).casefold())
            if found is None:
                choice = f"Choose from {listing(known, 20)}." if known else "This cohort has none."
                raise UserError(f"There is no {kind} called '{name}'. {choice}")
            matched.append(found)
    return matched


def reference_study(cohort: Cohort, selection: Selection) -> str | None:
    asked = selection.reference_study
    return match_names([asked], list(cohort.studies), "study")[0] if asked else None


def chosen_samples(cohort: Cohort, selection: Selection) -> Mask:
    keep = ~cohort.samples.index.isin(cohort.excluded)
    if selection.classes:
        keep &= np.isin(
            cohort.labels, match_names(selection.classes, cohort.classes, "class", canonical_label)
        )
    if selection.studies:
        keep &= np.isin(cohort.sample_studies, match_names(selection.studies, list(cohort.studies), "study"))
    if not keep.any():
        raise UserError("No sample is in both the chosen classes and the chosen studies. Widen the filter.")
    return keep


def chosen_genes(cohort: Cohort, signature: Signature | None) -> Mask:
    if signature is None:
        return np.ones(len(cohort.genes), bool)
    keep = cohort.genes.isin(signature.genes)
    if keep.sum() < 2:
        raise UserError(
            f"{cohort.name} measures {count(keep.sum(), 'gene')} of {signature.name}, and at least 2 are "
            f"needed. Its rows have names like {listing(cohort.genes[:3])}. Choose other genes or another cohort."
        )
    return keep


def selection_caveats(
    cohort: Cohort, signature: Signature | None, samples: pd.Index | None = None
) -> tuple[str, ...]:
    """What every result on these genes has to say. `cohort` is as stored; `samples` are those used, if not all."""
    caveats = []
    if cohort.simulated:
        caveats.append("Simulated data: nothing measured here says anything about real tumours.")
    if signature is not None:
        if missing := [gene for gene in signature.genes if gene not in cohort.genes]:
            caveats.append(f"Genes of {signature.name} that {cohort.name} lacks: {listing(missing, 30)}.")
        chose = chose_genes(cohort, signature)
        if shared := (chose if samples is None else chose[samples]).sum():
            caveats.append(
                f"Circular: the labels of {shared:,} of these samples chose the genes of {signature.name}, "
                "so agreement with those labels is overstated."
            )
    return tuple(caveats)
