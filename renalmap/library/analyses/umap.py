"""One map."""

from dataclasses import replace

from renalmap.analysis.clinical.groups import column_called, find_variable
from renalmap.analysis.clinical.settings import CLASS
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.embedding.map import MapResult, run_map
from renalmap.analysis.inputs import Inputs, remembered
from renalmap.analysis.selection.prepare import prepare
from renalmap.analysis.work import Work
from renalmap.components.colouring import Colouring, by_gene, by_name, by_variable
from renalmap.components.maps import map_caption, map_chart
from renalmap.components.outputs import Outputs
from renalmap.library.options import DbuOptions, UmapOptions
from renalmap.library.steps import Step

ColouredMap = tuple[
    MapResult, Colouring | None
]  # with the values of the gene, score or consensus to colour by
# A sheet's column of one of these names comes first, and `status` is a common one.
CONSENSUS_PARTS = {"dbu": "group"} | {
    start + part: part for part in ("group", "vote", "status") for start in ("dbu-", "")
}


def _coloured_map(inputs: Inputs, options: UmapOptions, work: Work) -> ColouredMap:
    cohort, selection, asked = inputs.cohort, options.umap.selection, options.colour_by
    result = remembered(run_map, Inputs(cohort, inputs.signature), options.umap, work)
    if gene := options.colour_gene.strip():
        # Corrected like the map itself, but not limited to its gene set.
        return result, by_gene(prepare(Inputs(cohort), selection, work).cohort, gene)
    if column_called(cohort, asked):
        return result, None
    if part := CONSENSUS_PARTS.get(asked.strip().casefold()):
        return _by_consensus(result, part, inputs, options, work)
    variable = find_variable(inputs, asked, selection)
    return replace(result, caveats=(*result.caveats, *variable.notes)), by_variable(variable, cohort)


def _by_consensus(
    result: MapResult, part: str, inputs: Inputs, options: UmapOptions, work: Work
) -> ColouredMap:
    # A plain map need not import DBU and its figures.
    from renalmap.components.consensus.colourings import by_consensus
    from renalmap.library.analyses.dbu import DBU

    found = DBU.result(inputs, DbuOptions.of(consensus=options.consensus), work)
    return replace(result, caveats=(*result.caveats, *found.remarks)), by_consensus(
        found, inputs.cohort, part
    )


def _show(coloured: ColouredMap, inputs: Inputs, options: UmapOptions) -> Outputs[ColouredMap]:
    result, colouring = coloured[0], coloured[1] or by_name(inputs.cohort, options.colour_by)
    return Outputs(
        coloured,
        result.caveats,
        result.settings.flat(),
        lines=[f"{map_caption(result)}."],
        tables={"embedding": result.samples.reset_index()},
        figures={"map": lambda: map_chart(result, colouring)},
    )


def _in_force(options: UmapOptions) -> UmapOptions:
    """A gene overrules any other colouring. Gene sets and DBU's settings count only if they give the colours."""
    if options.colour_gene.strip():
        options = options.changed(colour_by=CLASS)
    if (colouring := options.colour_by.strip().casefold()) in (CLASS, "study", *CONSENSUS_PARTS):
        options = options.changed(gene_sets="")
    if colouring in CONSENSUS_PARTS:
        return options
    usual = DbuSettings.of(umap=options.umap, preset=options.preset, seed=options.seed)
    return options.model_copy(update={"consensus": usual})


outputs = MAP = Step(UmapOptions, _coloured_map, _in_force, _show, on_disk=False)
