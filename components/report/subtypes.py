"""What the report says about the subtype tree."""

import pandas as pd

from analysis.cohort.labels import in_class_order
from analysis.cohort.model import Cohort
from analysis.subtypes.result import SubtypesResult
from analysis.subtypes.screening import MOST_STUDY_SHARE
from analysis.subtypes.settings import Predictor
from analysis.wording import count, listing
from components.captions import corrected
from components.chart import Chart
from components.colouring import by_class, by_study
from components.report.cells import share_text
from components.report.document import Excerpt, Figure, Finding, in_pairs
from components.subtypes.accuracy import accuracy_chart, scheme_confusion
from components.subtypes.charts import node_charts, subtype_tables
from components.subtypes.studies import mds_chart, study_dendrogram
from components.subtypes.tree import tree_chart
from components.subtypes.words import (
    NO_SCORE,
    SCHEME_NAMES,
    cohort_scores,
    headline,
    method,
    quoted_scheme,
    scheme_phrase,
    shown_scores,
)
from components.table import Table
from components.theme import class_colours

PREDICTOR: Predictor = "centroid"
MOST_DENDROGRAMS, MOST_NODES_DRAWN, MOST_MISTAKES = 6, 6, 25


def studies(result: SubtypesResult, cohort: Cohort) -> Finding:
    sizes = result.samples["study"].value_counts()
    colourings = [*[by_study(cohort)] * (len(sizes) > 1), by_class(cohort)]
    largest = [each for each in result.clusterings if each.study in sizes.index[:MOST_DENDROGRAMS]]
    dendrograms = [study_dendrogram(result, clustering, cohort) for clustering in largest]
    cut = [f"Only the {len(largest)} largest studies are drawn."] * (len(largest) < len(result.clusterings))
    return Finding(
        f"The {len(result.samples):,} labelled samples are scaled together without correction, and each study is "
        "clustered by itself.",
        [
            Figure("scaling", "Multidimensional scaling", [[mds_chart(result, each) for each in colourings]]),
            Figure("dendrograms", "Hierarchical clustering within studies", in_pairs(dendrograms)),
        ],
        cut,
        is_main=False,
    )


def tree(result: SubtypesResult, cohort: Cohort) -> Finding:
    nodes, settings = result.nodes, result.settings
    exhibits: list[Figure | Excerpt] = [
        Figure("tree", "The tree of signatures", [[tree_chart(result, class_colours(cohort), PREDICTOR)]])
    ]
    for number, node in enumerate(nodes[:MOST_NODES_DRAWN], 1):
        charts = node_charts(result, node, cohort)
        # Why a step was skipped is among the caveats.
        narrowing = [chart for name in ("steps", "integrative") if isinstance(chart := charts[name], Chart)]
        exhibits.append(
            Figure(f"node-{number}", f"Node {number}: {node.split.name}", [narrowing, [charts["heatmap"]]])
        )
    cut = [f"Only the first {MOST_NODES_DRAWN} nodes are drawn."] * (len(nodes) > MOST_NODES_DRAWN)
    correction = corrected(settings) or ", with no batch correction"
    filtering = "study" if settings.filter_studies == "all" else "study that holds both sides"
    return Finding(
        f"The tree has {count(len(nodes), 'node')} of {len(nodes[0].genes)} genes: "
        f"{'; '.join(node.split.name for node in nodes)}. Its caveats stand with its accuracy, in the next section.",
        [*exhibits, Excerpt("node-genes", _node_genes(result))],
        cut,
        method=f"Each sample was mapped by rank onto one distribution{correction}. At each node, a gene "
        f"had to lie {settings.filter_fold:g}-fold from its median in {settings.filter_share:.0%} of the samples of "
        f"each {filtering}, reach an integrative correlation of {settings.min_integrative:g} between studies that "
        f"share two classes, and have a rank-product p and pfp under {settings.max_pfp:g}. Where a study held one "
        f"side only, at most {MOST_STUDY_SHARE:.0%} of the gene's difference could be due to study. "
        f"Greedy pairs then chose {len(nodes[0].genes)} genes. A node's figure shows any step that its studies did "
        "not allow, or that too few genes passed.",
        is_main=False,
    )


def accuracy(result: SubtypesResult, *, simulated: bool) -> Finding:
    settings, tables = result.settings, subtype_tables(result, PREDICTOR, simulated=simulated)
    scheme = quoted_scheme(result, PREDICTOR)
    confusions = {each: scheme_confusion(result, each, PREDICTOR) for each in SCHEME_NAMES}
    quoted = [confusions.pop(scheme)] if scheme else []
    others = [
        each for each in (*confusions.values(), accuracy_chart(result, PREDICTOR)) if isinstance(each, Chart)
    ]
    tables = {name: table for name, table in tables.items() if table != NO_SCORE}
    return Finding(
        _accuracy_summary(result),
        [
            Excerpt("external-cohorts", tables.get("external")),
            Figure("accuracy", "Held-out calls", [quoted]),
            Excerpt("mistakes", tables.get("mistakes"), MOST_MISTAKES),
        ],
        result.caveats,
        method=f"{method(result, PREDICTOR)} made the calls shown. The Bayesian compound covariate predictor, "
        f"with no call under a posterior of {settings.min_posterior:g}, was tested too, and both with "
        f"{listing(settings.sizes)} genes. A sample is "
        f"wrong if any step is. Cross-validation (seed {settings.seed}) repeats every step from the filter on in each "
        "fold. For another cohort the tree is refitted on the shared genes, and repeats of training specimens "
        "are not scored.",
        key_figures=[headline(result, PREDICTOR)],
        folded=[
            Figure("other-accuracies", "Held-out calls by scheme and class", in_pairs(others)),
            Excerpt("correct-by-class", tables.get("table-2")),
            Excerpt("errors-by-size", tables.get("table-3")),
            Excerpt("correct-by-node", tables.get("nodes")),
        ],
    )


def _accuracy_summary(result: SubtypesResult) -> str:
    classes, scheme = listing(in_class_order(result.samples["label"])), quoted_scheme(result, PREDICTOR)
    if scheme is None:
        return f"The accuracy of a tree for {classes} cannot be measured. {headline(result, PREDICTOR)[1]}"
    row = shown_scores(result, PREDICTOR).to_dict("index")[scheme]
    only = f", scoring only {listing(row['classes'])}" * (listing(row["classes"]) != classes)
    cohorts = cohort_scores(result, PREDICTOR)
    each = f" By cohort, {'; '.join(cohorts)}." * (len(cohorts) > 1)
    score = share_text(row["correct"], row["n"])
    return f"A tree for {classes} calls {score} right {scheme_phrase(result, scheme)}{only}.{each}"


def _node_genes(result: SubtypesResult) -> Table:
    rows = [
        (number, side, ", ".join(genes))
        for number, node in enumerate(result.nodes, 1)
        for side, genes in node.genes.groupby("higher_in")["gene"]
    ]
    table = pd.DataFrame(rows, columns=["node", "higher_in", "genes"])
    return Table(table, "The genes of each node", "In the order chosen.", wide=("genes",))
