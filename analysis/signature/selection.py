"""From a marker table to a signature, with the accuracy that choosing genes this way can expect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.errors import UserError
from analysis.inputs import Inputs
from analysis.markers.clustering import taking_turns
from analysis.markers.contrast import remembered_plan, resolve
from analysis.markers.design import NEITHER, A, B, Design
from analysis.markers.planning import Plan
from analysis.markers.table import marker_table
from analysis.markers.views import measured_gene
from analysis.signature.cogs import cogs
from analysis.signature.funnel import Step, by_rank, funnel_steps, why_empty
from analysis.signature.held_out import HeldOut, call_held_out
from analysis.signature.model import Signature
from analysis.signature.origin import origin
from analysis.signature.settings import SignatureSettings
from analysis.statistics.guessing import right_by_study, study_could_explain
from analysis.statistics.wilson import wilson_interval
from analysis.wording import count, listing
from analysis.work import Work

SIZES_SHOWN = 60


@dataclass(frozen=True)
class SignatureResult:
    signature: Signature
    table: pd.DataFrame  # its rows of the marker table, best first, with `pinned` and `in_cogs`
    funnel: pd.DataFrame  # step, setting, genes
    why_empty: str  # "" unless no gene passed
    curve: pd.DataFrame  # by size: correct, n, accuracy, low, high, balanced_accuracy; all held out
    calls: pd.DataFrame  # by sample: group, study, held_out_call
    chance: float  # the accuracy of calling each study's larger group
    fold_count: int
    circular: bool  # the groups or the candidate genes came from these samples, so no fold is truly held out
    cogs: pd.DataFrame  # for each published gene, what became of it here
    groups: tuple[str, str]
    sizes: tuple[int, int]
    settings: SignatureSettings
    caveats: tuple[str, ...]

    @property
    def held_out(self) -> pd.Series:
        """The row of the curve for the size asked for."""
        return self.curve.loc[min(self.settings.size, len(self.curve))]

    @property
    def tests_cogs(self) -> bool:
        return bool(self.cogs["auc"].notna().any())


def run_signature(inputs: Inputs, settings: SignatureSettings, work: Work) -> SignatureResult:
    plan = remembered_plan(inputs, settings, work)
    markers = marker_table(inputs, plan, work)
    pin, drop = (_find_genes(names, inputs.cohort.genes) for names in (settings.pin, settings.drop))
    if both := [gene for gene in pin if gene in drop]:
        raise UserError(f"A gene cannot be both pinned and dropped. Choose one for {listing(both)}.")
    settings = resolve(settings, plan).model_copy(update={"pin": pin, "drop": drop})

    steps = funnel_steps(markers, settings)
    table = _choose(markers, steps[-1], settings)
    held_out = call_held_out(inputs, plan, settings, max(SIZES_SHOWN, settings.size), work)
    curve = _accuracy_by_size(held_out, plan.design)
    calls = _calls(held_out, settings.size, inputs, plan.design)
    return SignatureResult(
        signature=_as_signature(table, inputs, plan),
        table=table,
        funnel=_counts(steps, len(table)),
        why_empty=why_empty(steps),
        curve=curve,
        calls=calls,
        chance=right_by_study(calls["group"].to_numpy(), calls["study"].to_numpy()),
        fold_count=len(held_out.gene_counts),
        circular=plan.circular,
        cogs=_fate_of_cogs(markers, steps, table.index),
        groups=plan.design.groups,
        sizes=plan.design.sizes(),
        settings=settings,
        caveats=plan.caveats + _caveats(table, steps, held_out, settings) + _study_caveats(calls),
    )


def keepable_signature(result: SignatureResult) -> Signature:
    if len(result.table) < 2:
        raise UserError(
            f"A gene set needs 2 genes and the signature has {len(result.table) or 'none'}. "
            + (result.why_empty or "Raise its size, lower a threshold or pin genes.")
        )
    return result.signature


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


def _choose(markers: pd.DataFrame, last: Step, settings: SignatureSettings) -> pd.DataFrame:
    """Pinned genes take their places first, whether or not they pass."""
    passed = markers.loc[last.passed, ["t", "auc", "margin", "direction"]]
    passed = passed.iloc[by_rank(passed)].drop([*settings.pin, *settings.drop], errors="ignore")
    ranked = passed.index[taking_turns((passed["direction"] == "up").to_numpy())]
    pinned = [gene for gene in settings.pin if gene in markers.index]
    table = markers.loc[[*pinned, *ranked[: max(0, settings.size - len(pinned))]]]
    table = table.iloc[by_rank(table)]
    return table.assign(pinned=table.index.isin(settings.pin), in_cogs=table.index.isin(cogs().genes))


def _as_signature(table: pd.DataFrame, inputs: Inputs, plan: Plan) -> Signature:
    cohort, (a, b) = inputs.cohort, plan.design.groups
    chosen = {
        "name": "the signature",
        "genes": tuple(table.index),
        "higher_in": {gene: group for gene, group in table["higher_in"].items() if group},
        "source": f"{a} against {b} in {cohort.name}" + " (simulated)" * cohort.simulated,
    }
    return origin(inputs, plan.compared, table.index).model_copy(update=chosen)


def _counts(steps: Sequence[Step], chosen: int) -> pd.DataFrame:
    rows = [
        ("Tested", "", len(steps[0].passed)),
        *((step.rule, step.setting, int(step.passed.sum())) for step in steps),
        ("Signature", "size", chosen),
    ]
    return pd.DataFrame(rows, columns=["step", "setting", "genes"])


def _accuracy_by_size(held_out: HeldOut, design: Design) -> pd.DataFrame:
    """The curve stops where no fold has more genes to add."""
    calls = held_out.calls[: max(1, held_out.gene_counts.max())]
    right_a, right_b = (np.sum(calls[:, design.sides == side] == side, axis=1) for side in (A, B))
    size_a, size_b = design.sizes()
    correct, total = right_a + right_b, size_a + size_b
    low, high = np.array([wilson_interval(right, total) for right in correct]).T
    return pd.DataFrame(
        {
            "correct": correct,
            "n": total,
            "accuracy": correct / total,
            "low": low,
            "high": high,
            "balanced_accuracy": (right_a / size_a + right_b / size_b) / 2,
        },
        index=pd.RangeIndex(1, len(calls) + 1, name="size"),
    )


def _calls(held_out: HeldOut, size: int, inputs: Inputs, design: Design) -> pd.DataFrame:
    columns = {
        "group": np.where(design.sides == A, *design.groups),
        "study": design.studies,
        "held_out_call": np.where(held_out.calls[size - 1] == A, *design.groups),
    }
    return pd.DataFrame(columns, index=inputs.cohort.samples.index[design.columns])[design.sides != NEITHER]


def _fate_of_cogs(markers: pd.DataFrame, steps: Sequence[Step], chosen: pd.Index) -> pd.DataFrame:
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
        fate=[fate(gene, row) for gene, row in zip(genes, rows, strict=True)],
    )


def _caveats(
    table: pd.DataFrame, steps: Sequence[Step], held_out: HeldOut, settings: SignatureSettings
) -> tuple[str, ...]:
    caveats = []
    if steps[-1].passed.any() and len(table) < settings.size:
        caveats.append(
            f"The signature has {count(len(table), 'gene')}, not {settings.size}: no more pass the funnel. "
            "Lower a threshold for more."
        )
    if empty := int(np.sum(held_out.gene_counts == 0)):
        caveats.append(
            f"No gene passed in {empty} of {len(held_out.gene_counts)} folds. Their samples were given the "
            "larger group, as a guess."
        )
    if outside := [gene for gene in settings.pin if gene not in table.index]:
        caveats.append(f"Pinned, but left out for not being in the gene set: {listing(outside)}.")
    if settings.pin or settings.drop:
        caveats.append(
            "Held-out accuracy is that of the thresholds alone. Genes pinned or dropped with all samples in "
            "view cannot be tested on those samples; validate them in another cohort."
        )
    return tuple(caveats)


def _study_caveats(calls: pd.DataFrame) -> tuple[str, ...]:
    groups, studies = calls["group"].to_numpy(), calls["study"].to_numpy()
    if not study_could_explain(np.sum(calls["held_out_call"] == groups), len(calls), groups, studies):
        return ()
    return (
        f"Study alone names the group of {right_by_study(groups, studies):.0%} of these samples, and held-out "
        "accuracy is not clearly higher. The genes may tell the studies apart rather than the groups.",
    )
