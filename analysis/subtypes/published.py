"""What the 2011 paper reports, to set beside our figures. Nothing here is ours."""

from renalmap.analysis.subtypes.tree import PAPER_TREE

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
AFTER_RANK_PRODUCT = dict(zip(PAPER_TREE, (2_008, 1_408, 432), strict=True))

# k-fold, nearest centroid, 50 genes.
NODE_ACCURACY = dict(zip(PAPER_TREE, (0.99, 0.98, 0.95), strict=True))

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
