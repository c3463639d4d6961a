"""The two ways in which an analysis ends early on purpose."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """Something the user can put right. The message names the cause and the fix, and is shown as it is."""


class Cancelled(Exception):
    """Nobody wants the result any more."""


def explain_invalid(error: "ValidationError") -> str:
    first = error.errors()[0]
    if not first["loc"]:
        return first["msg"].removeprefix("Value error, ")
    # A setting that takes a number or a keyword fails once for each.
    same_setting = (problem for problem in error.errors() if problem["loc"][0] == first["loc"][0])
    rules = ", or ".join(problem["msg"].removeprefix("Input should ") for problem in same_setting)
    return f"{first['loc'][0]} cannot be '{first['input']}'. It should {rules}."
