"""`renalmap export`"""

from pathlib import Path

from renalmap.analysis.settings import Correction, Selection
from renalmap.analysis.work import Work
from renalmap.components.print_options import Output
from renalmap.dashboard.commands.terminal import CohortName, deliver


def export(
    cohort: CohortName,
    /,
    *,
    out: Path,
    corrected: bool = False,
    correction: Correction = "auto",
    reference_study: str = "",
) -> None:
    """Write a cohort as plain tables: expression.tsv (log2) and samples.tsv.

    Args:
        out: The folder to write into.
        corrected: Write the batch-corrected values that the maps use, for the samples that are not left out.
        correction: With --corrected, which correction.
        reference_study: With --corrected, correct the other studies towards this one.
    """
    from renalmap.library.analyses.export import outputs
    from renalmap.library.gathering import gather_inputs
    from renalmap.library.result import Result

    selection = Selection(correction=correction, reference_study=reference_study)
    inputs = gather_inputs(cohort, selection)
    deliver(
        Result("export", outputs(inputs, selection, Work(), corrected=corrected), inputs), Output(out=out)
    )
