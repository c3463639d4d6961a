"""What the report says about the map, the grid and the consensus."""

from analysis.cohort.model import Cohort
from analysis.consensus.dbu import AMBIGUOUS, DbuResult
from analysis.consensus.settings import DbuSettings
from analysis.embedding.grid import AXES, GridResult
from analysis.embedding.map import MapResult
from analysis.errors import UserError
from analysis.wording import count, listing
from components.captions import METRIC_NAMES, circularity
from components.chart import Chart
from components.colouring import by_class, by_study
from components.consensus.charts import consensus_charts
from components.consensus.groups import dbu_method
from components.consensus.summary import key_figures, votes_table
from components.embedding.grid import grid_chart, grid_table, usable_score
from components.embedding.map import map_caption, map_chart
from components.embedding.views import GridSheet
from components.report.cells import share_text
from components.report.document import Excerpt, Figure, Finding

BEST_CELLS, FEWEST_VOTES, MOST_VOTES = 5, 5, 30
_ENGINES = {
    "numba": "RenalMap's implementation of UMAP, which replaces the sampled gradient by its expectation over all pairs",
    "umap-learn": "umap-learn",
}


def whole_map(result: MapResult, cohort: Cohort) -> Finding:
    colourings = [by_class(cohort), *[by_study(cohort)] * (result.samples["study"].nunique() > 1)]
    charts = [map_chart(result, colouring, title=f"By {colouring.name}") for colouring in colourings]
    return Finding(
        f"UMAP places the {len(result.samples):,} samples by all {result.gene_total:,} genes that vary.",
        [Figure("map", "The samples on one map", [charts])],
        result.caveats,
        method=f"{map_caption(result)}. Layouts were computed by {_ENGINES[result.settings.engine]}.",
        is_main=False,
    )


def grid(result: GridResult, cohort: Cohort) -> Finding:
    view = GridSheet()
    chart = grid_chart(result, by_class(cohort), view)
    if not isinstance(chart, Chart):
        raise UserError(chart)
    score, table = usable_score(result, view.grid_score), grid_table(result, view.grid_score)
    best = table.data.iloc[0]
    axes = "; ".join(
        f"{axis} {listing(METRIC_NAMES.get(str(value), value) for value in values)}"
        for axis, values in AXES.items()
    )
    return Finding(
        f"Of {count(len(table.data), 'combination')} of settings, the best {score} is with "
        f"{best['gene_count']:,} genes, n_neighbors {best['n_neighbors']}, min_dist {best['min_dist']:g} and "
        f"{METRIC_NAMES[best['metric']]} distance.",
        [Figure("grid", "One sheet of the grid", [[chart]]), Excerpt("grid", table, BEST_CELLS)],
        result.caveats,
        method=f"A map was made for each combination of {axes} that the cohort's size allows. Each was scored by "
        "between- over within-class distance (separation), silhouette and trustworthiness. The scores chose no "
        "setting of any other step.",
        is_main=False,
    )


def consensus(result: DbuResult, cohort: Cohort, asked: DbuSettings) -> Finding:
    charts, votes = consensus_charts(result, cohort), votes_table(result)
    doubtful = int((votes.data["status"] != "").sum())
    return Finding(
        _consensus_summary(result) + circularity(result.circular),
        [
            Figure(
                "consensus",
                "Density-based UMAP (DBU)",
                [[charts["iterations"], charts["alluvial"]], [charts["votes"], charts["coassociation"]]],
            ),
            Figure("radius", "The cluster radius", [[charts["elbow"], charts["sweep"]]]),
            Excerpt("votes", votes, min(max(doubtful, FEWEST_VOTES), MOST_VOTES)),
        ],
        result.caveats,
        method=f"DBU ran {dbu_method(result)}. {_choice(asked)}Consensus groups were cut from the co-association "
        "matrix, each iteration's clusters were matched to them by overlap, and a sample with under "
        f"{result.settings.vote_threshold:.0%} of the votes was called ambiguous. Purity is the share of "
        "labelled samples in a group whose commonest class is theirs, and concordance the share that the best "
        "one-to-one match of groups to classes gets right; ambiguous samples count as wrong in both.",
        key_figures=key_figures(result),
    )


def _choice(asked: DbuSettings) -> str:
    chosen = [name for name in ("n_neighbors", "eps") if getattr(asked, name) == "auto"]
    return f"A pilot run that saw no labels chose {listing(chosen)}. " if chosen else ""


def _consensus_summary(result: DbuResult) -> str:
    ambiguous = int((result.calls["group"] == AMBIGUOUS).sum())
    found = f"{result.settings.iterations:,} maps vote for {count(len(result.groups), 'group')}"
    found += f" and leave {count(ambiguous, 'sample')} ambiguous." if ambiguous else "."
    if len(result.groups) < 2:
        return f"{result.settings.iterations:,} maps find no stable split of these samples."
    if (agreement := result.agreement) is None:
        return found
    found += f" {share_text(agreement.pure, agreement.labelled)} fall in a group of their own class"
    if free := result.label_free_agreement:
        return f"{found} when the labels guide the correction, and {free.purity:.1%} when they do not."
    return f"{found}."
