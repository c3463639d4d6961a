"""`renalmap reference`, `renalmap panel` and `renalmap classify`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from pydantic import BaseModel, Field

from renalmap.analysis.case.settings import ReferenceSettings
from renalmap.analysis.errors import UserError
from renalmap.analysis.panel.settings import PanelSettings
from renalmap.analysis.settings import Settings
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
from renalmap.library.store.references import BUILT_IN, SUFFIX, check_reference_name, save_reference

if TYPE_CHECKING:
    ReferenceFlags = BaseModel
    PanelFlags = BaseModel
else:
    ReferenceFlags = ReferenceSettings.flat_model()
    PanelFlags = PanelSettings.flat_model()

Overwrite = Annotated[bool, Parameter(help="Replace a reference of the same name.", negative=())]


class Copies(Files):
    out: Annotated[Path, Parameter(show_default=False)] = Field(
        Path("reference"), description="Also write the file, its held-out calls and run.json here."
    )


def reference(
    name: Annotated[str, Parameter(help="What to call the reference.")],
    /,
    *,
    cohort: CohortName,
    overwrite: Overwrite = False,
    output: Annotated[Copies | None, FLAT] = None,
    options: Annotated[ReferenceFlags, FLAT] = ReferenceFlags(),
    computing: Computing = Computing(),
) -> None:
    """Freeze a labelled cohort into one file, to classify new samples against or to give to a colleague."""
    _freeze("reference", name, cohort, ReferenceSettings.of(**given(options)), overwrite, output, computing)


class PanelFiles(Files):
    out: Path = Field(Path("panel"), description="Write the genes, the rule and its accuracy here.")


def panel(
    name: Annotated[str, Parameter(help="What to call the panel.")],
    /,
    *,
    cohort: CohortName,
    overwrite: Overwrite = False,
    output: Annotated[PanelFiles, FLAT] = PanelFiles(),
    options: Annotated[PanelFlags, FLAT] = PanelFlags(),
    computing: Computing = Computing(),
) -> None:
    """Choose a few genes for an assay, add housekeepers, and lock a rule that needs only those.

    It is stored as a reference, for classify. Writes panel.tsv, rule.tsv, calculator.xlsx, whose formulas make
    the same calls, and held-out accuracy by size and by tumour share.
    """
    _freeze("panel", name, cohort, PanelSettings.of(**given(options)), overwrite, output, computing)


def _freeze(
    command: str,
    name: str,
    cohort: str,
    settings: Settings,
    overwrite: bool,
    output: Files | None,
    computing: Computing,
) -> None:
    from renalmap.library.analyses.case import open_reference
    from renalmap.library.gathering import gather_inputs
    from renalmap.library.running import freeze

    check_reference_name(name, overwrite=overwrite)
    with terminal_work(computing) as work:
        result = freeze(command, name, gather_inputs(cohort, settings, allow_files=True), settings, work)
    path = save_reference(open_reference(result), overwrite=overwrite)
    deliver(result, output)
    say([f"It is the file {path}"])


def classify(
    reference: Annotated[
        str, Parameter(help=f"{BUILT_IN}, a stored reference or panel, or a {SUFFIX} file.")
    ],
    files: Annotated[
        list[Path], Parameter(help="Expression files, each of one sample or many, or CEL files.")
    ],
    /,
    *,
    output: Files,
    platform: Annotated[
        tuple[Path, ...],
        Parameter(
            help="A table that gives each probe or transcript its gene. Repeat it for several. It is "
            "remembered, and Affymetrix U133 arrays need none. For CEL files of other chips, the cdf and probe "
            "packages.",
            consume_multiple=False,
        ),
    ] = (),
    settings: Annotated[Settings, FLAT] = Settings(),
    computing: Computing = Computing(),
) -> None:
    """Say where new samples fall. Writes calls.tsv, arms.tsv and a printable report for each sample.

    A call depends on the sample and the reference alone, so --seed and --preset are only recorded.
    A file that cannot be read is named, and the command fails once it has written the others' results.
    """
    from renalmap.library.analyses import case
    from renalmap.library.chips import cel_summariser

    frozen = case.open_reference(reference)
    with terminal_work(computing) as work:
        new = case.read_new_samples(files, platform, cel_summariser(work))
        result = case.classify(frozen, new, settings, work)
    deliver(result, output)
    if new.unread:
        raise UserError("\n".join(case.left_out(new)))
