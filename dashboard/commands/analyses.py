"""The commands that run an analysis on a cohort. Each takes its options from its model."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter
from pydantic import BaseModel

from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import listing
from renalmap.components.print_options import Output, PrintOptions
from renalmap.dashboard.commands.terminal import (
    FLAT,
    CohortName,
    Computing,
    Files,
    deliver,
    given,
    say,
    terminal_work,
)
from renalmap.library.options import OPTIONS

SAVES = {
    "portrait": "Name the group: keep its samples as a saved selection.",
    "signature": "Keep the signature under this name, for --genes.",
    "subtypes": "Keep the nodes' signatures as NAME-1, NAME-2 and so on, for --genes.",
}
_PAPERS_OWN = "A stored cohort. With --paper, leave it out to download the paper's own."


def __getattr__(name: str) -> Callable[..., None]:
    """Built on use, so that a command pays for no other's options."""
    if name not in OPTIONS:
        raise AttributeError(name)

    def command(
        cohort: str | None = None,
        /,
        *samples: Annotated[str, Parameter(help="Their names, or parts of them.")],
        output: Files,
        save: str | None = None,
        overwrite: Annotated[
            bool, Parameter(help="Replace what is saved under that name.", negative=())
        ] = False,
        options: BaseModel | None = None,
        computing: Computing = Computing(),
    ) -> None:
        asked = given(options)
        if samples:
            asked["names"] = (*samples, *asked.get("names", ()))
        _run(name, cohort, asked, output, computing, save, overwrite)

    flags = OPTIONS[name].flat_model()
    own = dict(inspect.signature(command).parameters)
    own["options"] = own["options"].replace(annotation=Annotated[flags, FLAT], default=flags())
    if name == "report":
        own["cohort"] = own["cohort"].replace(annotation=Annotated[str | None, Parameter(help=_PAPERS_OWN)])
    else:
        own["cohort"] = own["cohort"].replace(annotation=CohortName, default=own["cohort"].empty)
    if name != "sample":
        del own["samples"]
    if name in SAVES:
        own["save"] = own["save"].replace(annotation=Annotated[str | None, Parameter(help=SAVES[name])])
    else:
        del own["save"], own["overwrite"]
    command.__signature__ = inspect.signature(command).replace(parameters=list(own.values()))  # type: ignore[attr-defined]
    command.__annotations__ = {name: parameter.annotation for name, parameter in own.items()}
    return command


def _run(
    name: str,
    cohort: str | None,
    asked: dict[str, Any],
    output: Output,
    computing: Computing,
    save: str | None,
    overwrite: bool,
) -> None:
    options = OPTIONS[name].of(**asked)
    from renalmap.library.running import name_group, needs_kegg, run_analysis, save_signatures

    if needs_kegg(options):
        from renalmap.analysis.pathways.gene_sets import TERMS

        say([TERMS])
    with terminal_work(computing) as work:
        result = run_analysis(name, cohort, options, work)
    deliver(result, output)
    if save is not None and name == "portrait":
        name_group(result, save, overwrite=overwrite)
        say([f"Saved its samples as {save}, for --group and --groups."])
    elif save is not None:
        say([f"Saved {listing(save_signatures(result, save, overwrite=overwrite))}, for --genes."])


def rerun(run_json: Path, /, *, output: Files, computing: Computing = Computing()) -> None:
    """Repeat a run with the labels, exclusions, lassos and signatures that it had, and compare the tables.

    The status is 1 if any differs.
    With --figures, the size and labels are those of the original run unless you give others.

    Args:
        run_json: A run.json, or the folder that holds it.
    """
    from renalmap.library.record import FILE_NAME, read_run_record, unless_incomplete
    from renalmap.library.running import repeat

    record, path = read_run_record(run_json)
    if path.resolve() == (output.out / FILE_NAME).resolve():
        raise UserError("That would overwrite the original run. Give --out another folder.")
    with unless_incomplete(path):
        sizes = PrintOptions(**record.get("figures", {})).model_dump(exclude_unset=True)
    with terminal_work(computing) as work:
        result = repeat(record, path, work)
    deliver(result, Output(**sizes | given(output)))
    if result.changed_tables:
        raise UserError(f"The run did not repeat exactly: compare {listing(result.changed_tables)}.")
