"""What the report says about each group."""

import pandas as pd

from renalmap.analysis.clinical.table import SIGNIFICANT
from renalmap.analysis.consensus.cuts import CutsResult
from renalmap.analysis.consensus.naming import AMBIGUOUS
from renalmap.analysis.wording import count
from renalmap.components.outputs import Outputs, Table
from renalmap.components.portrait.markers import DESCRIPTIVE, RULE_OF_MARKERS
from renalmap.components.portrait.traits import FOLLOWING, HEADERS
from renalmap.components.report.document import Excerpt, Figure, Finding, in_pairs

MOST_PATHWAYS = 3


def cuts(shown: Outputs[CutsResult]) -> Finding:
    table = shown.result.table
    steadiest = table.loc[table["pac"].idxmin()]
    return Finding(
        f"DBU finds {count(shown.result.found, 'group')} by itself. Among cuts of single maps, PAC is lowest at "
        f"{steadiest['groups']:.0f} ({steadiest['pac']:.3f}).",
        [Figure("cuts", "The number of groups", in_pairs([shown.figure("cdf"), shown.figure("pac")]))],
        shown.caveats,
        method=f"To compare numbers of groups, each of {shown.result.maps} maps was cut by average linkage into 2 to "
        f"{table['groups'].max()} clusters, and the proportion of ambiguous clustering (PAC) was computed.",
        is_main=False,
    )


def portraits(shown: Outputs[object]) -> Finding:
    groups, variables, pathways = (shown.tables[name] for name in ("groups", "associations", "pathways"))
    found = groups[groups["group"] != AMBIGUOUS]
    following = groups[groups["follows"] != ""]
    summary = [f"Markers set apart {(found['against'] != '').sum()} of {count(len(found), 'group')}."]
    summary += [f"{row.name} follows {row.follows}." for row in following.itertuples()]
    names = dict(zip(groups["group"], groups["name"], strict=True))

    def table(data: pd.DataFrame, title: str, caption: str, headers: dict[str, str]) -> Table | None:
        return (
            Table(data.assign(group=data["group"].map(names)), title, caption, headers) if len(data) else None
        )

    studies = ["studies"] * (shown.tables["samples"]["study"].nunique() > 1)
    who = groups[["group", "classes", *studies, "against", "has", "lacks"]]
    return Finding(
        " ".join(summary),
        [
            Excerpt("portraits", table(who, "Each group", "With its strongest markers.", {})),
            Figure("portraits", "Markers of the groups", [[shown.figure("markers")]]),
            Excerpt(
                "portrait_variables",
                table(
                    variables[variables["p_adj"] < SIGNIFICANT].drop(columns=["p", "test"]),
                    "Variables that set a group apart",
                    f"At adjusted p < {SIGNIFICANT}, each with the level that the group is richest in.",
                    HEADERS,
                ),
            ),
        ],
        shown.caveats,
        method="Each group was described against all other samples and against the rest of its class. "
        f"{RULE_OF_MARKERS} {FOLLOWING}",
        is_main=len(following) > 0,
        folded=[
            Excerpt(
                "portrait_pathways",
                table(
                    pathways.groupby(["group", "list"]).head(MOST_PATHWAYS)[
                        ["group", "list", "pathway", "fold_enrichment", "p_adj_descriptive"]
                    ],
                    "Pathways of each group",
                    f"The most over-represented among the genes that differ. {DESCRIPTIVE}",
                    {
                        "list": "Genes",
                        "fold_enrichment": "Fold",
                        "p_adj_descriptive": "Adjusted p (descriptive)",
                    },
                ),
            ),
        ],
    )
