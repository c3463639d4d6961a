"""From a marker table to a signature, with the accuracy that choosing genes this way can expect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.clustering import taking_turns
from renalmap.analysis.markers.contrast import Contrast
from renalmap.analysis.markers.design import NEITHER
from renalmap.analysis.markers.table import marker_table, measured_gene, remembered_contrast
from renalmap.analysis.selection.subset import origin
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.signature.funnel import (
    Threshold,
    by_rank,
    fit_rule,
    funnel_steps,
    score_held_out,
    why_empty,
)
from renalmap.analysis.signature.rule import Accuracy, calls_of, judged
from renalmap.analysis.signature.settings import SignatureSettings
from renalmap.analysis.statistics.confounding import right_by_study
from renalmap.analysis.statistics.intervals import wilson_interval
from renalmap.analysis.validation.scoring import within_studies
from renalmap.analysis.wording import count, listing
from renalmap.analysis.work import Work

SIZES_SHOWN = 60
MOST_UNCALLED = 0.5


@dataclass(frozen=True)
class SignatureResult:
    signature: Signature  # its genes alone; `locked_signature` adds their rule and origin
    table: pd.DataFrame  # its rows of the marker table, best first, with `pinned` and `in_cogs`
    funnel: pd.DataFrame  # step, setting, genes
    why_empty: str  # "" unless no gene passed
    held_out: Accuracy
    curve: pd.DataFrame  # by size: correct, n, accuracy, low, high, balanced_accuracy; NaN if unmeasured
    fold_count: int
    circular: bool  # the groups or the candidate genes came from these samples, so no fold is truly held out
    cogs: pd.DataFrame  # for each published gene, what became of it here
    groups: tuple[str, str]
    sizes: tuple[int, int]
    settings: SignatureSettings
    caveats: tuple[str, ...]

    @property
    def chance(self) -> float:
        """The accuracy of calling each study's larger group, on the samples that count."""
        counted = self.held_out.counted
        return (
            right_by_study(counted["label"].to_numpy(), counted["study"].to_numpy())
            if len(counted)
            else np.nan
        )

    @property
    def tests_cogs(self) -> bool:
        return bool(self.cogs["auc"].notna().any())


def run_signature(inputs: Inputs, settings: SignatureSettings, work: Work) -> SignatureResult:
    contrast = remembered_contrast(inputs, settings.contrast, work)
    markers = marker_table(inputs, contrast, work)
    pin, drop = (_find_genes(names, inputs.cohort.genes) for names in (settings.pin, settings.drop))
    if both := [gene for gene in pin if gene in drop]:
        raise UserError(f"A gene cannot be both pinned and dropped. Choose one for {listing(both)}.")
    settings = settings.changed(**contrast.settings.flat(), pin=pin, drop=drop)

    steps = funnel_steps(markers, settings)
    table = _choose(markers, steps[-1], settings)
    scores, gene_counts = score_held_out(inputs, contrast, settings, max(SIZES_SHOWN, settings.size), work)
    held_out = _held_out(scores[settings.size], len(table), why_empty(steps), inputs, contrast)
    return SignatureResult(
        signature=_as_signature(table, inputs, contrast),
        table=table,
        funnel=_counts(steps, len(table)),
        why_empty=why_empty(steps),
        held_out=held_out,
        curve=_accuracy_by_size(scores.iloc[:, : max(1, gene_counts.max())], held_out),
        fold_count=len(gene_counts),
        circular=contrast.circular,
        cogs=_fate_of_cogs(markers, steps, table.index),
        groups=contrast.design.groups,
        sizes=contrast.design.sizes(),
        settings=settings,
        caveats=contrast.caveats + _caveats(table, steps, settings),
    )


def locked_signature(inputs: Inputs, result: SignatureResult, work: Work) -> Signature:
    """The chosen genes with the rule that the folds tested, fitted to all samples, and a memory of those."""
    contrast, table = remembered_contrast(inputs, result.settings.contrast, work), result.table
    weights = table["direction"].map({"up": 1, "down": -1, "none": 0}) * table["t"].abs()
    chosen = result.signature.model_dump(include={"name", "genes", "higher_in", "source"})
    rule = fit_rule(inputs.cohort, contrast.design, weights).lock()
    return origin(inputs, contrast.compared, table.index).model_copy(update=chosen | {"rule": rule})


def keepable_signature(inputs: Inputs, result: SignatureResult, work: Work) -> Signature:
    if len(result.table) < 2:
        raise UserError(
            f"A gene set needs 2 genes and the signature has {len(result.table) or 'none'}. "
            + (result.why_empty or "Raise its size, lower a threshold or pin genes.")
        )
    return locked_signature(inputs, result, work)


def _find_genes(names: Sequence[str], genes: pd.Index) -> tuple[str, ...]:
    """'a,b' is two names unless it is one."""
    parts = [
        part for text in names for part in ([text] if text in genes else text.split(",")) if part.strip()
    ]
    found = [measured_gene(part, genes) for part in parts]
    if "" in found:
        raise UserError(
            f"'{parts[found.index('')]}' is not among the genes measured. Check its name, or take it off the "
            "pinned and dropped genes."
        )
    return tuple(dict.fromkeys(found))


