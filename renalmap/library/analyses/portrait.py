"""What sets each group apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from renalmap.analysis.consensus.naming import AMBIGUOUS
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.pathways.over_representation import OverRepresentationResult
from renalmap.analysis.portrait.markers import GroupMarkers, run_group_markers, run_group_pathways
from renalmap.analysis.portrait.subject import every_group
from renalmap.analysis.portrait.traits import TraitsResult, run_traits
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.components.captions import captioned
from renalmap.components.outputs import DESCRIPTIVE_COLUMNS, Chart, Outputs, joined
from renalmap.components.pathways.dots import over_representation_chart
from renalmap.components.pathways.tables import collection, plain_name
from renalmap.components.portrait import markers, traits
from renalmap.components.theme import RULE
from renalmap.library.options import PortraitOptions
from renalmap.library.steps import Step, with_dbu_groups

PATHWAY_COLUMNS = ["list", "pathway", "size", "overlap", "fold_enrichment", "p", "p_adj", "genes"]


def _traits(result: TraitsResult, inputs: Inputs, options: PortraitOptions) -> Outputs[TraitsResult]:
    samples = traits.samples_table(result.subject, inputs.cohort)
    return Outputs(
        result,
        [*result.caveats, *traits.following_caveats(result)],
        headline=traits.key_figures(result, inputs.cohort),
        tables={"samples": samples.data[["sample", "study", "label"]], "associations": result.variables},
        listings={"variables": partial(traits.variables_table, result), "samples": lambda: samples},
        contrast=[result.subject.name],
    )


def _markers(result: GroupMarkers, inputs: Inputs, options: PortraitOptions) -> Outputs[GroupMarkers]:
    draw = partial(markers.markers_chart, result, inputs.cohort, inputs.dbu_groups, options.top_markers)
    return Outputs(
        result,
        result.caveats,
        headline=markers.key_figures(result),
        tables={"markers": result.table.rename(columns=DESCRIPTIVE_COLUMNS)},
        figures={"markers": draw},
        listings={"every_marker": partial(markers.markers_table, result)},
        contrast=[result.subject.name],
    )


def _pathways(
    result: OverRepresentationResult | None, inputs: Inputs, options: PortraitOptions
) -> Outputs[OverRepresentationResult | None]:
    def draw() -> Chart | str:
        if result is None:
            return "A group without markers has no pathways."
        if result.table.empty:
            return (
                f"No {collection(result.settings.sets)} set is over-represented among the genes that differ."
            )
        cohort = inputs.cohort.marked(colours=inputs.cohort.colours | {result.groups[1]: RULE})
        return over_representation_chart(result, cohort)

    table = result.table[PATHWAY_COLUMNS] if result else pd.DataFrame(columns=PATHWAY_COLUMNS)
    return Outputs(
        result,
        result.caveats if result else (),
        tables={"pathways": table.rename(columns=DESCRIPTIVE_COLUMNS)},
        figures={"pathways": draw},
        contrast=result.groups if result else (),
    )


TRAITS = Step(PortraitOptions, run_traits, lambda options: options.portrait.portrait, _traits)
MARKERS = Step(PortraitOptions, run_group_markers, lambda options: options.portrait.portrait, _markers)
PATHWAYS = Step(PortraitOptions, run_group_pathways, lambda options: options.portrait, _pathways)


@dataclass(frozen=True)
class Portrait:
    traits: Outputs[TraitsResult]
    markers: Outputs[GroupMarkers]
    pathways: Outputs[OverRepresentationResult | None]

    @classmethod
    def of(cls, inputs: Inputs, options: PortraitOptions, work: Work) -> "Portrait":
        known = TRAITS(inputs, options, work), MARKERS(inputs, options, work)
        try:
            return cls(*known, PATHWAYS(inputs, options, work))
        except UserError as obstacle:  # such as a panel, which holds too little of any pathway
            none = _pathways(None, inputs, options)
            return cls(*known, replace(none, caveats=[f"Pathways were left out. {obstacle}"], figures={}))

    @property
    def shown(self) -> Outputs[None]:
        return joined(self.traits, self.markers, self.pathways)

    def row(self, inputs: Inputs, most: int) -> dict[str, object]:
        result, genes = self.traits.result, self.markers.result.telling
        subject = result.subject
        return {
            "group": subject.group,
            "name": subject.name,
            "samples": len(subject.members),
            "classes": traits.makeup(inputs.cohort, subject.members, "label"),
            "studies": traits.makeup(inputs.cohort, subject.members, "study"),
            "follows": listing(result.follows),
            "against": "".join(genes["against"][:1]),
            "has": ", ".join(genes["gene"][genes["direction"] == "up"][:most]),
            "lacks": ", ".join(genes["gene"][genes["direction"] == "down"][:most]),
            "set_apart_by": traits.set_apart_by(result),
        }

    def lines(self) -> list[str]:
        result, pathways = self.traits.result, self.pathways.tables["pathways"]
        found = [f"{value}: {meaning}" for value, meaning in self.traits.headline]
        found += [f"{value} ({meaning})" for value, meaning in self.markers.headline] or ["No markers"]
        for side, rows in pathways.groupby("list", sort=False):
            found.append(f"{side}: {'; '.join(map(plain_name, rows['pathway'][:2]))}")
        found += [
            f"{row.variable} {row.level}: {row.in_group}, against {row.in_rest}"
            for row in result.differing.itertuples()
        ]
        return [traits.title_of(result.subject), *(f"  {line}" for line in found)]


def outputs(inputs: Inputs, options: PortraitOptions, work: Work) -> Outputs[Sequence[Portrait]]:
    """Of the group that is named, or else of each."""
    asked, grouped = options.portrait.portrait, with_dbu_groups(inputs, options, work)
    groups = ([] if asked.group else every_group(grouped, asked.selection)) or [asked.group]
    portraits = [Portrait.of(inputs, options.changed(group=group), work) for group in groups]
    overview = pd.DataFrame([each.row(inputs, options.top_markers) for each in portraits])
    shown = dict(zip(overview["group"], (each.shown for each in portraits), strict=True))
    tables = {
        name: pd.concat({group: each.tables[name] for group, each in shown.items()}, names=["group"])
        .reset_index(0)
        .reset_index(drop=True)
        for name in portraits[0].shown.tables
    }
    figures = dict(portraits[0].shown.figures)
    if not asked.group:
        results = [each.markers.result for each in portraits]
        draw = partial(
            markers.overview_chart, results, inputs.cohort, grouped.dbu_groups, options.top_markers
        )
        figures = dict(
            captioned(Outputs(None, figures={"markers": draw}), MARKERS.changes(inputs, options)).figures
        )
        for place, (group, each) in enumerate(shown.items(), 1):
            # A lasso's name may not suit a file, so it goes by its row in groups.tsv.
            suffix = group if group in (*grouped.dbu_groups, AMBIGUOUS) else place
            figures |= {f"{name}_{suffix}": draw for name, draw in each.figures.items()}
    return Outputs(
        portraits,
        [*joined(*shown.values()).caveats, markers.DESCRIPTIVE],
        lines=[line for each in portraits for line in each.lines()],
        tables={"groups": overview} | tables,
        figures=figures,
        summary={
            "follows": {
                group: each.traits.result.follows for group, each in zip(shown, portraits, strict=True)
            },
            "markers_are_descriptive": True,
        },
    )
