"""What the Results of the 2022 paper report (Cells 11(2), 287). Its Table 2 is analysis/data/cogs.tsv."""

SEARCH = {
    "found": ("Records found", 24),
    "unique": ("Unique records", 17),
    "eligible": ("Eligible studies", 6),
}

# Table 1: the probes and arrays of each whole study, then the arrays selected.
STUDY_SIZES = {
    "GSE11024": (17_700, 79),
    "GSE11151": (54_676, 67),
    "GSE19982": (54_676, 30),
    "GSE8271": (54_676, 34),
    "GSE2109": (17_232, 2_158),
    "TCGA-KICH": (60_483, 89),
    "GSE12090": (54_676, 18),
}
DISCOVERY_SAMPLES = {
    "GSE11024": {"chRCC": 6, "RO": 7, "normal": 12},
    "GSE11151": {"chRCC": 4, "RO": 4, "normal": 5},
    "GSE19982": {"chRCC": 15, "RO": 15},
    "GSE8271": {"chRCC": 10, "RO": 10},
    "GSE2109": {"chRCC": 18},
}
VALIDATION_SAMPLES = {"GSE12090": {"chRCC": 9, "RO": 9}, "TCGA-KICH": {"chRCC": 65}}
UNUSED_KICH_NORMALS = 24
GENES = 15_875

# The map on all genes, DBU on 1,000 genes and DBU on COGS all sort the tumours alike: (right, all).
GROUPS = 2
SORTED = {"chRCC": (51, 53), "RO": (36, 36)}
CONCORDANCE, COGS_CONCORDANCE = 97.75, 97.8
BEST_CELL: dict[str, float | str] = {
    "gene_count": 1000,
    "n_neighbors": 20,
    "min_dist": 0.01,
    "metric": "manhattan",
}

# Genes left after each threshold, by the setting that holds it.
FUNNEL = {
    "max_p_adj": ("Genes that differ at adjusted p < 0.05", 8_411),
    "min_fold_change": ("Of those, at least two-fold", 299),
    "min_auc": ("Of those, AUC ≥ 0.9", 194),
    "min_accuracy": ("Of those, sensitivity and specificity > 0.91, AUC and accuracy > 0.92", 84),
    "size": ("Genes in the signature", 30),
}

# Pathways are named as Reactome and KEGG name them.
REACTOME_SIGNIFICANT = (67, 218)
REACTOME_NAMED = (
    "Metabolism of carbohydrates",
    "Transcriptional Regulation by TP53",
    "Beta-catenin independent WNT signaling",
    "Diseases of signal transduction by growth factor receptors and second messengers",
    "Interleukin-4 and Interleukin-13 signaling",
    "Glycosaminoglycan metabolism",
    "Extracellular matrix organization",
)
KEGG_SIGNIFICANT = {"chRCC": 19, "RO": 41}  # each against normal kidney
KEGG_SCORES = {
    "chRCC": {
        "Oxidative phosphorylation": {"nes": 1.92, "p_adj": 1.82e-4},
        "Phosphatidylinositol signaling system": {"nes": 1.59, "p_adj": 3.38e-3},
    },
    "RO": {
        "Oxidative phosphorylation": {"nes": 2.8, "p": 3.74e-17},
        "Calcium signaling pathway": {"nes": 1.6},
        "Mineral absorption": {"nes": -2.2},
        "Cell adhesion molecule": {"nes": -1.8},
        "Glycolysis / Gluconeogenesis": {"nes": -1.71},
        "TNF signaling pathway": {"nes": -1.79},
    },
}

VALIDATED = (83, 83)  # "100%"
PAN_RENAL = (62, 65)
