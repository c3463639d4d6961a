"""The paper's search over 300 combinations of map settings."""

from renalmap.analysis.embedding.grid import GridResult, run_grid
from renalmap.analysis.inputs import Inputs
from renalmap.components.colouring import by_class
from renalmap.components.maps import grid_chart, grid_table
from renalmap.components.outputs import Outputs
from renalmap.library.options import GridOptions
from renalmap.library.steps import Step


def _show(result: GridResult, inputs: Inputs, options: GridOptions) -> Outputs[GridResult]:
    cells = grid_table(result, options.sheet.grid_score)
    best = cells.shown.head(5)
    return Outputs(
        result,
        result.caveats,
        result.settings.flat(),
        lines=["The best cells:", best.round(3).to_string(index=False)] if len(best) else [],
        tables={"grid": result.cells},
        figures={"grid": lambda: grid_chart(result, by_class(inputs.cohort), options.sheet)},
        listings={"cells": lambda: cells if len(best) else None},
    )


outputs = GRID = Step(GridOptions, run_grid, lambda options: options.grid, _show)
