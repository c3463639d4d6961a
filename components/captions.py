"""Phrases that captions share, written from the settings that were really used."""

from renalmap.analysis.embedding.settings import UmapSettings
from renalmap.analysis.settings import Selection

METRIC_NAMES = {"manhattan": "Manhattan", "euclidean": "Euclidean", "cosine": "Cosine"}
_CORRECTIONS = {
    "labels": " after ComBat with class as a covariate",
    "blind": " after ComBat without labels",
}


def corrected(settings: Selection) -> str:
    return _CORRECTIONS.get(settings.correction, "")


def corrected_for_map(settings: Selection) -> str:
    """From a map's resolved settings, in which `auto` remains only if studies were aligned."""
    return (
        " after aligning studies by nearest neighbours"
        if settings.correction == "auto"
        else corrected(settings)
    )


def circularity(circular: bool) -> str:
    return " Circular: these samples' labels chose the genes." * circular


def genes_used(settings: UmapSettings) -> str:
    pool = "genes" if settings.selection.genes == "all" else f"genes of {settings.selection.genes}"
    if settings.gene_count == "all":
        return f"all {pool}"
    if settings.gene_choice == "variable":
        return f"the {settings.gene_count:,} most variable {pool}"
    return f"{settings.gene_count:,} random {pool}"


def umap_method(settings: UmapSettings) -> str:
    engine = "; umap-learn" if settings.engine == "umap-learn" else ""
    return (
        f"{genes_used(settings)}{corrected_for_map(settings.selection)} (n_neighbors {settings.n_neighbors}, "
        f"min_dist {settings.min_dist:g}, {METRIC_NAMES[settings.metric]} distance, seed {settings.seed}{engine})"
    )
