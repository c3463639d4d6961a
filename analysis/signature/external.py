"""The number to quote for a signature: its locked rule's result in another cohort, or else in this one."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.cohort.folds import specimens
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.selection.subset import chosen_samples, included
from renalmap.analysis.signature.accuracy import Accuracy, study_scores_as_well, within_studies
from renalmap.analysis.signature.model import Signature
from renalmap.analysis.signature.origin import chose_genes
from renalmap.analysis.signature.rule import Rule, calls_of
from renalmap.analysis.signature.selection import locked_signature, run_signature
from renalmap.analysis.signature.settings import SignatureSettings, ValidationSettings
from renalmap.analysis.signature.trial import find_repeats, gene_set_groups, validates_gene_set
from renalmap.analysis.work import Work

OPEN_FUNNEL = {"max_p_adj": 1, "min_fold_change": 1, "min_auc": 0.5, "min_sensitivity": 0, "min_accuracy": 0}
SEEN = "from a specimen or patient that chose the genes"


@dataclass(frozen=True)
class AccuracyResult:
    name: str  # of the signature or gene set
    home: Accuracy
    external: tuple[Accuracy, ...]

    @property
    def headline(self) -> Accuracy:
        """That of the cohort named last, measured or not: falling back on a better figure would hide a failure."""
        return self.external[-1] if self.external else self.home


def run_accuracy(inputs: Inputs, settings: ValidationSettings, work: Work) -> AccuracyResult:
    cohort, own = inputs.cohort, replace(inputs, external=())
    gene_set = inputs.signature if validates_gene_set(inputs, settings) else None
    others = {other.name: included(other) for other in inputs.external if other.name != cohort.name}
    if (
        gene_set
        and gene_set.rule
        and {*gene_set_groups(inputs, settings, work)} == {*gene_set.rule.centroids.columns}
    ):
        signature = gene_set
        home = apply_signature(
            signature, cohort.take(samples=chosen_samples(cohort, settings.funnel.contrast.selection))
        )
    else:
        home, signature = _train(own, settings.funnel, gene_set, bool(others), work)

    external = []
    for other in others.values():
        repeats = find_repeats(cohort, other, signature, work)[0]
        if signature.rule:
            external.append(apply_signature(signature, other, repeats))
        else:
            external.append(
                _no_calls(other, home.groups, f"No rule could be fitted in {cohort.name}. {home.unmeasured}")
            )
    return AccuracyResult(signature.name, home, tuple(external))


def _train(
    inputs: Inputs, settings: SignatureSettings, gene_set: Signature | None, lock: bool, work: Work
) -> tuple[Accuracy, Signature]:
    """A gene set with no rule for these groups keeps all its genes, and is given one."""
    if gene_set:
        whole = {**OPEN_FUNNEL, "size": len(gene_set.genes), "pin": (), "drop": ()}
        settings = settings.changed(**whole)
    try:
        result = run_signature(inputs, settings, work)
    except UserError as obstacle:
        if not gene_set:
            raise
        return _no_calls(inputs.cohort, (), str(obstacle)), gene_set.model_copy(update={"rule": None})
    signature = locked_signature(inputs, result, work) if lock and len(result.table) else result.signature
    return result.held_out, signature.named(gene_set.name) if gene_set else signature


def apply_signature(signature: Signature, cohort: Cohort, repeats: tuple[str, ...] = ()) -> Accuracy:
    """Call every sample alone by the signature's rule, and only then look at the labels."""
    assert signature.rule
    rule, sheet = Rule.unlock(signature.rule), cohort.samples
    ratios = np.array([cohort.studies[study].scale == "ratio" for study in cohort.sample_studies], bool)
    comparable = ratios == rule.ratios
    if len(sheet) and not comparable.any():
        why = (
            "Log ratios and absolute levels rank genes differently, so a rule for one cannot call the other."
        )
        return _no_calls(cohort, rule.groups, why)
    try:
        scores = np.where(comparable, rule.score(cohort.values, cohort.genes), np.nan)
    except UserError as obstacle:
        return _no_calls(cohort, rule.groups, str(obstacle))

    reasons = {
        "on a scale that the rule cannot call": ~comparable,
        "labelled as neither group": ~sheet["label"].isin(rule.groups),
        SEEN: chose_genes(cohort, signature) | sheet.index.isin(repeats),
    }
    notes = pd.Series(np.select(list(reasons.values()), list(reasons), ""), sheet.index)
    again = pd.concat([specimens(sheet), sheet["label"], notes], axis=1).duplicated() & (notes == "")
    calls = sheet[["label", "study"]].assign(
        score=scores, call=calls_of(scores, rule.groups), note=notes.mask(again, "repeating a specimen")
    )
    counted, unmeasured = calls[calls["note"] == ""], ""
    if counted.empty and (notes == SEEN).any():
        unmeasured = (
            "These samples chose the genes, so they cannot test them. Validate in an independent cohort."
        )
    elif counted.empty:
        unmeasured = "No sample is labelled {} or {}.".format(*rule.groups)
    elif study_scores_as_well(int((counted["call"] == counted["label"]).sum()), counted):
        calls, unmeasured = within_studies(calls)
    genes = int(rule.weights.index.isin(cohort.genes).sum()), len(rule.weights)
    return Accuracy(cohort.name, "locked", rule.groups, calls, genes, unmeasured)


def _no_calls(cohort: Cohort, groups: tuple[str, ...], why: str) -> Accuracy:
    calls = cohort.samples[["label", "study"]].assign(score=np.nan, call="", note="not called")
    return Accuracy(cohort.name, "locked", groups, calls, (0, 0), why)
