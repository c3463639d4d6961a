"""Turn an exception into a sentence that says what to do next."""

import logging
import traceback
from concurrent.futures import BrokenExecutor

from pydantic import ValidationError

from renalmap.analysis.errors import NO_ROOM, ClusterLost, DiskError, UserError

log = logging.getLogger(__name__)


def explain(error: BaseException) -> str | None:
    """None for a fault of ours, which deserves a traceback."""
    match error:
        case UserError() | ClusterLost():
            return str(error)
        case ValidationError():
            from renalmap.analysis.settings import explain_invalid  # slow, and `--help` loads this module

            return explain_invalid(error)
        case BrokenExecutor():
            return "A worker process stopped, perhaps for lack of memory. Nothing was lost: run it again."
        case MemoryError():
            return "The computer ran out of memory. Close other programs, or choose fewer samples."
        case OSError() if error.filename or error.errno in NO_ROOM:
            return str(DiskError.of(error, error.filename))
    return None


def message_for(error: Exception) -> str:
    if message := explain(error):
        return message
    # The exception's own text may quote a patient's data, so the log gets only where it happened.
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return (
        f"RenalMap hit a fault of its own ({type(error).__name__}). Nothing stored has changed. "
        "Try other settings; the terminal has details for a bug report."
    )
