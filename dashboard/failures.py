"""Turn an exception into a sentence that says what to do next."""

import errno
from concurrent.futures import BrokenExecutor

from pydantic import ValidationError

from renalmap.analysis.errors import UserError, explain_invalid


def explain(error: BaseException) -> str | None:
    """None for a fault of ours, which deserves a traceback."""
    match error:
        case UserError():
            return str(error)
        case ValidationError():
            return explain_invalid(error)
        case BrokenExecutor():
            return "A worker process stopped, perhaps for lack of memory. Nothing was lost: run it again."
        case MemoryError():
            return "The computer ran out of memory. Close other programs, or choose fewer samples."
        case OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EFBIG):
            return "The disk is full. Stored cohorts are unchanged. Free some space and try again."
        case OSError() if error.filename:
            return f"Cannot use {error.filename}: {error.strerror}."
    return None
