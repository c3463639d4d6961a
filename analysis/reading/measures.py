"""Tools give several measures of one sample, in columns or in files. Counts are the best."""

import re
from collections.abc import Collection, Iterable, Sequence

from renalmap.analysis.reading.headings import look_like_samples, plain
from renalmap.analysis.settings import Scale

UNNAMED = ""
# Best first, with the scale where the name settles it.
MEASURES: dict[str, Scale | None] = {
    **dict.fromkeys(["unstranded", "expectedcount", "rawcount", "numreads", "estcounts"], "counts"),
    **dict.fromkeys(["count", "counts", "readcount", "readcounts", "rawcounts", "reads"], None),
    **dict.fromkeys(
        ["expectedcounts", "rawreadcount", "totalcounts", "totalgenereads", "raw", UNNAMED], None
    ),
    **dict.fromkeys(["normalizedcount", "tpm", "tpmunstranded", "fpkm", "fpkmunstranded", "rpkm"], "linear"),
    **dict.fromkeys(["fpkmuqunstranded", "scaledestimate"], "linear"),
    **dict.fromkeys(["strandedfirst", "strandedsecond"], "counts"),
    **dict.fromkeys(["normalizedcounts", "normalisedcount", "normalisedcounts", "normalizedreadcount"], None),
    **dict.fromkeys(["normcount", "normcounts", "normalized", "normalised", "norm", "fpkmuq", "cpm"], None),
    **dict.fromkeys(["abundance", "logcpm", "log2cpm", "logtpm", "log2tpm", "log2fpkm", "vst", "rlog"], None),
    **dict.fromkeys(["value", "expression", "signal", "avgsignal", "intensity"], None),
    **dict.fromkeys(["coverage", "cov", "isopct"], None),
}
_BESIDE_A_MEASURE = [
    *("length", "efflength", "effectivelength", "conflo", "confhi", "pvalue"),
    *("beadstderr", "beadstdev", "avgnbeads", "narrays", "arraystdev"),
]
_RANKS = {name: rank for rank, name in enumerate([*MEASURES, *_BESIDE_A_MEASURE])}
_ANY = "|".join(r"[\W_]?".join(name) for name in sorted(_RANKS, key=len, reverse=True) if name)
# Compiled on use: together they take 70 ms.
_AFTER_SAMPLE = rf"(?i)(?P<sample>.+?)([\W_]+|(?<=\d))(?P<measure>{_ANY})[)\]]?"
_BEFORE_SAMPLE = rf"(?i)(?P<measure>{_ANY})[\W_]+(?P<sample>.+?)[)\]]?"
_AS_A_WORD = rf"(?i)(?<![a-z0-9])(?!norm(?![a-z]))({_ANY})(?![a-z0-9])"
_MOST_OTHER_COLUMNS = 16  # RSEM adds ten, with its credibility intervals


def is_measure(heading: str) -> bool:
    return (letters := plain(heading)) != UNNAMED and letters in MEASURES


def scale_if_counts(measure: str) -> Scale | None:
    """In a table that someone has put together, a column called TPM may well hold its log."""
    return "counts" if MEASURES.get(plain(measure)) == "counts" else None


def rank(measure: str) -> int:
    return _RANKS[plain(measure)]


def best_measure(names: Iterable[str], keep: Collection[str] = ()) -> str:
    """The one to `keep`, else the best, else ""."""
    names = list(names)
    return next(
        (name for name in names if name in keep), min(filter(is_measure, names), key=rank, default="")
    )


def are_of_one_sample(names: Sequence[str]) -> bool:
    """Whether these columns of numbers are a tool's measures, perhaps with its lengths and error bounds."""
    others = [name for name in names if not is_measure(name)]
    has_several = len(names) - len(others) > 1 and len(others) <= _MOST_OTHER_COLUMNS
    return not others or (has_several and not look_like_samples(others))


def _sample_and_measure(name: str) -> tuple[str, str]:
    found = re.fullmatch(_AFTER_SAMPLE, name) or re.fullmatch(_BEFORE_SAMPLE, name)
    return (found["sample"], plain(found["measure"])) if found else (name, UNNAMED)


def one_column_each(names: Sequence[str], keep: Collection[str]) -> tuple[dict[str, str], str]:
    """Of K1_count and K1_FPKM, {"K1_count": "K1"} and "count". Empty unless a sample has several measures."""
    parts = {name: _sample_and_measure(name) for name in names}
    measures: dict[str, set[str]] = {}
    for sample, measure in parts.values():
        measures.setdefault(sample, set()).add(measure)
    several = {measure for own in measures.values() if len(own) > 1 for measure in own}
    if several <= {UNNAMED, "norm"}:  # beside P1, P1_norm may be its normal tissue
        return {}, UNNAMED
    best = min({parts[name][1] for name in keep if name in parts} & several or several, key=rank)
    return {
        name: sample if measure == best else name
        for name, (sample, measure) in parts.items()
        if measure == best or (len(measures[sample]) == 1 and measure not in several - {UNNAMED})
    }, best


def without_measure(name: str) -> tuple[str, str]:
    """What is left of a file's name, and the measure that it names last."""
    found = re.findall(_AS_A_WORD, name)
    return re.sub(_AS_A_WORD, "", name), found[-1] if found else UNNAMED
