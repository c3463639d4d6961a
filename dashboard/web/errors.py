"""What a viewer is told when something fails."""

import logging
import traceback

from renalmap.dashboard.failures import explain

log = logging.getLogger(__name__)


def message_for(error: Exception) -> str:
    if message := explain(error):
        return message
    # The exception's own text may quote a patient's data, so the log gets only where it happened.
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return (
        f"RenalMap hit a fault of its own ({type(error).__name__}). Nothing stored has changed. "
        "Try other settings; the terminal has details for a bug report."
    )
