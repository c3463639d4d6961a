"""The Results of the 2011 paper, number by number, beside ours."""

from functools import partial

import numpy as np

from renalmap.analysis.cohort.labels import UNCLASSIFIED
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.reproduction.rows import (
    NOT_GIVEN,
    Attempt,
    Claim,
    Row,
    Share,
    beside,
    count_samples,
    sample_claims,
)
from renalmap.analysis.subtypes.published import (
    AFTER_INTEGRATIVE,
    AFTER_RANK_PRODUCT,
    MISCLASSIFIED,
    NODE_ACCURACY,
    NOT_CLASSIFIED,
    TRAINING_SAMPLES,
    VALIDATION_CORRECT,
    VALIDATION_SAMPLES,
    VARYING_IN_ALL,
    VARYING_PER_STUDY,
)
from renalmap.analysis.subtypes.result import NodeSummary, SubtypesResult
from renalmap.analysis.subtypes.screening import INTEGRATIVE, RANK_PRODUCT, VARIATION
from renalmap.analysis.subtypes.settings import PAPER_SIZES, PREDICTOR_NAMES
from renalmap.analysis.subtypes.tree import PAPER_TREE, Split
from renalmap.analysis.subtypes.validation import CORRECT, EXTERNAL, K_FOLD, WRONG, scored
from renalmap.analysis.validation.scoring import SEEN

TRAINING, NODES, TABLE_2, TABLE_3 = "Training set", "Signatures", "Validation", "Errors"
ROOT = PAPER_TREE[0]
MAIN_METHOD = {"predictor": "centroid", "genes": PAPER_SIZES[0]}
PRIVATE_STUDY = "NCI"
DATASETS_FOUND = 4  # GSE2109 was then set aside
PROBE_SETS = "The paper counts probe sets after GC-RMA on CEL files. Ours are genes."


def subtypes_rows(inputs: Inputs, result: Attempt[SubtypesResult]) -> list[Row]:
    public = {study: sizes for study, sizes in VALIDATION_SAMPLES.items() if study != PRIVATE_STUDY}
    private = VALIDATION_SAMPLES[PRIVATE_STUDY]
    return [
        Row(
            TRAINING,
            "search.found",
            "Datasets found",
            DATASETS_FOUND,
            note="The authors' search is not repeated.",
        ),
        *beside(TRAINING, [inputs.cohort], _training_claims()),
        *beside(TRAINING, result, _filter_claims()),
        *beside(NODES, result, _node_claims()),
        *beside(TABLE_2, result, _validation_claims()),
        *beside(TABLE_2, inputs.external, sample_claims(public)),
        *(
            Row(
                TABLE_2,
                f"samples.{PRIVATE_STUDY}.{label}",
                f"{label} from the {PRIVATE_STUDY}",
                size,
                note="These samples are not public.",
            )
            for label, size in private.items()
        ),
        *beside(TABLE_3, result, _error_claims()),
    ]


def _training_claims() -> list[Claim]:
    total = sum(sum(sizes.values()) for sizes in TRAINING_SAMPLES.values())
    return [
        Claim("studies", "Datasets used", len(TRAINING_SAMPLES), lambda own: len(own[0].studies)),
        Claim("samples", "Training samples", total, partial(count_samples, ROOT.classes), is_headline=True),
        *sample_claims(TRAINING_SAMPLES),
    ]


def _filter_claims() -> list[Claim]:
    varying, agreeing = partial(_passed, ROOT, VARIATION), partial(_passed, ROOT, INTEGRATIVE)
    return [
        *(
            Claim(
                f"varying.{study}",
                f"Genes that vary in {study}",
                genes,
                partial(_varying_in, study),
                PROBE_SETS,
            )
            for study, genes in VARYING_PER_STUDY.items()
        ),
        Claim("varying", "Genes that vary in every study", VARYING_IN_ALL, varying, PROBE_SETS),
        Claim(
            "integrative.dropped",
            "Dropped for integrative correlation under 0.5",
            VARYING_IN_ALL - AFTER_INTEGRATIVE,
            lambda result: _node(ROOT, result).steps[VARIATION].kept - agreeing(result),
            PROBE_SETS,
        ),
        Claim("integrative.kept", "Genes left", AFTER_INTEGRATIVE, agreeing, PROBE_SETS),
    ]


