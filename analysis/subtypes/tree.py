"""The shape of the tree: which classes each node tells apart."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from renalmap.analysis.arrays import Floats, Texts
from renalmap.analysis.cohort.labels import in_class_order

Classes = tuple[str, ...]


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
