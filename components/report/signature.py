"""What the report says about markers, the signature and its validation."""

from dataclasses import replace

from analysis.cohort.labels import in_class_order
from analysis.cohort.model import Cohort
from analysis.errors import UserError
from analysis.markers.settings import PAPER_GROUPS
from analysis.markers.table import MarkersResult
from analysis.markers.views import GeneResult
from analysis.reproduction.rows import Attempt
from analysis.signature.accuracy import Accuracy
from analysis.signature.external import AccuracyResult
from analysis.signature.selection import SignatureResult
from analysis.signature.trial import PAN_RENAL_CLASS
from analysis.signature.validation import ClusterValidation, DbuValidation
from analysis.wording import count, listing
from components.chart import Chart
from components.consensus.groups import dbu_method
from components.markers import table as marker_tables
from components.markers.gene import dot_chart, roc_chart
from components.markers.groups import contrast_method
from components.markers.volcano import MAX_P_ADJ, volcano_chart
from components.report.document import Excerpt, Figure, Finding, in_pairs
from components.signature.accuracy import accuracy_figure, accuracy_sentence, scores_table
from components.signature.funnel import (
    accuracy_chart,
    cogs_table,
    funnel_chart,
    key_figures,
    signature_table,
)
from components.signature.validation import cluster_charts, dbu_charts

STRONGEST_MARKERS, PANEL_PIXELS = 10, 300
RULE = (
    "Each sample was quantile-normalised, alone, to the training data over the genes that both measure, and "
    "called by a weighted vote of its genes' distances from the midpoint of the two groups."
)


def markers(result: MarkersResult, gene: GeneResult, cohort: Cohort) -> Finding:
    table = result.table
    closer = _low(dot_chart(gene, cohort), roc_chart(gene))
    return Finding(
        f"{(table['p_adj'] < MAX_P_ADJ).sum():,} of {count(len(table), 'gene')} differ between "
        f"{listing(result.groups)} at adjusted p < {MAX_P_ADJ}. The largest t belong to {listing(table.index[:4])}.",
        [
            Figure(
                "markers",
                "Markers of {} against {}".format(*result.groups),
                [[volcano_chart(result, cohort)], closer],
            ),
            Excerpt("markers", marker_tables.marker_table(result), STRONGEST_MARKERS),
        ],
        result.caveats + gene.caveats,
        method=f"{result.groups[0]} ({result.sizes[0]:,} samples) was compared with {result.groups[1]} "
        f"({result.sizes[1]:,}) by a {contrast_method(result.settings, cohort)}, with the Benjamini-Hochberg "
        "adjustment. Each gene's cut is the one that maximises sensitivity plus specificity.",
        key_figures=marker_tables.key_figures(result),
    )


def funnel(result: SignatureResult, accuracy: AccuracyResult) -> Finding:
    if result.table.empty:
        raise UserError(result.why_empty or "Every gene that passes the funnel is dropped.")
    settings = result.settings
    charts = _low(funnel_chart(result), accuracy_chart(result))
    about_cogs = result.tests_cogs and set(result.groups) == set(PAPER_GROUPS)
    by_hand = {"Pinned": settings.pin, "Dropped": settings.drop}
    return Finding(
        f"{accuracy_sentence(accuracy.headline, accuracy.name)} The funnel chooses "
        f"{count(len(result.table), 'gene')} for {result.groups[0]} against {result.groups[1]}.",
        [
            Figure("signature", "Choosing the signature", [charts]),
            Excerpt("accuracy", scores_table([*accuracy.external, accuracy.home])),
            Excerpt("signature", signature_table(result)),
            Excerpt("cogs", cogs_table(result) if about_cogs else None),
        ],
        [*filter(None, [result.why_empty]), *result.caveats],
        method=f"Genes had to pass these thresholds in turn: {'; '.join(result.funnel['step'][1:-1])}. Up to "
        f"{settings.size} were taken by the margin between the groups, up and down in turn. "
        + "".join(f"{how}: {listing(genes, len(genes))}. " for how, genes in by_hand.items() if genes)
        + f"{RULE} Held-out accuracy is from {result.fold_count}-fold cross-validation "
        f"(seed {settings.seed}) that repeats every step in each fold and never splits a specimen or patient. "
        "Intervals are Wilson's, and Newcombe's for the AUC.",
        key_figures=[accuracy_figure(accuracy.headline, accuracy.name), *key_figures(result)],
    )


