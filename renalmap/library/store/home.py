"""Where RenalMap keeps things, what they may be called, and how they are written safely."""

import errno
import os
import re
import shutil
import time
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zipfile import BadZipFile

import platformdirs

from renalmap.analysis.errors import Advice, DiskError, UserError

_NAME = re.compile(r"[^\W_]([\w .+-]{0,62}[\w+])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_PARTIAL = re.compile(r"\.[0-9a-f]{32}\.partial")
_STARTED = time.time()
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    BadZipFile,
    RuntimeError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
)


class Damaged(UserError):
    """A stored file does not hold what was written."""


def data_folder(kind: str) -> Path:
    """It is made when something is first stored, so that reading leaves no trace."""
    return Path(os.environ.get("RENALMAP_HOME") or platformdirs.user_data_dir("renalmap")) / kind


def cache_path(kind: str) -> Path:
    """For what is safe to delete."""
    home = os.environ.get("RENALMAP_HOME")
    return (Path(home, "cache") if home else platformdirs.user_cache_path("renalmap")) / kind


def cache_folder(kind: str) -> Path:
    return made(cache_path(kind))


def made(folder: Path) -> Path:
    """One of the folders above, which only the user may enter."""
    for each in (folder.parent, folder):
        with changing(each):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def remove_folder(folder: Path) -> None:
    with changing(folder), suppress(FileNotFoundError):
        shutil.rmtree(folder)


def stored_name(name: str) -> str:
    """The file name for something that a user named: the same in any case, and never a path."""
    if not _NAME.fullmatch(name) or _WINDOWS_DEVICE.fullmatch(name.casefold()):
        raise UserError(
            f"'{name}' cannot be used as a name. Use up to 64 letters, digits, spaces, dots, hyphens and "
            "underscores, starting and ending with a letter or digit."
        )
    return name.casefold()


@contextmanager
def unless_damaged(path: Path, remedy: Advice) -> Iterator[None]:
    """Around the reading of a stored file, so that any fault names it."""
    try:
        yield
    except UserError:
        raise
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.ENOENT, errno.EINVAL, errno.EIO):
            raise DiskError.of(error, path) from None
        raise Damaged(f"{path} is {'damaged' if path.exists() else 'missing'}.", remedy) from None


@contextmanager
def changing(path: Path) -> Iterator[None]:
    """Around a change on disk, so that a full or read-only one gives a sentence."""
    try:
        yield
    except DiskError:
        raise
    except OSError as error:
        raise DiskError.of(error, path) from None


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """A temporary path to write to, which becomes `path` only once it is whole and, if `durable`, on disk."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with changing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            if durable:
                with partial.open("rb+") as written:
                    os.fsync(written.fileno())
            partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_files(files: Mapping[Path, Iterable[bytes]], *, durable: bool = True) -> None:
    """None is replaced until all are written, so a full disk never leaves a mixture of two runs."""
    for folder in {path.parent for path in files}:
        sweep(folder)
    with ExitStack() as unfinished:
        for path, chunks in files.items():
            with unfinished.enter_context(replacing(path, durable=durable)).open("wb") as file:
                file.writelines(chunks)


def store_file(path: Path, content: bytes) -> None:
    made(path.parent)
    write_files({path: [content]})


def sweep(folder: Path) -> None:
    """Remove what killed writers left. A live one has written to its file since this process started."""
    for leftover in folder.glob(".*.partial"):
        with suppress(OSError):
            if _PARTIAL.fullmatch(leftover.name) and leftover.stat().st_mtime < _STARTED:
                leftover.unlink()
