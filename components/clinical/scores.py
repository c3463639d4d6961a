"""Gene set scores: a heatmap of those that vary most, and a table of all."""

from collections.abc import Sequence

from renalmap.analysis.clinical.groups import score_name
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.markers.clustering import FEWEST, cluster_samples
from renalmap.analysis.scores.table import ScoresResult
from renalmap.analysis.wording import count
from renalmap.components.colouring import Colouring
from renalmap.components.heatmap import heatmap_chart
from renalmap.components.outputs import Chart, Table
from renalmap.components.pathways.tables import plain_name
from renalmap.components.theme import shortened

MOST_SHOWN = 25


def scores_heatmap(result: ScoresResult, bars: Sequence[Colouring]) -> Chart | str:
    scores = result.scores
    if min(scores.shape) < FEWEST:
        return f"A heatmap needs {FEWEST} sets and {FEWEST} samples."
    shown = scores[scores.std().nlargest(MOST_SHOWN).index].T
    short = shown.rename(index=lambda name: shortened(plain_name(name), 34))
    which = f"The {len(shown)} most variable of {scores.shape[1]:,}" if shown.size < scores.size else "All"
    return heatmap_chart(
        short if short.index.is_unique else shown,
        cluster_samples(shown.to_numpy()),
        bars,
        "Scores of each sample",
        f"{which} ssGSEA scores in {count(len(scores), 'sample')}.",
        row="set",
    )


def sets_table(result: ScoresResult, cohort: Cohort) -> Table:
    scores = result.scores
    table = result.sets.loc[scores.columns, ["genes", "measured"]].assign(sd=scores.std())
    table["variable"] = [score_name(cohort, name) for name in table.index]
    return Table(
        table.sort_values("sd", ascending=False, kind="stable").reset_index(names="gene_set"),
        "Every score",
        "The most variable come first.",
        headers={"sd": "SD"},
        wide=("gene_set",),
        hidden=("variable",),
        click_sets={"by": "variable"},
        hint="Click a row to group the patients by that score.",
    )
