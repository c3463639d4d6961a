"""One process and many threads, warmed up while the first page loads."""

import logging
import socket

import waitress

from renalmap.dashboard.jobs import Jobs
from renalmap.dashboard.web.app import create_app
from renalmap.dashboard.web.jobs import start_warm_up
from renalmap.dashboard.web.uploads import LARGEST_UPLOAD
from renalmap.library.runtime import Runtime

THREADS = 64  # each section that a viewer is waiting for holds one


def run_server(
    listener: socket.socket, token: str | None, workers: int | None, scheduler: str | None
) -> None:
    jobs = Jobs(Runtime(workers, scheduler))
    app = create_app(jobs, token)
    start_warm_up(jobs)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Bodies above the overflow sizes would pass through temporary files, and a case must stay off the disk.
    in_memory = LARGEST_UPLOAD + 2**20
    waitress.serve(
        app.server,
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        max_request_body_size=in_memory,
        inbuf_overflow=in_memory,
        outbuf_overflow=in_memory,
        _quiet=True,
    )
