"""What the report says about the subtype tree."""

from dataclasses import replace

import pandas as pd

from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.subtypes.result import SubtypesResult
from renalmap.analysis.subtypes.screening import MOST_STUDY_SHARE
from renalmap.analysis.subtypes.settings import Predictor
from renalmap.analysis.wording import count, listing
from renalmap.components.captions import corrected
from renalmap.components.outputs import Chart, Outputs, Table
from renalmap.components.report.document import Excerpt, Figure, Finding, in_pairs, share_text
from renalmap.components.subtypes.summary import (
    NO_SCORE,
    SCHEME_NAMES,
    cohort_scores,
    headline,
    quoted_scheme,
    scheme_phrase,
    shown_scores,
)

MOST_DENDROGRAMS, MOST_NODES_DRAWN, MOST_MISTAKES = 6, 6, 25
NARROWING_PIXELS = 140  # leaves a printed page room for a heatmap of 50 genes


def studies(shown: Outputs[SubtypesResult]) -> Finding:
    result, sizes = shown.result, shown.result.samples["study"].value_counts()
    scalings = [shown.figure(key) for key in ("mds-study", "mds-class")[len(sizes) == 1 :]]
    largest = [
        number
        for number, each in enumerate(result.clusterings, 1)
        if each.study in sizes.index[:MOST_DENDROGRAMS]
    ]
    dendrograms = [shown.figure(f"dendrogram-{number}") for number in largest]
    cut = [f"Only the {len(largest)} largest studies are drawn."] * (len(largest) < len(result.clusterings))
    return Finding(
        f"The {len(result.samples):,} labelled samples are scaled and clustered without correction"
        f"{', the clustering within each study' * (len(sizes) > 1)}.",
        [
            Figure("scaling", "Multidimensional scaling", [scalings]),
            Figure("dendrograms", "Hierarchical clustering within studies", in_pairs(dendrograms)),
        ],
        cut,
        is_main=False,
    )


def tree(shown: Outputs[SubtypesResult]) -> Finding:
    result, nodes = shown.result, shown.result.nodes
    exhibits: list[Figure | Excerpt] = [Figure("tree", "The tree of signatures", [[shown.figure("tree")]])]
    drawn = [number for number in range(1, len(nodes) + 1) if f"node-{number}-steps" in shown.figures]
    for number in drawn[:MOST_NODES_DRAWN]:
        *narrowing, heatmap = (
            shown.figure(f"node-{number}-{key}") for key in ("steps", "integrative", "heatmap")
        )
        # Why a step was skipped is among the caveats.
        rows: list[list[Chart | str | None]] = [
            [replace(chart, height=NARROWING_PIXELS) for chart in narrowing if isinstance(chart, Chart)],
            [heatmap],
        ]
        exhibits.append(Figure(f"node-{number}", f"Node {number}: {nodes[number - 1].split.name}", rows))
    cut = [f"Only the first {MOST_NODES_DRAWN} nodes are drawn."] * (len(drawn) > MOST_NODES_DRAWN)
    return Finding(
        f"The tree has {count(len(nodes), 'node')} of {len(nodes[0].genes)} genes: "
        f"{'; '.join(node.split.name for node in nodes)}. Its caveats stand with its accuracy, in the next section.",
        [*exhibits, Excerpt("node-genes", _node_genes(result))],
        cut,
        method=_tree_method(result),
        is_main=False,
    )


def _tree_method(result: SubtypesResult) -> str:
    """Only the steps that these studies allowed."""
    settings, genes = result.settings, pd.concat(node.genes for node in result.nodes)
    several = result.samples["study"].nunique() > 1
    where = " of each study" + " that held both sides" * (settings.filter_studies != "all")
    share = f"{settings.filter_share:.0%} of the samples{where * several}"
    steps = [f"lie {settings.filter_fold:g}-fold from its median in {share}"]
    if genes["integrative_correlation"].notna().any():
        steps.append(f"reach an integrative correlation of {settings.min_integrative:g} between studies")
    if genes["pfp"].notna().any():
        steps.append(
            f"have a rank product with p and proportion of false predictions under {settings.max_pfp:g}"
        )
    one_sided = (
        f" Where a study held one side only, at most {MOST_STUDY_SHARE:.0%} of a gene's difference could be due to "
        "study."
    )
    topped_up = any(step.topped_up for node in result.nodes for step in node.steps.values())
    return (
        "A tree of binary signatures was built as in the 2011 paper, with each sample mapped by rank onto one "
        f"distribution{corrected(settings.selection) * several}. At each node, a gene had to {listing(steps)}"
        f"{'; where too few passed, the next best went on' * topped_up}.{one_sided * several} "
        f"The greedy-pairs method then chose {len(result.nodes[0].genes)} genes."
    )


def accuracy(shown: Outputs[SubtypesResult], predictor: Predictor) -> Finding:
    result, settings = shown.result, shown.result.settings
    scheme = quoted_scheme(result, predictor)
    confusions = {each: shown.figure(f"confusion-{each}") for each in SCHEME_NAMES}
    quoted = [confusions.pop(scheme)] if scheme else []
    others = [each for each in (*confusions.values(), shown.figure("accuracy")) if isinstance(each, Chart)]
    keys = ("external", "mistakes", "table-2", "table-3", "nodes")
    tables = {key: table for key in keys if (table := shown.listing(key)) != NO_SCORE}
    return Finding(
        _accuracy_summary(result, predictor),
        [
            Excerpt("external-cohorts", tables.get("external")),
            Figure("accuracy", "Held-out calls", [quoted]),
            Excerpt("mistakes", tables.get("mistakes"), MOST_MISTAKES),
        ],
        result.caveats,
        method="Samples were called by nearest centroid and by the Bayesian compound covariate predictor (no call "
        f"under a posterior of {settings.min_posterior:g}), on {listing(settings.sizes)} genes per node. The "
        f"{'latter' if predictor == 'bccp' else 'former'}, on {len(result.nodes[0].genes)} genes, is reported, and a "
        "sample was wrong if any node was. Every step was repeated in each fold of cross-validation "
        f"(seed {settings.seed})."
        + " For another cohort the tree was refitted on the shared genes, and no specimen seen in training was counted."
        * bool(len(result.external)),
        key_figures=shown.headline,
        folded=[
            Figure("other-accuracies", "Held-out calls by scheme and class", in_pairs(others)),
            Excerpt("correct-by-class", tables.get("table-2")),
            Excerpt("errors-by-size", tables.get("table-3")),
            Excerpt("correct-by-node", tables.get("nodes")),
        ],
    )


def _accuracy_summary(result: SubtypesResult, predictor: Predictor) -> str:
    classes, scheme = listing(in_class_order(result.samples["label"])), quoted_scheme(result, predictor)
    if scheme is None:
        return f"The accuracy of a tree for {classes} cannot be measured. {headline(result, predictor)[1]}"
    row = shown_scores(result, predictor).to_dict("index")[scheme]
    only = f", scoring only {listing(row['classes'])}" * (listing(row["classes"]) != classes)
    cohorts = cohort_scores(result, predictor)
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
