"""The ways in which an analysis ends early on purpose, and advice that suits wherever it is shown."""

import errno
import re
from concurrent.futures import BrokenExecutor
from typing import Self

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Advice(str):
    """A sentence that advises an option. Its text names no flag, since pages and reports show it too.

    Only the command adds `flags`. New samples have no import choices, so they get `instead`, which may be empty:

        UserError("It has two worksheets.", Advice("Choose one.", "--part NAME", instead="Save one as a file."))

    A note is an `Advice` as a whole.
    """

    flags: str
    instead: str

    def __new__(cls, text: str, flags: str = "", *, instead: str = "") -> Self:
        advice = super().__new__(cls, text)
        advice.flags, advice.instead = flags, instead
        return advice


def with_flags(sentence: str) -> str:
    if isinstance(sentence, Advice) and sentence.flags:
        return f"{sentence.removesuffix('.')} ({sentence.flags})."
    return sentence


class UserError(Exception):
    """Something the user can put right. The message names the cause and the fix, and is shown as it is."""

    def __init__(self, message: str, advice: Advice | None = None) -> None:
        self.message, self.advice = message, advice or Advice("")
        super().__init__(f"{message} {self.advice}".strip())
        if flags := dict.fromkeys(re.findall(r"--([\w-]+)", self.advice.flags)):
            # A traceback shows the note, and only the library gives users one.
            self.add_note("In Python: " + ", ".join(f"{flag.replace('-', '_')}=" for flag in flags))

    @property
    def for_command(self) -> str:
        return f"{self.message} {with_flags(self.advice)}".strip()

    @property
    def without_choices(self) -> str:
        return f"{self.message} {self.advice.instead}".strip()


class DiskError(UserError, OSError):
    """A disk is full, or a file or folder may not be used."""

    @classmethod
    def of(cls, error: OSError, path: object) -> Self:
        if error.errno not in NO_ROOM:
            return cls(f"Cannot use {path}: {error.strerror or error}.")
        where = f", so {path} could not be written" if path else ""
        return cls(
            f"The disk is full{where}. What was stored is unchanged.",
            Advice("Free some space and try again.", "renalmap delete can help"),
        )


class ClusterLost(BrokenExecutor):
    """No `UserError`, which a report would take for a reason to leave a section out."""


class Cancelled(Exception):
    """Nobody wants the result any more."""
