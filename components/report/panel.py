"""What the report says about a panel."""

from renalmap.analysis.panel.design import PanelResult
from renalmap.analysis.wording import count
from renalmap.components.outputs import Outputs
from renalmap.components.report.document import Excerpt, Figure, Finding, in_pairs


def panel(shown: Outputs[PanelResult]) -> Finding:
    result = shown.result
    charts = [shown.figure(key) for key in ("accuracy-by-size", "accuracy-by-tumour-share", "held-out")]
    return Finding(
        result.panel.summary,
        [Figure("panel", "The panel, held out", in_pairs(charts)), Excerpt("panel", shown.listing("rule"))],
        shown.caveats,
        method="A panel was designed on levels relative to housekeepers, the steadiest well-expressed genes. "
        "Markers were added one by one, each to part the classes that were least parted so far, and a sample was "
        f"assigned to its nearest centroid. Every step was repeated in each of {count(result.fold_count, 'fold')}, "
        "which kept a specimen's samples together, and again with shuffled labels.",
        is_main=False,
    )
