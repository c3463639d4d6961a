"""What disks do to files."""

from contextlib import contextmanager

import pytest


def zero_the_middle(path, size=40):
    content = bytearray(path.read_bytes())
    middle = len(content) // 2
    content[middle : middle + size] = bytes(size)
    path.unlink()  # a new file, as it is to a new process
    path.write_bytes(content)


@contextmanager
def full_disk(room=0):
    """No file of this process may grow beyond `room` bytes, pytest's own captured output included."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}
