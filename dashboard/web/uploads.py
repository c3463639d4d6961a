"""Files from a drop zone. They stay in memory, and their names never enter a URL."""

from collections.abc import Mapping, Sequence

from flask import Flask, request

from renalmap.dashboard.web.keeping import Keeping

LARGEST_UPLOAD = 200 * 2**20

_files: Keeping[bytes] = Keeping(
    "The uploaded file is no longer held in memory. Drop it again.",
    capacity=4 * LARGEST_UPLOAD,
    minutes=60,
    size=len,
)


def uploaded_files(dropped: Sequence[Mapping[str, str]] | None) -> list[tuple[str, bytes]]:
    """Name and content of each file in a drop zone's store."""
    return [(file["name"], _files.get(file["token"])) for file in dropped or ()]


def register(server: Flask) -> None:
    @server.post("/upload")
    def receive() -> str:
        request.max_content_length = LARGEST_UPLOAD
        return _files.put(request.get_data(cache=False))
