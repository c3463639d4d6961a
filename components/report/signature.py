"""What the report says about markers, the signature and its validation."""

from dataclasses import replace

from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.errors import UserError
from renalmap.analysis.markers.settings import PAPER_GROUPS
from renalmap.analysis.markers.table import GeneResult, MarkersResult
from renalmap.analysis.reproduction.rows import Attempt
from renalmap.analysis.signature.clustering import ClusterValidation, DbuValidation
from renalmap.analysis.signature.cogs import cogs
from renalmap.analysis.signature.external import PAN_RENAL_CLASS, AccuracyResult
from renalmap.analysis.signature.rule import Accuracy
from renalmap.analysis.signature.selection import SignatureResult
from renalmap.analysis.wording import count, listing
from renalmap.components.consensus.summary import dbu_method
from renalmap.components.markers.contrast import MAX_P_ADJ, contrast_method, threshold
from renalmap.components.outputs import Chart, Outputs
from renalmap.components.report.document import Excerpt, Figure, Finding, in_pairs
from renalmap.components.signature.panels import GENE_PANELS
from renalmap.components.signature.validation import accuracy_figure, accuracy_sentence

STRONGEST_MARKERS, PANEL_PIXELS, CURVE_PIXELS = 10, 300, 190
RULE = (
    "To call a sample, it was quantile-normalised alone to the training data, over the genes that both measured; "
    "each gene then cast a weighted vote by its distance from the midpoint of the two groups."
)
INTERVALS = (
    "For accuracies, 95% intervals were by Wilson's method, and for a rule's AUC by Newcombe's method."
)
CLUSTERING = (
    "As in the 2022 paper, samples were also clustered on a signature's genes alone: hierarchically, on z-scores "
    "with uncentred correlation and average linkage, cut into as many clusters as classes."
)
PUBLISHED = (
    "The published COGS signature was applied unchanged, with the cut points and fold changes of its paper and "
    "each gene's direction from GSE19982."
)


def markers(shown: Outputs[MarkersResult], gene: Outputs[GeneResult], cohort: Cohort) -> Finding:
    result, table = shown.result, shown.result.table
    closer = _low(gene.figure("gene"), gene.figure("roc"))
    return Finding(
        f"{(table['p_adj'] < MAX_P_ADJ).sum():,} of {count(len(table), 'gene')} differ between "
        f"{listing(result.groups)} at {threshold(result)}. The strongest are {listing(table.index[:4])}.",
        [
            Figure(
                "markers",
                "Markers of {} against {}".format(*result.groups),
                [[shown.figure("volcano")], closer],
            ),
            Excerpt("markers", shown.listing("markers"), STRONGEST_MARKERS),
        ],
        [*shown.caveats, *gene.caveats],
        method=f"Gene by gene, {result.groups[0]} (n = {result.sizes[0]:,}) was compared with {result.groups[1]} "
        f"(n = {result.sizes[1]:,}) as in limma, by a {contrast_method(result.settings, cohort)}"
        f"{', counting each specimen once' * (result.settings.repeats == 'once')}. P-values were adjusted by "
        "Benjamini and Hochberg's method. Each gene's cut maximised sensitivity plus specificity, and the interval "
        "of its area under the ROC curve (AUC) was by DeLong's method or, at an AUC of 1, Newcombe's method.",
    )


