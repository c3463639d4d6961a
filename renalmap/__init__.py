"""Tell kidney tumours apart by gene expression. There is a function for each command; docs/python.md is the guide.

>>> cohort = renalmap.load("demo")
>>> result = renalmap.dbu(cohort, n_neighbors=15, iterations=100)
>>> figure = result.figures["alluvial"]
"""

from importlib import import_module as _import_module
from pathlib import Path as _Path

__version__ = "0.1.0"

# In a checkout, the other packages are links to the folders beside this one. Git may make no links on Windows.
if not _Path(__path__[0], "analysis").is_dir():
    __path__.append(str(_Path(__path__[0]).parent))

_FUNCTIONS = (
    *("cohort", "add", "merge", "load", "save", "search", "download", "list", "delete", "export"),
    *("check", "umap", "grid", "dbu", "portrait", "sample", "markers"),
    *(
        "signature",
        "pathways",
        "clinical",
        "scores",
        "subtypes",
    ),
    *("reference", "panel", "classify", "report", "rerun"),
)
# Each loads on first use, so that the import, and `renalmap --help`, are instant.
_MODULES = dict.fromkeys(_FUNCTIONS, "library.api") | {
    "ensemble_umap": "library.ensemble",
    "serve": "dashboard.commands.serve",
    "Cohort": "analysis.cohort.model",
    "Ensemble": "library.ensemble",
    "Result": "library.result",
    "Search": "library.search",
    "UserError": "analysis.errors",
}
__all__ = [name for name in _MODULES if name != "list"]  # a star import must not hide the built-in


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'renalmap' has no attribute '{name}'")
    return getattr(_import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
