"""Where RenalMap keeps things, what they may be called, and how they are written safely."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from renalmap.analysis.errors import UserError

_NAME = re.compile(r"[^\W_]([\w .+-]{0,62}[\w+])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def data_folder(kind: str) -> Path:
    """It is made when something is first stored, so that reading leaves no trace."""
    return Path(os.environ.get("RENALMAP_HOME") or platformdirs.user_data_dir("renalmap")) / kind


def cache_folder(kind: str) -> Path:
    """For what is safe to delete."""
    home = os.environ.get("RENALMAP_HOME")
    return made((Path(home, "cache") if home else platformdirs.user_cache_path("renalmap")) / kind)


def made(folder: Path) -> Path:
    """One of the folders above, which only the user may enter."""
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_name(name: str) -> str:
    """The file name for something that a user named: the same in any case, and never a path."""
    if not _NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name.casefold()):
        raise UserError(
            f"'{name}' cannot be used as a name. Use up to 64 letters, digits, spaces, dots, hyphens and "
            "underscores, starting and ending with a letter or digit."
        )
    return name.casefold()


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """A temporary path to write to, which becomes `path` only once it is whole and, if `durable`, on disk."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        if durable:
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
