"""What the report says about the map, the grid and the consensus."""

from collections.abc import Sequence

from renalmap.analysis.consensus.dbu import AMBIGUOUS, DbuResult
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding.grid import AXES, GridResult
from renalmap.analysis.embedding.map import MapResult
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import count, listing
from renalmap.components.captions import METRIC_NAMES, circularity
from renalmap.components.consensus.groups import dbu_method
from renalmap.components.embedding.map import map_caption
from renalmap.components.outputs import Outputs
from renalmap.components.report.cells import share_text
from renalmap.components.report.document import Excerpt, Figure, Finding
from renalmap.components.table import Table

BEST_CELLS, FEWEST_VOTES, MOST_VOTES = 5, 5, 30
_ENGINES = {
    "numba": "RenalMap's implementation of UMAP, which replaces the sampled gradient by its expectation over all pairs",
    "umap-learn": "umap-learn",
}


def maps(shown: Sequence[Outputs[tuple[MapResult, object]]]) -> Finding:
    result = shown[0].result[0]
    return Finding(
        f"{map_caption(result)}.",
        [Figure("map", "The samples on one map", [[each.figure("map") for each in shown]])],
        result.caveats,
        method=f"{map_caption(result)}. Layouts were computed by {_ENGINES[result.settings.engine]}.",
        is_main=False,
    )


def grid(shown: Outputs[GridResult]) -> Finding:
    result, chart, table = shown.result, shown.figure("grid"), shown.listing("cells")
    if not isinstance(table, Table):
        raise UserError(chart)
    best = table.data.iloc[0]
    axes = "; ".join(
        f"{axis} {listing(METRIC_NAMES.get(str(value), value) for value in values)}"
        for axis, values in AXES.items()
    )
    return Finding(
        f"Of {count(len(table.data), 'combination')} of settings, the best score is with "
        f"{best['gene_count']:,} genes, n_neighbors {best['n_neighbors']}, min_dist {best['min_dist']:g} and "
        f"{METRIC_NAMES[best['metric']]} distance.",
        [Figure("grid", "One sheet of the grid", [[chart]]), Excerpt("grid", table, BEST_CELLS)],
        result.caveats,
        method=f"A map was made for each combination of {axes} that the cohort's size allows. Each was scored by "
        "between- over within-class distance (separation), silhouette and trustworthiness. The scores chose no "
        "setting of any other step.",
        is_main=False,
    )


def consensus(shown: Outputs[DbuResult], asked: DbuSettings) -> Finding:
    result, figure = shown.result, shown.figure
    doubtful = len({*result.discordant, *result.calls.index[result.calls["group"] == AMBIGUOUS]})
    return Finding(
        _consensus_summary(result) + circularity(result.circular),
        [
            Figure(
                "consensus",
                "Density-based UMAP (DBU)",
                [[figure("iterations"), figure("alluvial")], [figure("votes"), figure("coassociation")]],
            ),
            Figure("radius", "The cluster radius", [[figure("elbow"), figure("sweep")]]),
            Excerpt("votes", shown.listing("calls"), min(max(doubtful, FEWEST_VOTES), MOST_VOTES)),
        ],
        result.caveats,
        method=f"DBU ran {dbu_method(result)}. {_choice(asked)}Consensus groups were cut from the co-association "
        "matrix, each iteration's clusters were matched to them by overlap, and a sample with under "
        f"{result.settings.vote_threshold:.0%} of the votes was called ambiguous. Purity is the share of "
        "labelled samples in a group whose commonest class is theirs, and concordance the share that the best "
        "one-to-one match of groups to classes gets right; ambiguous samples count as wrong in both.",
        key_figures=shown.headline,
    )


def _choice(asked: DbuSettings) -> str:
    chosen = [name for name in ("n_neighbors", "eps") if asked.flat()[name] == "auto"]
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
