"""What the report says about suspected misdiagnoses."""

from collections.abc import Sequence

from renalmap.analysis.errors import UserError
from renalmap.analysis.review.samples import Review
from renalmap.analysis.review.suspects import SuspectsResult
from renalmap.components.outputs import Chart, Outputs
from renalmap.components.report.document import Excerpt, Figure, Finding, in_pairs
from renalmap.components.review.suspects import suspects_method

MOST_ROWS, MOST_REVIEWED = 30, 6


def suspects(shown: Outputs[SuspectsResult], reviews: Sequence[Outputs[Review]]) -> Finding:
    result = shown.result
    if not result.is_judged:
        raise UserError(shown.lines[0])
    found = not result.table.empty
    genes = in_pairs([chart for each in reviews if isinstance(chart := each.figure("departures"), Chart)])
    return Finding(
        shown.lines[0],
        [
            Excerpt("misdiagnoses", shown.listing("misdiagnoses") if found else None, MOST_ROWS),
            Figure("labels", "Expression against label", [[shown.figure("labels")]]),
        ],
        shown.caveats,
        method=suspects_method(result),
        is_main=found,
        folded=[Figure("suspects", "Suspects against their labels", [row]) for row in genes],
    )