def _node_claims() -> list[Claim]:
    return [
        *(
            Claim(
                f"node.{PAPER_TREE.index(split) + 1}.rank_product",
                f"{split.name}: genes by rank product",
                genes,
                partial(_passed, split, RANK_PRODUCT),
                PROBE_SETS,
            )
            for split, genes in AFTER_RANK_PRODUCT.items()
        ),
        *(
            Claim(
                f"node.{PAPER_TREE.index(split) + 1}.accuracy",
                f"{split.name}: right in k-fold (%)",
                100 * share,
                partial(_accuracy, split),
                is_headline=True,
            )
            for split, share in NODE_ACCURACY.items()
        ),
    ]


def _validation_claims() -> list[Claim]:
    def claim(key: str, quantity: str, classes: tuple[str, ...], note: str = "") -> Claim:
        right, total = np.sum([VALIDATION_CORRECT[name] for name in classes], axis=0).tolist()
        return Claim(
            key, quantity, Share(right, total), partial(_right, classes), note, is_headline=bool(note)
        )

    fewer = "Ten of the 72 are not public, and a sample that repeats a training specimen is not scored."
    return [
        claim("validation", "Validation samples called right", ROOT.classes, fewer),
        claim(
            "validation.not_ccRCC",
            "Of those that are not clear cell",
            tuple(name for name in ROOT.classes if name != "ccRCC"),
        ),
        *(claim(f"validation.{name}", f"{name} called right", (name,)) for name in ROOT.classes),
        Claim(
            "validation.duplicates",
            "Validation samples that repeat a training specimen",
            NOT_GIVEN,
            _duplicates,
            is_headline=True,
        ),
    ]


def _error_claims() -> list[Claim]:
    tables = {
        ("Misclassified", WRONG): MISCLASSIFIED,
        ("Unclassified", UNCLASSIFIED): NOT_CLASSIFIED,
    }
    return [
        Claim(
            f"{outcome}.{predictor}.{size}.{scheme}",
            f"{measure}, {name}, {size} genes, {scheme} (%)",
            percent,
            partial(_percent, outcome, scheme, predictor, size),
        )
        for (measure, outcome), table in tables.items()
        for predictor, name in PREDICTOR_NAMES.items()
        for scheme in (K_FOLD, EXTERNAL)
        for size, percent in table.get((scheme, predictor), {}).items()
    ]


def _node(split: Split, result: SubtypesResult) -> NodeSummary:
    for node in result.nodes:
        if node.split == split:
            return node
    raise UserError(f"The tree of {result.cohort} has no node {split.name}.")


def _passed(split: Split, step: str, result: SubtypesResult) -> int:
    passed = _node(split, result).steps[step].passed
    if passed is None:
        raise UserError(f"The studies of {result.cohort} do not allow this step.")
    return passed


def _varying_in(study: str, result: SubtypesResult) -> int:
    for clustering in result.clusterings:
        if clustering.study == study:
            return clustering.gene_count
    raise UserError(f"{study} is not among the studies of this run.")


def _accuracy(split: Split, result: SubtypesResult) -> float:
    wanted = {**MAIN_METHOD, "scheme": K_FOLD, "node": _node(split, result).split.name}
    row = result.node_accuracy.set_index(list(wanted)).loc[tuple(wanted.values())]
    if not row["n"]:
        raise UserError("Study alone would score as well at this node.")
    return 100 * float(row["correct"] / row["n"])


def _right(classes: tuple[str, ...], result: SubtypesResult) -> Share:
    calls = scored(result.calls, scheme=EXTERNAL, **MAIN_METHOD)
    outcomes = calls["outcome"][calls["label"].isin(classes)]
    if outcomes.empty:
        raise UserError("No such sample of a validation cohort was scored.")
    return Share(int((outcomes == CORRECT).sum()), len(outcomes))


def _duplicates(result: SubtypesResult) -> int:
    calls = result.calls[result.calls["scheme"] == EXTERNAL]
    if calls.empty:
        raise UserError("No validation cohort was tested.")
    return len(calls[calls["note"].str.startswith(SEEN)].drop_duplicates(["held_out", "sample"]))


def _percent(outcome: str, scheme: str, predictor: str, size: int, result: SubtypesResult) -> float:
    outcomes = scored(result.calls, scheme=scheme, predictor=predictor, genes=size)["outcome"]
    if outcomes.empty:
        raise UserError("No sample could be scored in this way.")
    return 100 * float((outcomes == outcome).mean())