def funnel(
    shown: Outputs[SignatureResult], quoted: Outputs[AccuracyResult], sized: Attempt[Outputs[object]]
) -> Finding:
    result, accuracy = shown.result, quoted.result
    if result.table.empty:
        raise UserError(result.why_empty or "Every gene that passes the funnel is dropped.")
    settings = result.settings
    charts = _low(shown.figure("funnel"), shown.figure("accuracy"))
    by_dbu = None if isinstance(sized, UserError) else sized.figure("dbu_by_size")
    # Another cohort's result has a chapter of its own, unless there is none to give.
    stated = accuracy.headline if accuracy.headline.unmeasured else accuracy.home
    about_cogs = set(result.groups) == set(PAPER_GROUPS)
    by_hand = {"included": settings.pin, "excluded": settings.drop}
    thresholds = (
        f"{step[0].lower()}{step[1:]}".replace("aUC", "AUC") for step in result.funnel["step"][1:-1]
    )
    choice = (
        f"For the signature, a gene had to pass these thresholds: {'; '.join(thresholds)}. Up to {settings.size} were "
        "taken by their margin (the higher group's 10th percentile less the other's 90th), from the two directions "
        "in turn."
    )
    held_out = (
        f"Accuracy was estimated by {result.fold_count}-fold cross-validation (seed {settings.seed}), in which the "
        "tests, the choice of genes and the rule were repeated in each fold, and no specimen or patient was split."
    )
    statements = [
        choice,
        *(f"By hand, we {how} {listing(genes, len(genes))}." for how, genes in by_hand.items() if genes),
        RULE,
        *([] if result.held_out.unmeasured else [held_out, INTERVALS]),
    ]
    if isinstance(by_dbu, Chart):
        statements.append(
            "Signature sizes were also scored by the purity of DBU's groups in one half of the samples, on genes "
            "chosen in the other half, beside that of labels shuffled within studies."
        )
    return Finding(
        f"The funnel chooses {count(len(result.table), 'gene')} for {result.groups[0]} against {result.groups[1]}. "
        f"{accuracy_sentence(stated, accuracy.name)}",
        [
            Figure(
                "signature",
                "Choosing the signature",
                [charts, [replace(by_dbu, height=CURVE_PIXELS) if isinstance(by_dbu, Chart) else None]],
            ),
            Excerpt("accuracy", quoted.listing("scores")),
            Excerpt("signature", shown.listing("signature")),
            Excerpt("cogs", shown.listing("cogs") if about_cogs else None),
        ],
        [*filter(None, [result.why_empty]), *result.caveats],
        method="\n".join(statements),
        key_figures=[accuracy_figure(stated, accuracy.name), *shown.headline],
    )


def trial(
    accuracy: Accuracy | None,
    clustered: Attempt[Outputs[ClusterValidation]],
    voted: Attempt[Outputs[DbuValidation]],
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
    applied = (
        PUBLISHED
        if name == cogs().name
        else f"The rule was locked and applied to {cohort.name}, where no specimen seen in training was counted."
    )
    return replace(
        found,
        summary=accuracy_sentence(accuracy, name),
        text=[found.summary] * bool(found.summary),
        method="\n".join([applied, RULE, INTERVALS, found.method]),
        is_main=not accuracy.unmeasured,
    )


def _clustering(
    shown: Outputs[ClusterValidation], voted: Attempt[Outputs[DbuValidation]], cohort: Cohort
) -> Finding:
    clustered, caveats, maps = shown.result, list(shown.caveats), [shown.figure("map")]
    name = clustered.signature.name
    method = CLUSTERING
    summary = [_clustering_sentence(clustered)]
    if isinstance(voted, UserError):
        caveats.append(f"DBU was not run. {voted}")
    else:
        maps += [draw() for draw in voted.figures.values()]
        caveats += voted.caveats
        method += f"\nIn {cohort.name}, DBU ran {dbu_method(voted.result.dbu)}."
        summary += _voting_sentences(voted.result)
    if clustered.circular:
        summary.append("This is circular: these samples' labels chose the genes.")
    return Finding(
        " ".join(summary),
        [
            Figure("genes", f"Each gene of {name} in {cohort.name}", [list(map(shown.figure, GENE_PANELS))]),
            Figure("heatmap", f"{cohort.name} clustered on {name}", [[shown.figure("heatmap")]]),
            Figure("maps", f"{cohort.name} mapped on {name}", in_pairs(_low(*maps))),
        ],
        caveats,
        method,
    )


def _low(*charts: Chart | str | None) -> list[Chart | str | None]:
    return [replace(chart, height=PANEL_PIXELS) if isinstance(chart, Chart) else chart for chart in charts]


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
