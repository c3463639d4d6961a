"""The two ways in which an analysis ends early on purpose."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and the fix, and is shown as it is."""


class Cancelled(Exception):
    """Nobody wants the result any more."""
