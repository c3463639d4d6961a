"""What the report says about clinical variables, survival and scores."""

from dataclasses import replace
from importlib.metadata import version

from renalmap.analysis.clinical.survival import SurvivalResult
from renalmap.analysis.clinical.table import TableResult, VariableResult
from renalmap.analysis.errors import UserError
from renalmap.analysis.pathways.settings import GeneSetSettings
from renalmap.analysis.scores.table import ScoresResult
from renalmap.analysis.wording import count
from renalmap.components.clinical.survival import cox_method, logrank_text
from renalmap.components.outputs import Chart, Outputs, Table
from renalmap.components.pathways.tables import collection
from renalmap.components.report.document import Excerpt, Figure, Finding, in_pairs


def variables(table: Outputs[TableResult], one: Outputs[VariableResult]) -> Finding:
    if not set(table.result.associations["variable"]) - {"study"}:
        raise UserError("The sample sheet has no clinical variable to compare.")
    patients, *tested = table.headline
    described, chart = table.listing("table_1"), one.figure("variable")
    if isinstance(described, Table):  # beside many groups, the tests would run off the page
        hidden = described.data.columns.intersection(["name", "p", "p_adj", "test"])
        described = replace(described, hidden=tuple(hidden))
    return Finding(
        " ".join(
            [f"There are {' '.join(patients)}.", *(f"They differ in {' '.join(each)}." for each in tested)]
        ),
        [
            Excerpt("table_1", described),
            Excerpt("associations", table.listing("associations")),
            Figure("variable", chart.title if isinstance(chart, Chart) else "", [[chart]]),
        ],
        table.caveats,
        method="Each patient was counted once, and normal tissue was left out. Numbers and ordered grades were "
        "compared between groups by the Wilcoxon or Kruskal–Wallis test, and categories by the chi-squared test or, "
        "with small counts, Fisher's exact test. Missing values were left out of each test, and p-values were "
        "adjusted by Benjamini and Hochberg's method.",
    )


def survival(shown: Outputs[SurvivalResult | None]) -> Finding:
    result = shown.result
    assert result is not None
    data = result.follow_up
    compared = f" and compared by the {logrank_text(result.logrank)[1]}" if result.logrank else ""
    model = "" if isinstance(result.cox, str) else f" Hazard ratios came from a {cox_method(result.cox)}"
    test = "the {1} gives {0}, on".format(*logrank_text(result.logrank)) if result.logrank else "there are"
    return Finding(
        f"By {result.patients.grouping}, {test} {count(data['event'].sum(), 'event')} ({result.endpoint.event}) in "
        f"{count(len(data), 'patient')}.",
        [
            Figure("survival", "Survival", in_pairs([shown.figure("survival"), shown.figure("forest")])),
            Excerpt("survival", shown.listing("groups")),
            Excerpt("cox", shown.listing("cox")),
        ],
        shown.caveats,
        method=f"Survival ({result.endpoint.event}, timed by {' or '.join(result.endpoint.time)}) was estimated by "
        f"Kaplan and Meier's method{compared}, in statsmodels {version('statsmodels')}.{model}",
    )


def scores(shown: Outputs[ScoresResult], sets: str) -> Finding:
    (sample_count, set_count), name = (
        shown.result.scores.shape,
        collection(GeneSetSettings.of(gene_sets=sets)),
    )
    return Finding(
        f"Each of {count(sample_count, 'sample')} is scored for {count(set_count, f'{name} set')} by ssGSEA.",
        [Figure("scores", f"{name} scores", [[shown.figure("scores")]])],
        shown.caveats,
        method=f"Each sample was scored alone for each {name} set by ssGSEA.",
        is_main=False,
    )
