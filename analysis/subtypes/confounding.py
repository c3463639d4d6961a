"""Take out of every score the calls that knowing the study would get right as well."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Mask, Texts
from renalmap.analysis.statistics.guessing import Pair, contrasted, why_study_would_do, why_unmeasurable
from renalmap.analysis.subtypes.external import COUNTED_IN
from renalmap.analysis.subtypes.scores import METHOD, scored
from renalmap.analysis.subtypes.tree import Split
from renalmap.analysis.subtypes.validation import CORRECT, EXTERNAL, K_FOLD, NOT_SCORED, STUDY_OUT

ONLY_CLASS = "its study holds no other class"


def withhold(calls: pd.DataFrame, parted: Sequence[Pair]) -> pd.DataFrame:
    """The calls, with the reason as `note` on each that is withheld, and `withheld` where its whole score is."""
    calls = calls.assign(withheld="")
    for (scheme, *_), part in scored(calls).groupby([*METHOD, _cohort(calls)], sort=False):
        labels, studies = part["label"].to_numpy(), part["study"].to_numpy()
        right = (part["outcome"] == CORRECT).to_numpy()
        counted, why = _judge(str(scheme), right, labels, studies, parted)
        calls.loc[part.index[~counted], ["outcome", "note"]] = NOT_SCORED, why or ONLY_CLASS
        calls.loc[part.index, "withheld"] = why
    return calls


def node_accuracy(turns: pd.DataFrame, calls: pd.DataFrame, parted: Sequence[Pair]) -> pd.DataFrame:
    """How often each node, asked alone, sends a sample of its classes the right way; n is 0 if withheld."""
    who = ["scheme", "held_out", "sample"]
    elsewhere = pd.MultiIndex.from_frame(calls.loc[calls["note"].str.startswith(COUNTED_IN), who])
    turns = turns[~pd.MultiIndex.from_frame(turns[who]).isin(elsewhere)]
    rows = []
    for (*method, _, split), part in turns.groupby([*METHOD, _cohort(turns), "split"], sort=False):
        assert isinstance(split, Split)
        sides = np.where(part["label"].isin(split.first), "first", "second")
        across = any({*pair} & {*split.first} and {*pair} & {*split.second} for pair in parted)
        right, studies = part["right"].to_numpy(), part["study"].to_numpy()
        counted, _ = _judge(str(method[0]), right, sides, studies, [("first", "second")] * across)
        rows.append((*method, split.name, counted.sum(), right[counted].sum()))
    table = pd.DataFrame(rows, columns=[*METHOD, "node", "n", "correct"])
    return table.groupby([*METHOD, "node"], sort=False).sum().reset_index()


def _cohort(calls: pd.DataFrame) -> pd.Series:
    """Each external cohort is judged by itself."""
    return calls["held_out"].where(calls["scheme"] == EXTERNAL, "")


def _judge(
    scheme: str, right: Mask, labels: Texts, studies: Texts, parted: Sequence[Pair]
) -> tuple[Mask, str]:
    """The calls that count, and why if none does."""
    if scheme == K_FOLD:
        why = why_unmeasurable(right, labels, studies, parted)
        return contrasted(labels, studies) & (not why), why
    # A new study's shift can send all its samples one way. An external cohort is in doubt only if the tree
    # may have learnt a platform that it shares.
    why = why_study_would_do(right, labels, studies) if scheme == STUDY_OUT or parted else ""
    if scheme == STUDY_OUT and parted and len(set(labels)) == 1:
        why = "only one class can be scored, which a shift of its whole study could get right"
    return np.full(len(right), not why), why
