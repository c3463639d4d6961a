"""Fetch files into a folder, politely. A file has its name there only once it is whole."""

import gzip
import os
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
import tenacity

from renalmap.analysis.errors import UserError
from renalmap.analysis.work import CANCEL_CHECK_SECONDS, Work

REQUEST_SECONDS = 0.35  # NCBI allows three requests a second
FIRST_PAUSE_SECONDS = 1.0  # each later one is twice as long
ATTEMPTS = 6
UNREACHABLE_ATTEMPTS = 2  # with no network, say so at once
LONGEST_PAUSE_SECONDS = 120
TIMEOUT_SECONDS = (10, 120)  # to connect, and between bytes: GEO builds some answers slowly
CHUNK_BYTES = 2**16

# One transfer at a time keeps all of a server's downloads, together, within NCBI's rate.
_turn = threading.Lock()
_next_request = 0.0


@dataclass(frozen=True)
class Remote:
    url: str
    file: str
    remark: str = ""  # for someone who has to fetch it by hand


class NotThere(UserError):
    """The server has no such file."""


class Unavailable(UserError):
    """The server cannot be reached, or keeps failing. Says how to finish on a computer with no network."""

    def __init__(self, cause: str, wanted: Sequence[Remote], folder: Path) -> None:
        missing = [remote for remote in dict.fromkeys(wanted) if not is_fetched(remote, folder)]
        advice = f"Try again later; finished files are kept. Or save these files in {folder} and repeat the download:"
        super().__init__(
            "\n  ".join(
                [
                    f"{cause} {advice}",
                    *(f"{remote.file} from {remote.url}{remote.remark}" for remote in missing),
                ]
            )
        )
        self.cause, self.missing = cause, missing


class _Failed(Exception):
    """One attempt failed, and another may not."""

    def __init__(self, reason: str, *, pause: float = 0, unreachable: bool = False) -> None:
        super().__init__(reason)
        self.pause, self.unreachable = pause, unreachable


def fetch(remote: Remote, folder: Path, work: Work, stage: str = "") -> Path:
    """The file in `folder`, which is fetched unless it is there, whoever put it there."""
    if not is_fetched(remote, folder):
        with _my_turn(work):
            if not is_fetched(remote, folder):
                _fetch_with_retries(remote, folder / remote.file, work, stage or f"Downloading {remote.file}")
    return folder / remote.file


def is_fetched(remote: Remote, folder: Path) -> bool:
    path = folder / remote.file
    return path.exists() and _is_whole(path, remote)


@contextmanager
def _my_turn(work: Work) -> Iterator[None]:
    while not _turn.acquire(timeout=CANCEL_CHECK_SECONDS):
        work.report("Waiting for another download")
    try:
        yield
    finally:
        _turn.release()


def _fetch_with_retries(remote: Remote, path: Path, work: Work, stage: str) -> None:
    def failure(state: Any) -> _Failed:
        return state.outcome.exception()

    back_off = tenacity.wait_exponential(FIRST_PAUSE_SECONDS)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_Failed),
        stop=lambda state: (
            state.attempt_number >= (UNREACHABLE_ATTEMPTS if failure(state).unreachable else ATTEMPTS)
        ),
        wait=lambda state: min(max(back_off(state), failure(state).pause), LONGEST_PAUSE_SECONDS),
        before_sleep=lambda state: work.report(f"Trying {remote.file} again: {failure(state)}"),
        sleep=tenacity.sleep_using_event(work.cancelled),
        reraise=True,
    )
    try:
        retrying(_attempt, remote, path, work, stage)
    except _Failed as error:
        cause = f"Could not get {remote.file} from {urlsplit(_address(remote.url)).hostname}: {error}."
        raise Unavailable(cause, [remote], path.parent) from None


def _address(url: str) -> str:
    """RENALMAP_MIRROR names a server that holds each file at /<host>/<path>."""
    mirror = os.environ.get("RENALMAP_MIRROR")
    return f"{mirror.rstrip('/')}/{url.removeprefix('https://')}" if mirror else url


def _attempt(remote: Remote, path: Path, work: Work, stage: str) -> None:
    partial = path.with_name(f".{path.name}.partial")
    # Only gzip is continued: its checksum shows if the file changed on the server in between.
    have = partial.stat().st_size if partial.exists() and path.suffix == ".gz" else 0
    work.report(stage)
    with _request(remote, have) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.unlink(missing_ok=True)
        _check_status(response, remote)
        have = have if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        length = int(response.headers.get("Content-Length", 0))
        with partial.open("ab" if have else "wb") as file:
            try:
                for chunk in response.iter_content(CHUNK_BYTES):
                    file.write(chunk)
                    work.report(stage, file.tell(), length and have + length)
            except requests.RequestException:
                raise _Failed("the connection broke") from None
            file.flush()
            os.fsync(file.fileno())
    if not _is_whole(partial, remote):
        partial.unlink()
        raise _Failed("it arrived cut short or damaged")
    partial.replace(path)


def _request(remote: Remote, start: int) -> requests.Response:
    global _next_request
    time.sleep(max(_next_request - time.monotonic(), 0))
    headers = {"User-Agent": "RenalMap", "Accept-Encoding": "identity"} | (
        {"Range": f"bytes={start}-"} if start else {}
    )
    try:
        return requests.get(_address(remote.url), headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
    except requests.exceptions.SSLError:
        raise _Failed(
            "its certificate is not trusted, as happens behind some proxies", unreachable=True
        ) from None
    except requests.ReadTimeout:
        raise _Failed("it does not answer") from None
    except requests.RequestException:
        raise _Failed("there is no connection", unreachable=True) from None
    finally:
        _next_request = time.monotonic() + REQUEST_SECONDS


def _check_status(response: requests.Response, remote: Remote) -> None:
    if response.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise NotThere(f"There is nothing at {remote.url}. The file may have moved or been withdrawn.")
    if not response.ok:
        asked = response.headers.get("Retry-After", "")
        raise _Failed(
            f"it answered {response.status_code} {response.reason}",
            pause=int(asked) if asked.isdigit() else 0,
        )
    # GEO's errors, and a hotel's or proxy's login, come as a web page that claims success.
    if "html" in response.headers.get("Content-Type", "") and not remote.file.endswith(".html"):
        raise _Failed("it sent a web page instead", unreachable=True)


def _is_whole(path: Path, remote: Remote) -> bool:
    if not path.stat().st_size:
        return False
    if remote.file.endswith(".soft"):  # GEO states no length for these
        text = path.read_bytes().strip().lower()
        return text.startswith(b"^") and (b"_table_begin" not in text or text.endswith(b"_table_end"))
    if not remote.file.endswith(".gz"):
        return True
    try:
        with gzip.open(path) as unpacked:
            while unpacked.read(2**20):
                pass
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return False
    return True