def _choose(markers: pd.DataFrame, last: Threshold, settings: SignatureSettings) -> pd.DataFrame:
    """Pinned genes take their places first, whether or not they pass."""
    passed = markers.loc[last.passed, ["t", "auc", "margin", "direction"]]
    passed = passed.iloc[by_rank(passed)].drop([*settings.pin, *settings.drop], errors="ignore")
    ranked = passed.index[taking_turns((passed["direction"] == "up").to_numpy())]
    pinned = [gene for gene in settings.pin if gene in markers.index]
    table = markers.loc[[*pinned, *ranked[: max(0, settings.size - len(pinned))]]]
    table = table.iloc[by_rank(table)]
    return table.assign(pinned=table.index.isin(settings.pin), in_cogs=table.index.isin(cogs().genes))


def _as_signature(table: pd.DataFrame, inputs: Inputs, contrast: Contrast) -> Signature:
    cohort, (a, b) = inputs.cohort, contrast.design.groups
    return Signature(
        name="the signature",
        genes=tuple(table.index),
        higher_in={gene: group for gene, group in table["higher_in"].items() if group},
        source=f"{a} against {b} in {cohort.name}" + " (simulated)" * cohort.simulated,
    )


def _counts(steps: Sequence[Threshold], chosen: int) -> pd.DataFrame:
    rows = [
        ("Tested", "", len(steps[0].passed)),
        *((step.rule, step.setting, int(step.passed.sum())) for step in steps),
        ("Signature", "size", chosen),
    ]
    return pd.DataFrame(rows, columns=["step", "setting", "genes"])


def _held_out(scores: pd.Series, genes: int, no_genes: str, inputs: Inputs, contrast: Contrast) -> Accuracy:
    design = contrast.design.take(contrast.design.sides != NEITHER)
    columns = {
        "label": design.labels,
        "study": design.studies,
        "score": scores,
        "call": calls_of(scores.to_numpy(), design.groups),
        "note": np.where(scores.isna(), "in a fold with no gene to go by", ""),
    }
    calls = pd.DataFrame(columns)
    if not genes:
        why = no_genes or "Every gene that passes is dropped."
    elif contrast.circular:
        why = "These samples made the groups or chose the gene set, so none of them can be held out."
    elif scores.isna().mean() > MOST_UNCALLED:
        why = "Most folds find no gene to call by, so the genes hang on a few samples. Lower a threshold."
    else:
        calls, why = judged(calls, within_studies)
        why = why and f"{why} Validate in another cohort."
    return Accuracy(inputs.cohort.name, "held out", design.groups, calls, (genes, genes), why)


def _accuracy_by_size(scores: pd.DataFrame, held_out: Accuracy) -> pd.DataFrame:
    """Of the samples that count at the size chosen."""
    counted = held_out.counted
    in_first = (counted["label"] == held_out.groups[0]).to_numpy()
    right = scores.loc[counted.index].mul(np.where(in_first, 1, -1), axis=0) > 0
    low, high = np.array([wilson_interval(correct, len(counted)) for correct in right.sum()]).T
    columns = {
        "correct": right.sum(),
        "n": len(counted),
        "accuracy": right.mean(),
        "low": low,
        "high": high,
        "balanced_accuracy": (right[in_first].mean() + right[~in_first].mean()) / 2,
    }
    curve = pd.DataFrame(columns)
    return curve if len(counted) else curve[["n"]].reindex(columns=curve.columns)


def _fate_of_cogs(markers: pd.DataFrame, steps: Sequence[Threshold], chosen: pd.Index) -> pd.DataFrame:
    published = cogs()
    genes = pd.Index(published.genes, name="gene")

    def fate(gene: str, row: int) -> str:
        if row < 0 or gene in chosen:
            return "Not tested" if row < 0 else "In the signature"
        return next((f"Fails {step.rule}" for step in steps if not step.passed[row]), "Passes, not chosen")

    rows = markers.index.get_indexer(genes)
    here = markers[["higher_in", "log_fc", "auc"]].iloc[rows[rows >= 0]].reindex(genes)
    return here.fillna({"higher_in": ""}).assign(
        published_higher_in=[published.higher_in.get(gene, "") for gene in genes],
        passes=(rows >= 0) & steps[-1].passed[rows],
        fate=[fate(gene, row) for gene, row in zip(genes, rows, strict=True)],
    )


def _caveats(table: pd.DataFrame, steps: Sequence[Threshold], settings: SignatureSettings) -> tuple[str, ...]:
    caveats = []
    if steps[-1].passed.any() and len(table) < settings.size:
        caveats.append(
            f"The funnel gives {count(len(table), 'gene')}, not {settings.size}: no more pass. "
            "Lower a threshold for more."
        )
    if outside := [gene for gene in settings.pin if gene not in table.index]:
        caveats.append(f"Pinned, but left out for not being in the gene set: {listing(outside)}.")
    if settings.pin or settings.drop:
        caveats.append(
            "Held-out accuracy is that of the thresholds alone. Genes pinned or dropped with all samples in "
            "view cannot be tested on those samples; validate them in another cohort."
        )
    return tuple(caveats)