def trial(
    accuracy: Accuracy | None,
    clustered: Attempt[ClusterValidation],
    voted: Attempt[DbuValidation],
    cohort: Cohort,
    name: str,
) -> Finding:
    """The rule's result, if another chapter does not give it, and then the paper's clustering."""
    if isinstance(clustered, UserError):
        if accuracy is None or accuracy.unmeasured:
            raise clustered
        found = Finding("", [], [f"{cohort.name} was not clustered. {clustered}"])
    else:
        found = _clustering(clustered, voted, cohort)
    if accuracy is None:
        return replace(found, is_main=False)
    return replace(
        found,
        summary=accuracy_sentence(accuracy, name),
        text=[found.summary] * bool(found.summary),
        key_figures=[accuracy_figure(accuracy, name)],
        method=f"{RULE} {found.method}".strip(),
        is_main=not accuracy.unmeasured,
    )


def _clustering(clustered: ClusterValidation, voted: Attempt[DbuValidation], cohort: Cohort) -> Finding:
    name, charts = clustered.signature.name, cluster_charts(clustered, cohort)
    caveats = list(clustered.caveats)
    maps = [replace(charts["map"], height=PANEL_PIXELS)]
    method = (
        f"The {len(clustered.clusters.samples):,} samples were clustered on z-scores of "
        f"{count(clustered.clusters.gene_count, 'gene')} by uncentred correlation with average linkage, "
        "and the tree was cut into as many clusters as classes."
    )
    summary = [_clustering_sentence(clustered)]
    if isinstance(voted, UserError):
        caveats.append(f"DBU was not run. {voted}")
    else:
        maps += dbu_charts(voted, cohort).values()
        maps[0] = replace(maps[0], height=maps[1].height)
        caveats += voted.caveats
        method += f" DBU ran {dbu_method(voted.dbu)}."
        summary += _voting_sentences(voted)
    if clustered.circular:
        summary.append("This is circular: these samples' labels chose the genes.")
    return Finding(
        " ".join(summary),
        [
            Figure("heatmap", f"{cohort.name} clustered on {name}", [[charts["heatmap"]]]),
            Figure("maps", f"{cohort.name} mapped on {name}", in_pairs(maps)),
        ],
        caveats,
        method,
    )


def _low(*charts: Chart | str) -> list[Chart | str]:
    return [chart if isinstance(chart, str) else replace(chart, height=PANEL_PIXELS) for chart in charts]


def _clustering_sentence(result: ClusterValidation) -> str:
    genes = f"On {count(result.clusters.gene_count, 'gene')}"
    if (found := result.clusters.agreement) is None:
        return f"{genes}, the samples are clustered, but agreement with the labels cannot be measured."
    classes = in_class_order(result.clusters.samples["label"])
    is_meant = set(result.signature.higher_in.values()) <= set(classes)
    return (
        f"{genes}, the clusters agree with the labels ({listing(classes)}) "
        f"for {found.correct:,} of {found.labelled:,} samples."
        + ("" if is_meant else " The genes were chosen for other classes.")
    )


def _voting_sentences(result: DbuValidation) -> list[str]:
    found = result.dbu.agreement
    agreement = (
        [f"DBU's groups have a purity of {found.purity:.1%}."] if found and len(result.dbu.groups) > 1 else []
    )
    if (pan := result.pan_renal) is None or pan.label != PAN_RENAL_CLASS:
        return agreement
    return [
        *agreement,
        f"Beside the other tumours, DBU keeps {pan.together:,} of {pan.total:,} {pan.label} in one group, with "
        f"{count(pan.others, 'sample') if pan.others else 'no sample'} of another class.",
    ]
