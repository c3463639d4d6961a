"""What the report says about the samples, their correction, the maps and the consensus."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from renalmap.analysis.cohort.design import class_counts, confounding
from renalmap.analysis.cohort.labels import RENAL_NAMES
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.dbu import AMBIGUOUS, DbuResult
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding.engines import MOST_SAMPLES_FOR_ALL_PAIRS
from renalmap.analysis.embedding.grid import AXES, GridResult
from renalmap.analysis.embedding.map import MapResult
from renalmap.analysis.errors import UserError
from renalmap.analysis.selection.prepare import DESCRIPTIONS
from renalmap.analysis.selection.quality import QualityResult
from renalmap.analysis.selection.subset import selection_caveats
from renalmap.analysis.settings import Selection
from renalmap.analysis.wording import count, listing
from renalmap.components.captions import METRIC_NAMES, circularity, umap_method
from renalmap.components.consensus.summary import dbu_method
from renalmap.components.data import design_table, duplicates_table
from renalmap.components.maps import map_caption
from renalmap.components.outputs import Outputs, Table
from renalmap.components.report.document import Excerpt, Figure, Finding, in_pairs, share_text
from renalmap.components.report.methods import data_method

MOST_DUPLICATES = 15

BEST_CELLS, FEWEST_VOTES, MOST_VOTES = 5, 5, 30


def samples(whole: Cohort, selected: Cohort, others: Sequence[Cohort]) -> Finding:
    sizes = listing(f"{size:,} {name}" for name, size in class_counts(selected).sum().items())
    left_out = len(whole.samples) - len(selected.samples)
    designs = [
        Excerpt(
            "samples", replace(design_table(cohort), title=f"Samples of {cohort.name} by study and class")
        )
        for cohort in (selected, *others)
    ]
    classes = {name for cohort in (selected, *others) for name in cohort.classes}
    meanings = [f"{name}, {meaning}" for name, meaning in RENAL_NAMES.items() if name in classes - {"normal"}]
    return Finding(
        f"The cohort has {count(len(selected.genes), 'gene')} and {count(len(selected.samples), 'sample')}: {sizes}."
        + (f" Another {left_out:,} are excluded or outside the filter." if left_out else ""),
        [*designs, Excerpt("duplicates", duplicates_table(selected), MOST_DUPLICATES)],
        [*selection_caveats(selected, None), *confounding(selected)],
        method=data_method(whole, selected, others),
        text=[f"Abbreviations: {'; '.join(meanings)}."] if meanings else [],
    )


def correction(shown: Outputs[QualityResult | None], cohort: Cohort) -> Finding:
    result, charts = shown.result, [draw() for draw in shown.figures.values()]
    assert result is not None
    if len(cohort.studies) < 2:
        summary = "The samples are from one study, so there is no batch to correct."
        return Finding(
            summary,
            [Figure("projections", "The samples in two dimensions", in_pairs(charts))],
            result.caveats,
            is_main=False,
        )
    summary = f"The {len(cohort.studies)} studies were {DESCRIPTIONS[result.settings.correction]}."
    return Finding(
        summary,
        [Figure("correction", "Studies and classes before and after correction", in_pairs(charts))],
        result.caveats,
        method=f"Before mapping and clustering, the studies of {cohort.name} were {_how(result.settings)}.",
        is_main=False,
    )


def _how(settings: Selection) -> str:
    if settings.correction == "none":
        return DESCRIPTIONS["none"]
    reference = f", towards {settings.reference_study}" if settings.reference_study else ""
    return f"{DESCRIPTIONS[settings.correction]}{reference}, over all samples and before any subset was taken"


def maps(shown: Sequence[Outputs[tuple[MapResult, object]]]) -> Finding:
    result = shown[0].result[0]
    return Finding(
        f"The map is a {map_caption(result)}.",
        [Figure("map", "The samples on one map", [[each.figure("map") for each in shown]])],
        result.caveats,
        method=f"The samples were mapped by UMAP on {umap_method(result.settings)}. {_engine(result.settings.engine)}",
        is_main=False,
    )


def _engine(name: str) -> str:
    if name == "umap-learn":
        return f"Layouts were computed by umap-learn {version(name)}."
    return (
        "Layouts were computed by RenalMap's implementation, which for up to "
        f"{MOST_SAMPLES_FOR_ALL_PAIRS} samples replaces the sampled gradient by its expectation over all pairs."
    )


def grid(shown: Outputs[GridResult]) -> Finding:
    result, chart, table = shown.result, shown.figure("grid"), shown.listing("cells")
    if not isinstance(table, Table):
        raise UserError(str(chart))
    best = table.data.iloc[0]
    axes = listing(
        f"{axis} ({', '.join(METRIC_NAMES.get(str(value), str(value)) for value in values)})"
        for axis, values in AXES.items()
    )
    return Finding(
        f"Of {count(len(table.data), 'combination')} of settings, the best score is with "
        f"{best['gene_count']:,} genes, n_neighbors {best['n_neighbors']}, min_dist {best['min_dist']:g} and "
        f"{METRIC_NAMES[best['metric']]} distance.",
        [Figure("grid", "One sheet of the grid", [[chart]]), Excerpt("grid", table, BEST_CELLS)],
        result.caveats,
        method=f"A grid search made a map for each combination of {axes} that the cohort's size allowed, and scored "
        "it by the ratio of between- to within-class distance, silhouette and trustworthiness. These scores chose "
        "no setting of any other step.",
        is_main=False,
    )


def consensus(shown: Outputs[DbuResult], asked: DbuSettings) -> Finding:
    result, figure = shown.result, shown.figure
    doubtful = len({*result.discordant, *result.calls.index[result.calls["group"] == AMBIGUOUS]})
    doubt = f"with under {asked.vote_threshold:.0%} of the votes"
    if asked.group_count != "auto":
        doubt = "outside every group of the cut"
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
        method=f"Groups were found by density-based UMAP (DBU), which ran {dbu_method(result)}. "
        f"{_choice(asked)}Consensus groups were cut from the co-association matrix, each iteration's clusters voted "
        f"for the group that they overlapped most, and a sample {doubt} was called ambiguous."
        + (
            " Purity was the share of labelled samples in a group whose commonest class was their own, with "
            "ambiguous samples counted as wrong."
        )
        * bool(result.agreement),
        key_figures=shown.headline,
    )


def _choice(asked: DbuSettings) -> str:
    chosen = [name for name in ("n_neighbors", "eps") if asked.flat()[name] == "auto"]
    return f"A pilot run chose {listing(chosen)} by the stability of the groups. " if chosen else ""


def _consensus_summary(result: DbuResult) -> str:
    ambiguous = int((result.calls["group"] == AMBIGUOUS).sum())
    verb = "vote for" if result.settings.group_count == "auto" else "are cut into"
    found = f"{result.settings.iterations:,} maps {verb} {count(len(result.groups), 'group')}"
    found += f" and leave {count(ambiguous, 'sample')} ambiguous." if ambiguous else "."
    if len(result.groups) < 2:
        return f"{result.settings.iterations:,} maps find no stable split of these samples."
    if (agreement := result.agreement) is None:
        return found
    found += f" {share_text(agreement.pure, agreement.labelled)} fall in a group of their own class"
    if free := result.label_free_agreement:
        return f"{found} when the labels guide the correction, and {free.purity:.1%} when they do not."
    return f"{found}."
