"""The controls that the Map and Consensus pages share."""

from typing import Any

from renalmap.analysis.cohort.model import Cohort
from renalmap.components.captions import METRIC_NAMES
from renalmap.components.controls import Controls

GENE_COUNTS = (5, 10, 15, 20, 25, 50, 100, 250, 500, 1000, 2000, 5000, 10_000, "all")


def shape_sliders(controls: Controls) -> list[Any]:
    return [
        controls.slider("n_neighbors"),
        controls.slider("min_dist", step=0.01),
        controls.slider("gene_count", GENE_COUNTS),
    ]


def metric_choice(controls: Controls) -> Any:
    return controls.choice("metric", METRIC_NAMES)


def correction_controls(controls: Controls, cohort: Cohort, auto: str = "Nearest neighbours") -> list[Any]:
    if len(cohort.studies) < 2:
        return []
    corrections = {
        "auto": auto,
        "labels": "ComBat with labels",
        "blind": "Blind ComBat",
        "none": "None",
    }
    studies = {"": "None"} | {name: name for name in cohort.studies}
    return [controls.choice("correction", corrections), controls.choice("reference_study", studies)]


def computing_controls(controls: Controls, cohort: Cohort) -> list[Any]:
    engines = {"auto": "Auto", "numba": "RenalMap's kernel", "umap-learn": "umap-learn"}
    return [*correction_controls(controls, cohort), controls.choice("engine", engines), controls.text("seed")]
