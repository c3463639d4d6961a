"""The simulated demo cohort, and simulated cases to try against it."""

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Floats
from renalmap.analysis.cohort.model import Cohort, Study
from renalmap.analysis.demo.tumours import SEED, Blend, tumour_model

# Invented names, with the class counts of the papers' five discovery series.
STUDIES = {
    "Alder": {"ccRCC": 11, "pRCC": 10, "chRCC": 6, "RO": 7, "normal": 12},
    "Birch": {"ccRCC": 27, "pRCC": 19, "chRCC": 4, "RO": 4, "normal": 5},
    "Cedar": {"chRCC": 15, "RO": 15},
    "Elm": {"chRCC": 10, "RO": 10},
    "Hazel": {"chRCC": 18},
}
HARD_CASES: dict[str, tuple[str, Blend]] = {
    "Birch-07": ("much normal kidney in the block", {"ccRCC": 0.55, "normal": 0.45}),
    "Birch-33": ("papillary with clear cell features", {"pRCC": 0.5, "ccRCC": 0.5}),
    "Cedar-04": ("chromophobe that resembles oncocytoma", {"chRCC": 0.2, "RO": 0.8}),
    "Cedar-11": ("hybrid oncocytic tumour", {"chRCC": 0.5, "RO": 0.5}),
    "Elm-03": ("chromophobe that resembles oncocytoma", {"chRCC": 0.35, "RO": 0.65}),
    "Elm-16": ("hybrid oncocytic tumour", {"chRCC": 0.5, "RO": 0.5}),
}
EXAMPLE_CASES: dict[str, Blend] = {
    "Simulated clear-cut case": {"chRCC": 1},
    "Simulated borderline case": {"chRCC": 0.5, "RO": 0.5},
    "Simulated lung tumour": {"lung": 1},
}


def simulate_demo() -> Cohort:
    model = tumour_model()
    rng = np.random.default_rng([SEED, 1])
    sheets, matrices = [], []
    for study, sizes in STUDIES.items():
        labels = [label for label, size in sizes.items() for _ in range(size)]
        names = [f"{study}-{number:02}" for number in range(1, len(labels) + 1)]
        cases = [
            HARD_CASES.get(name, ("typical", {label: 1})) for name, label in zip(names, labels, strict=True)
        ]
        sheet = {"study": study, "label": labels, "simulated_as": [kind for kind, _ in cases]}
        sheets.append(pd.DataFrame(sheet, names))
        matrices.append(model.draw_study([blend for _, blend in cases], rng))

    samples = pd.concat(sheets)
    return Cohort.assemble(
        "demo",
        pd.DataFrame(_rounded(np.hstack(matrices)), model.profiles.index, samples.index),
        samples,
        studies=dict.fromkeys(STUDIES, Study(platform="simulated array")),
        notes=("Simulated around real class profiles. No sample or study in it is real.",),
        simulated=True,
    )


def example_cases() -> pd.DataFrame:
    """Genes × cases, log2, from a laboratory that is not in the demo cohort."""
    model = tumour_model()
    values = model.draw_study(list(EXAMPLE_CASES.values()), np.random.default_rng([SEED, 2]))
    return pd.DataFrame(_rounded(values), model.profiles.index, list(EXAMPLE_CASES))


def _rounded(values: Floats) -> Floats:
    """Linear algebra libraries differ in the last bits, and the demo's data hash should not."""
    return values.round(3)
