"""A score for each sample and gene set."""

from functools import partial

from renalmap.analysis.inputs import Inputs
from renalmap.analysis.scores.table import ScoresResult, run_scores
from renalmap.analysis.wording import count
from renalmap.components.clinical.scores import scores_heatmap, sets_table
from renalmap.components.colouring import by_class, by_study, tracks
from renalmap.components.outputs import Outputs
from renalmap.library.options import ScoresOptions
from renalmap.library.steps import Step


def _show(result: ScoresResult, inputs: Inputs, options: ScoresOptions) -> Outputs[ScoresResult]:
    cohort, (samples, sets) = inputs.cohort, result.scores.shape
    bars = [by_class(cohort)] * bool(cohort.classes) + [by_study(cohort)] * (len(cohort.studies) > 1)
    return Outputs(
        result,
        result.caveats,
        lines=[f"Scored {count(sets, 'gene set')} in {count(samples, 'sample')} by ssGSEA."],
        tables={
            "scores": result.scores.reset_index(allow_duplicates=True),
            "sets": result.sets.reset_index(),
        },
        figures={"scores": partial(scores_heatmap, result, [*bars, *tracks(inputs, options.tracks)])},
        listings={"sets": partial(sets_table, result, cohort)},
    )


outputs = SCORES = Step(ScoresOptions, run_scores, lambda options: options.scores, _show)
