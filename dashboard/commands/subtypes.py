"""`renalmap subtypes`"""

from typing import Annotated

import pandas as pd
from cyclopts import Parameter

from analysis.errors import UserError
from analysis.inputs import Inputs
from analysis.settings import narrowed
from analysis.subtypes.result import SubtypesResult
from analysis.subtypes.run import run_subtypes
from analysis.subtypes.scores import METHOD, by_method, tally
from analysis.subtypes.settings import SubtypesSettings
from analysis.subtypes.validation import EXTERNAL
from analysis.wording import listing
from analysis.work import Work
from components.subtypes.charts import subtype_charts
from components.subtypes.node import gene_counts
from components.subtypes.paper import paper_tables
from components.subtypes.views import SubtypesView
from components.subtypes.words import cohort_scores, headline, method, shown_external
from dashboard.commands.options import FLAT, CohortName, Computing, Output
from dashboard.commands.running import run_command
from dashboard.commands.terminal import figure_lines, say, terminal_work
from dashboard.output.outputs import Outputs
from dashboard.request import Request, gather_inputs
from dashboard.store.signatures import save_signature, signature_names


class SubtypesOptions(SubtypesView, SubtypesSettings):
    pass


def subtypes(
    cohort: CohortName,
    /,
    *,
    output: Output,
    save: Annotated[
        str | None, Parameter(help="Keep the nodes' signatures as NAME-1, NAME-2 and so on, for --genes.")
    ] = None,
    overwrite: Annotated[
        bool, Parameter(help="Replace saved signatures of those names.", negative=())
    ] = False,
    settings: Annotated[SubtypesOptions, FLAT] = SubtypesOptions(),
    computing: Computing = Computing(),
) -> None:
    """Train the 2011 paper's tree of signatures and validate it. Writes validation.tsv and external.tsv."""
    run_command("subtypes", produce, cohort, settings, output, computing)
    if save is not None:
        with terminal_work(computing) as work:
            result = _result(gather_inputs(cohort, settings, allow_files=True), settings, work)
        _save(result, settings, save, overwrite)


def produce(inputs: Inputs, settings: SubtypesOptions, work: Work) -> Outputs:
    result = _result(inputs, settings, work)
    signatures = pd.concat({node.split.name: node.genes for node in result.nodes}, names=["node"])
    validation, external = by_method(result.calls), shown_external(result, settings.predictor)
    if len(external) and not (result.calls["scheme"] == EXTERNAL).any():
        raise UserError(" ".join(external["note"]))
    withheld = validation.pop("withheld")
    doubt = validation["scheme"].map(result.doubts).mask(withheld != "", "not measurable: " + withheld)
    cohorts = cohort_scores(result, settings.predictor)
    return Outputs(
        settings.model_copy(update=dict(result.settings)),
        result.caveats,
        lines=[
            *(
                f"Node {number}, {node.split.name}: {listing(node.genes['gene'], 4)}"
                for number, node in settings.nodes(result).items()
            ),
            f"{method(result, settings.predictor)}:",
            *figure_lines([headline(result, settings.predictor)]),
            *(f"    {line}" for line in cohorts if len(cohorts) > 1 or EXTERNAL in result.doubts),
        ],
        tables={
            "validation": validation.assign(doubt=doubt),
            **({"external": external} if len(external) else {}),
            "calls": result.calls.drop(columns="withheld"),
            "signatures": signatures.reset_index("node"),
            "class_accuracy": tally(result.calls, [*METHOD, "label"]),
            "node_accuracy": result.node_accuracy,
            "gene_counts": pd.concat([gene_counts(result, node) for node in result.nodes]),
            **paper_tables(result, simulated=inputs.simulated),
        },
        charts=lambda: subtype_charts(result, inputs.cohort, settings),
    )


def _result(inputs: Inputs, settings: SubtypesOptions, work: Work) -> SubtypesResult:
    return Request(run_subtypes, inputs, narrowed(settings, SubtypesSettings)).run(work)


def _save(result: SubtypesResult, view: SubtypesView, prefix: str, overwrite: bool) -> None:
    """All or none, so that a set of names never mixes two trees."""
    nodes = {f"{prefix}-{number}": node for number, node in view.nodes(result).items()}
    saved = {name.casefold() for name in signature_names()}
    if not overwrite and (taken := [name for name in nodes if name.casefold() in saved]):
        raise UserError(f"Saved already: {listing(taken)}. Choose another name, or add --overwrite.")
    for name, node in nodes.items():
        save_signature(result.signature(node).named(name), overwrite=overwrite)
    say([f"Saved {listing(nodes)}, for --genes."])
