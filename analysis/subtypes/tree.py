"""The shape of the tree: which classes each node tells apart."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from renalmap.analysis.arrays import Floats, Texts
from renalmap.analysis.cohort.labels import in_class_order

Classes = tuple[str, ...]

CITATION = "PLoS ONE 2011, 6(7), e21260"

# Table 1: training samples. The abstract has 69 clear cell and 41 papillary.
TRAINING_SAMPLES = {
    "GSE15641": {"ccRCC": 32, "pRCC": 11, "chRCC": 6, "RO": 12},
    "GSE11024": {"ccRCC": 11, "pRCC": 10, "chRCC": 6, "RO": 7},
    "GSE11151": {"ccRCC": 27, "pRCC": 19, "chRCC": 4, "RO": 4},
}

# Probe sets left after each step.
VARYING_PER_STUDY = {"GSE15641": 10_092, "GSE11024": 19_601, "GSE11151": 23_870}
VARYING_IN_ALL = 8_247
AFTER_INTEGRATIVE = 5_315

# Table 2: validation samples, then (correct, n) by the nearest centroid with 50 genes.
VALIDATION_SAMPLES = {
    "GSE8271": {"chRCC": 10, "RO": 10},
    "GSE12090": {"chRCC": 9, "RO": 9},
    "GSE7023": {"pRCC": 14},
    "GSE6344": {"ccRCC": 10},
    "NCI": {"ccRCC": 10},
}
VALIDATION_CORRECT = {"ccRCC": (19, 20), "pRCC": (14, 14), "chRCC": (17, 19), "RO": (18, 19)}

# Table 3, in percent by signature size. The paper's "training" is k-fold and its "validation" external.
MISCLASSIFIED = {
    ("k-fold", "centroid"): {50: 2.7, 24: 1.3, 10: 2.7},
    ("external", "centroid"): {50: 5.6, 24: 6.9, 10: 5.6},
    ("k-fold", "bccp"): {50: 2.0, 24: 2.0, 10: 1.3},
    ("external", "bccp"): {50: 4.2, 24: 4.2, 10: 5.6},
}
NOT_CLASSIFIED = {
    ("k-fold", "bccp"): {50: 0.7, 24: 2.0, 10: 6.0},
    ("external", "bccp"): {50: 1.3, 24: 2.7, 10: 4.2},
}


@dataclass(frozen=True)
class Split:
    first: Classes
    second: Classes

    @property
    def classes(self) -> Classes:
        return self.first + self.second

    @property
    def name(self) -> str:
        return f"{' + '.join(self.first)} vs {' + '.join(self.second)}"


PAPER_TREE = (
    Split(("ccRCC", "pRCC"), ("chRCC", "RO")),
    Split(("ccRCC",), ("pRCC",)),
    Split(("chRCC",), ("RO",)),
)


def papers_classes(classes: Classes) -> Classes:
    return _among(PAPER_TREE[0].classes, classes)


def grow_tree(values: Floats, labels: Texts) -> list[Split]:
    """Ward's clustering of the class centroids, held to the paper's tree for its subtypes. Parents come first.

    Normal tissue joins those subtypes last, so that the first question is whether there is a tumour.
    """
    classes = tuple(in_class_order(labels))
    members = np.array([labels == name for name in classes], np.float32)
    centroids = (members @ values.T / members.sum(axis=1, keepdims=True)).astype(np.float64)
    products = centroids @ centroids.T
    renal = papers_classes(classes)
    clades = {_among(split.classes, renal) for split in PAPER_TREE}

    def cost(split: Split) -> tuple[bool, float]:
        first, second = (np.array([name in side for name in classes]) for side in (split.first, split.second))
        contrast = first / first.sum() - second / second.sum()
        ward = contrast @ products @ contrast / (1 / first.sum() + 1 / second.sum())
        return bool(renal) and "normal" in split.classes, ward

    def keeps_to_paper(split: Split) -> bool:
        on_both_sides = papers_classes(split.first) and papers_classes(split.second)
        return not on_both_sides or _among(split.classes, renal) in clades

    branches: list[Classes] = [(name,) for name in classes]
    splits = []
    while len(branches) > 1:
        split = min(filter(keeps_to_paper, (Split(*pair) for pair in combinations(branches, 2))), key=cost)
        splits.append(split)
        branches[branches.index(split.first)] = _among(split.classes, classes)
        branches.remove(split.second)
    return sorted(splits, key=lambda split: (classes.index(split.first[0]), -len(split.classes)))


def _among(side: Classes, classes: Classes) -> Classes:
    return tuple(name for name in classes if name in side)


# What the 2011 paper reports (PLoS ONE 6(7), e21260), to set beside our figures. Nothing here is ours.


AFTER_RANK_PRODUCT = dict(zip(PAPER_TREE, (2_008, 1_408, 432), strict=True))

# k-fold, nearest centroid, 50 genes.
NODE_ACCURACY = dict(zip(PAPER_TREE, (0.99, 0.98, 0.95), strict=True))
