"""All the figures and tables of a subtype analysis, for the page, the command and the report alike."""

from analysis.cohort.model import Cohort
from analysis.subtypes.result import NodeSummary, SubtypesResult
from analysis.subtypes.settings import Predictor
from components.chart import Chart
from components.colouring import by_class, by_study
from components.subtypes.accuracy import accuracy_chart, external_table, mistakes_table, scheme_confusion
from components.subtypes.node import integrative_chart, node_heatmap, steps_chart
from components.subtypes.paper import paper_tables, second_table, third_table
from components.subtypes.studies import mds_chart, study_dendrogram
from components.subtypes.tree import node_table, tree_chart
from components.subtypes.views import SubtypesView
from components.subtypes.words import SCHEME_NAMES
from components.table import Table
from components.theme import class_colours

Charts = dict[str, Chart | str]


def subtype_charts(result: SubtypesResult, cohort: Cohort, view: SubtypesView) -> Charts:
    charts = overall_charts(result, cohort, view.predictor)
    for number, node in view.nodes(result).items():
        charts |= {
            f"node-{number}-{name}": chart for name, chart in node_charts(result, node, cohort).items()
        }
    for number, clustering in view.clusterings(result).items():
        charts[f"dendrogram-{number}"] = study_dendrogram(result, clustering, cohort)
    return charts


def overall_charts(result: SubtypesResult, cohort: Cohort, predictor: Predictor, picked: int = 0) -> Charts:
    return {
        "tree": tree_chart(result, class_colours(cohort), predictor, picked),
        **{f"confusion-{scheme}": scheme_confusion(result, scheme, predictor) for scheme in SCHEME_NAMES},
        "accuracy": accuracy_chart(result, predictor),
        "mds-study": mds_chart(result, by_study(cohort)),
        "mds-class": mds_chart(result, by_class(cohort)),
    }


def node_charts(result: SubtypesResult, node: NodeSummary, cohort: Cohort) -> Charts:
    return {
        "steps": steps_chart(result, node),
        "integrative": integrative_chart(result, node),
        "heatmap": node_heatmap(node, cohort),
    }


def subtype_tables(
    result: SubtypesResult, predictor: Predictor, *, simulated: bool
) -> dict[str, Table | str]:
    tables, external = paper_tables(result, simulated=simulated), external_table(result, predictor)
    return {
        **({"external": external} if external else {}),
        "nodes": node_table(result, predictor),
        "mistakes": mistakes_table(result, predictor),
        "table-2": second_table(result, tables["table_2"]),
        "table-3": third_table(result, tables["table_3"]),
    }
