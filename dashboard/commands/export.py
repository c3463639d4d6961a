"""`renalmap export`"""

from pathlib import Path

from analysis.errors import UserError
from analysis.settings import Correction, Selection
from dashboard.commands.options import CohortName
from dashboard.store.home import replacing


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
    from dashboard.output.tables import expression_lines, tsv_bytes
    from dashboard.store.cohorts import load_cohort

    selection = Selection(correction=correction, reference_study=reference_study)
    stored = load_cohort(cohort)
    if corrected:
        from analysis.inputs import Inputs
        from analysis.selection.prepare import DESCRIPTIONS, prepare
        from analysis.work import Work
        from dashboard.commands.terminal import say

        prepared = prepare(Inputs(stored), selection, Work())
        stored = prepared.cohort
        say([f"The values are {DESCRIPTIONS[prepared.correction]}."], prepared.caveats)
    elif selection != Selection():
        raise UserError("The values are written as stored. Add --corrected to correct them.")
    samples = stored.samples.rename(columns={"sample": "sample in the sheet"}).reset_index()
    if (left_out := samples["sample"].isin(stored.excluded)).any():
        samples["left_out"] = left_out.map({True: "yes", False: ""})
    out.mkdir(parents=True, exist_ok=True)
    for name, lines in (("expression.tsv", expression_lines(stored)), ("samples.tsv", [tsv_bytes(samples)])):
        with replacing(out / name) as partial, partial.open("wb") as file:
            file.writelines(lines)
    print(f"Wrote expression.tsv and samples.tsv in {out}")
