"""Class names: the five renal classes have one spelling each, and any other label stays as typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from renalmap.analysis.wording import listing, not_among

RENAL_NAMES = {
    "ccRCC": "clear cell carcinoma",
    "pRCC": "papillary carcinoma",
    "chRCC": "chromophobe carcinoma",
    "RO": "oncocytoma",
    "normal": "normal kidney",
}
UNLABELLED, UNCLASSIFIED = "unlabelled", "unclassified"
_NO_LABEL = ("", "na", "n/a", "#n/a", "nan", "null", "-", "?", UNLABELLED)

_CANCER = r"(rcc|(renal|kidney)?(cell)?(carcinoma|cancer))?"
_SPELLINGS = {
    "ccRCC": rf"ccrcc|kirc|(kidney)?(renal)?clearcell{_CANCER}|conventional(?=r){_CANCER}",
    "pRCC": rf"prcc|kirp|(kidney)?(renal)?papillary{_CANCER}",
    "chRCC": rf"chrcc|kich|(kidney)?(renal)?chromophobe{_CANCER}",
    "RO": r"ro|(renal|kidney)?oncocytoma",
    "normal": r"(adjacent|solidtissue)?normal(kidney|renal)?(tissue|cortex)?",
}


def canonical_label(label: str) -> str:
    letters = re.sub(r"[\W_]", "", _folded(label))
    renal = (name for name, pattern in _SPELLINGS.items() if re.fullmatch(pattern, letters))
    return next(renal, label.strip())


def unify_labels(labels: Iterable[str]) -> list[str]:
    """Spellings that differ only in case, spacing or a closing full stop all become the commonest one."""
    typed = [unicodedata.normalize("NFC", label) for label in labels]
    canonical = {label: canonical_label(label) for label in set(typed)}
    commonest = dict.fromkeys(_NO_LABEL, "")
    for label, _ in Counter(sorted(canonical[label] for label in typed)).most_common():
        commonest.setdefault(_folded(label), label)
    return [commonest[_folded(canonical[label])] for label in typed]


def _folded(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")


def no_call_name(classes: Iterable[str]) -> str:
    """What a table says in place of a call. Unclassified is also a diagnosis, and may be a class."""
    return not_among(classes, UNCLASSIFIED, "no call")


def class_sizes(labels: Iterable[str]) -> str:
    """'27 ccRCC, 24 pRCC and 3 unlabelled'."""
    sizes = Counter(labels)
    return listing(
        f"{sizes[name]:,} {name or UNLABELLED}" for name in [*in_class_order(sizes), ""] if sizes[name]
    )


def in_class_order(labels: Iterable[str]) -> list[str]:
    """The distinct labels: renal classes in their usual order, then the others alphabetically."""
    present = set(labels) - {""}
    return [name for name in RENAL_NAMES if name in present] + sorted(present - set(RENAL_NAMES))
