"""The `renalmap` command. A command's module is imported only when it runs, so help is instant."""

import os
import sys
from collections.abc import Sequence
from inspect import getdoc
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Parameter

from renalmap import __version__
from renalmap.analysis.errors import UserError
from renalmap.analysis.work import SERIAL_BLAS
from renalmap.dashboard.failures import explain

COMMANDS = {
    "serve": ("serve:serve", "Open the dashboard."),
    "import": ("cohorts:import_", "Make a cohort from expression files, or add them to one."),
    "merge": ("cohorts:merge", "Join stored cohorts into a new one."),
    "search": ("search:search", "Find studies in GEO and ArrayExpress, to merge into a cohort."),
    "download": ("download:download", "Make a cohort from GEO or ArrayExpress, or fetch a paper's by name."),
    "list": ("cohorts:list_", "Show the stored cohorts, signatures, references, gene sets and platforms."),
    "delete": ("cohorts:delete", "Delete something stored, or empty the cache, to free space."),
    "export": ("cohorts:export", "Write a cohort as plain tables."),
    "check": (
        "analyses:check",
        "Look for confounding, duplicates, outliers, misdiagnoses and batch effects.",
    ),
    "umap": ("analyses:umap", "Draw one map."),
    "grid": ("analyses:grid", "Score the 300 combinations of map settings."),
    "dbu": ("analyses:dbu", "Find groups by consensus over many maps."),
    "sample": ("analyses:sample", "Show what sets a sample apart, or what several share."),
    "portrait": ("analyses:portrait", "Say what sets each group apart: genes, pathways and variables."),
    "markers": ("analyses:markers", "Rank every gene between two groups."),
    "signature": ("analyses:signature", "Choose a small set of genes that separates two groups."),
    "pathways": ("analyses:pathways", "Find the pathways that differ between two groups."),
    "clinical": ("analyses:clinical", "Compare clinical variables and survival between groups."),
    "scores": ("analyses:scores", "Score each sample on each gene set."),
    "subtypes": ("analyses:subtypes", "Train and validate the subtype tree."),
    "reference": ("cases:reference", "Freeze a labelled cohort, to classify new samples against."),
    "panel": ("cases:panel", "Choose a few genes for an assay, and lock a rule that needs only those."),
    "classify": ("cases:classify", "Say where new samples fall."),
    "report": ("analyses:report", "Run both papers' analyses into one HTML file."),
    "rerun": ("analyses:rerun", "Repeat a run from its run.json."),
}


def keep_linear_algebra_serial() -> None:
    """Call it before NumPy loads."""
    for variable, threads in SERIAL_BLAS.items():
        os.environ.setdefault(variable, threads)


def main(arguments: Sequence[str] | None = None) -> None:
    keep_linear_algebra_serial()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot hold every sample name
    app = App(
        name="renalmap",
        help="Tell kidney tumours apart by gene expression. With no command, open the dashboard.",
        version=__version__,
        default_parameter=Parameter(negative_iterable=(), consume_multiple=True),
        result_action="return_value",
    )
    for position, (name, (target, summary)) in enumerate(COMMANDS.items()):
        app.command(f"renalmap.dashboard.commands.{target}", name=name, help=summary, sort_key=position)
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("-") and words[0] not in (*app.help_flags, *app.version_flags)):
        words.insert(0, "serve")
    try:
        if words[0] in COMMANDS:  # its own help can afford the whole docstring
            chosen = app[words[0]]
            chosen.help = getdoc(chosen.default_command) or chosen.help
        app(words, exit_on_error=False, print_error=False)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except CycloptsError as error:
        sys.exit(explain(error.__cause__ or error) or str(error))
    except UserError as error:
        sys.exit(error.for_command)
    except Exception as error:
        if message := explain(error):
            sys.exit(message)
        raise


if __name__ == "__main__":
    main()
