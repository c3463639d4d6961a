"""A case on one printed page: a single HTML file with no script and no outside resource."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import chain, count

from renalmap import __version__
from renalmap.analysis.case.classify import Case, Evidence, quality_checks
from renalmap.analysis.case.reference import Reference
from renalmap.analysis.case.verdict import DISCLAIMER, blind_spots
from renalmap.components.case import drawings, phrases
from renalmap.components.theme import ACCENT, FAINT, INK, MUTED, WARNING, colours_of_classes, escape

STYLE = f"""
@page {{ margin: 10mm 12mm }}
body {{ font: 8.5pt/1.3 Arial, Helvetica, sans-serif; color: {INK}; width: 184mm; margin: 0 auto;
  overflow-wrap: anywhere; print-color-adjust: exact; -webkit-print-color-adjust: exact }}
@media screen {{ body {{ padding: 12mm }} }}
header {{ display: flex; justify-content: space-between; align-items: baseline; gap: 6mm }}
header b {{ color: {WARNING}; flex: none }}
h1 {{ font-size: 13pt; margin: 0 }}
h2 {{ font-size: 9pt; margin: 2mm 0 0.8mm }}
p, ol {{ margin: 0 }}
small, footer {{ font-size: 7.5pt; color: {MUTED} }}
small {{ display: block }}
svg {{ display: block; width: 100%; font-size: 9px }}
.verdict {{ border-left: 1.5mm solid {MUTED}; background: #f4f6f8; padding: 2mm 3mm; margin: 2mm 0 }}
.verdict strong {{ display: block; font-size: 12pt }}
.high {{ border-color: {ACCENT} }}
.low {{ border-color: {WARNING} }}
.checks, .key {{ display: flex; flex-wrap: wrap; gap: 0 4mm }}
.failed {{ color: {WARNING} }}
.key i {{ display: inline-block; width: 2.2mm; height: 2.2mm; margin-right: 1mm }}
.halves {{ display: grid; grid-template-columns: 1fr 1fr; gap: 6mm }}
.chances {{ display: grid; grid-template-columns: auto 35mm 9mm; gap: 0 2mm; align-items: center }}
.chances i {{ height: 2.6mm }}
footer {{ border-top: 1px solid {FAINT}; margin-top: 2mm; padding-top: 1.5mm }}
"""
MOST_CHANCES = 5


def case_report(case: Case) -> str:
    name, reference, verdict = escape(case.name), case.reference, case.verdict
    checks = "".join(
        f"<span{'' if check.passed else ' class=failed'}>{'✓' if check.passed else '!'} "
        f"<b>{check.subject}:</b> {check.finding}</span>"
        for check in quality_checks(case)
    )
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>RenalMap case report</title><style>{STYLE}</style>
<header><h1>{name}</h1><b>{"Simulated data. " if reference.simulated else ""}{DISCLAIMER}</b></header>
<small>Gene expression report of {date.today().isoformat()}, by RenalMap {__version__}</small>
<div class="verdict {verdict.confidence}"><strong>{escape(verdict.headline)}</strong>
{escape(" ".join(verdict.reasons))}</div>
<p class="checks">{checks}</p>
{_evidence(reference, case.evidence) if case.evidence else ""}
<footer><p><b>{escape(blind_spots(reference))}</b></p>
<p>{escape(phrases.reference_line(reference))}:
{escape(" ".join([reference.summary, *reference.caveats]))}</p></footer>
</html>"""


def file_stems(cases: Sequence[Case]) -> list[str]:
    """A name for each case's files that is safe on any system, and unique whatever its case."""
    stems: dict[str, str] = {}
    for case in cases:
        stem = "report-" + re.sub(r"[^\w.-]+", "_", case.name)[:60]
        options = chain([stem], (f"{stem}-{number}" for number in count(2)))
        free = next(option for option in options if option.casefold() not in stems)
        stems[free.casefold()] = free
    return list(stems.values())


def _evidence(reference: Reference, evidence: Evidence) -> str:
    colours = colours_of_classes(reference.classes)
    key = "".join(
        f'<span><i style="background:{colours[name]}"></i>{escape(phrases.class_label(reference, name))}</span>'
        for name in reference.classes
    )
    likeliest = sorted(zip(evidence.probabilities.tolist(), reference.classes, strict=True), reverse=True)
    chances = "".join(
        f"<span>{escape(phrases.call_label(reference, name))}</span>"
        f'<i style="width:{chance:.0%};background:{colours[name]}"></i>'
        f"<span>{escape(phrases.chance(chance))}</span>"
        for chance, name in likeliest[:MOST_CHANCES]
    )
    neighbours = "".join(
        f"<li>{escape(label)}: {escape(name)}</li>"
        for name, label in phrases.neighbour_rows(reference, evidence)
    )
    arms = phrases.why_no_arms(reference)
    if evidence.arms and evidence.arm_changes is not None:
        drawing = drawings.arms_drawing(reference, evidence.arms, evidence.arm_changes)
        arms = f"{drawing}<small>{phrases.ARMS_CAPTION}</small>"
    return f"""<div class="halves">
<div><h2>{phrases.MAP_TITLE}</h2>{drawings.map_drawing(reference, evidence)}<small>{phrases.MAP_CAPTION}</small></div>
<div><h2>{phrases.CHANCES_TITLE}</h2><div class="chances">{chances}</div><small>{phrases.CHANCES_CAPTION}</small>
<h2>{phrases.NEIGHBOURS_TITLE}</h2><ol style="padding-left:4mm">{neighbours}</ol></div></div>
<p class="key" style="margin-top:1.5mm">{key}</p>
<h2>{phrases.STAINS_TITLE}</h2>{drawings.stains_drawing(reference, evidence)}
<h2>{phrases.COGS_TITLE}</h2>{drawings.cogs_drawing(reference, evidence)}<small>{phrases.MARKERS_CAPTION}</small>
<h2>{phrases.ARMS_TITLE}</h2>{arms}"""
