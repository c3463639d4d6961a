"""`renalmap dbu`"""

from typing import Annotated

from analysis.consensus.dbu import run_dbu
from analysis.consensus.settings import DbuSettings
from analysis.inputs import Inputs
from analysis.wording import listing
from analysis.work import Work
from components.consensus.charts import consensus_charts
from components.consensus.groups import dbu_method
from components.consensus.summary import further_figures, key_figures
from dashboard.commands.options import FLAT, CohortName, Computing, Output
from dashboard.commands.running import run_command
from dashboard.commands.terminal import figure_lines
from dashboard.output.outputs import Outputs
from dashboard.request import Request


def dbu(
    cohort: CohortName,
    /,
    *,
    output: Output,
    settings: Annotated[DbuSettings, FLAT] = DbuSettings(),
    computing: Computing = Computing(),
) -> None:
    """Find groups by consensus over many maps, each from its own draw of genes. Writes calls.tsv."""
    run_command("dbu", produce, cohort, settings, output, computing)


def produce(inputs: Inputs, settings: DbuSettings, work: Work) -> Outputs:
    result = Request(run_dbu, inputs, settings).run(work)
    return Outputs(
        result.settings,
        result.caveats,
        lines=[
            f"{dbu_method(result)}:",
            *figure_lines([*key_figures(result), *further_figures(result)]),
            *[f"Discordant: {listing(result.discordant, 20)}."] * bool(result.discordant),
        ],
        tables={"calls": result.calls.join(result.votes).reset_index(), "sweep": result.sweep},
        charts=lambda: consensus_charts(result, inputs.cohort),
        summary={
            "groups": len(result.groups),
            "pac": result.pac,
            "agreement": result.agreement,
            "discordant": result.discordant,
            "label_free_agreement": result.label_free_agreement,
            "label_dependent": result.label_dependent,
        },
    )
