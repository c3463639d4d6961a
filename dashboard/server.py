"""The server, which answers before the pages are imported, so that the browser loads its scripts meanwhile."""

import logging
import re
import socket
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any
from urllib.parse import urlencode

import dash.dash
import dash_ag_grid  # noqa: F401  Dash lists the scripts of the libraries that are imported
import dash_bootstrap_components  # noqa: F401
import waitress
from dash import Dash, html
from flask import Response, redirect, request
from flask.typing import ResponseReturnValue

from renalmap.components.templating import ASSETS, PLOTLY_JS
from renalmap.dashboard.web import access
from renalmap.dashboard.web.uploads import LARGEST_UPLOAD
from renalmap.library.store.catalogue import cohort_names

HOME_PAGE = "/map"
THREADS = 64  # each section that a viewer is waiting for holds one

_PAGE = re.compile(r"/[a-z-]*")
_FILES = ("/assets/", "/_dash-component-suites/")
# The other scripts load with the document, while the server is starting. The polyfill is for Internet Explorer,
# and its String.trim takes a fifth of the time to draw a figure.
_NOT_IN_ADVANCE = re.compile(
    r"/(polyfill|dash_table/|plotly/|async-(community|enterprise|highlight|markdown|mathjax|upload))"
)
_TABLES = re.compile(
    r'<script src=("[^"]*/dash_ag_grid/[^"]*")></script>'
)  # cards.js loads it for the first table
_YEAR = 365 * 24 * 3600

# Dash would look up the source file of every loaded module, in 0.2 s, for a name that it is given anyway.
vars(dash.dash)["get_caller_name"] = lambda: "renalmap"


class _Dash(Dash):
    def interpolate_index(self, *parts: str, **named: str) -> str:
        tags = [tag for tag in named["scripts"].split("\n") if not _NOT_IN_ADVANCE.search(tag)]
        named["scripts"] = "\n".join(
            _TABLES.sub(r'<meta name="table-script" content=\1>', tag) for tag in tags
        )
        return super().interpolate_index(*parts, **named)


def bare_app(token: str | None, **options: Any) -> Dash:
    """The document, with its styles and scripts. It is the same for every page."""
    app = _Dash(
        "renalmap",
        title="RenalMap",
        update_title="",
        assets_folder=str(ASSETS),
        assets_path_ignore=["vendor"],
        external_stylesheets=["/assets/vendor/bootstrap.min.css"],
        external_scripts=[f"/assets/vendor/{PLOTLY_JS.name}"],
        eager_loading=True,
        meta_tags=[{"name": "viewport", "content": "width=device-width, initial-scale=1"}],
        suppress_callback_exceptions=True,
        **options,
    )
    app.index_string = app.index_string.replace("<html>", '<html lang="en">').replace(
        "{%favicon%}", '<link rel="icon" href="/assets/logo.svg">'
    )
    app.layout = html.Div()
    access.guard(app.server, token)
    app.server.before_request(_complete_address)
    app.server.after_request(_keep_versioned)
    return app


def _keep_versioned(response: Response) -> Response:
    """The address of these files changes with their content, so the browser need not ask for them again."""
    is_versioned = "m" in request.args or request.path.endswith(PLOTLY_JS.name)
    if request.path.startswith("/assets/") and is_versioned and response.status_code == 200:
        response.headers["Cache-Control"] = f"max-age={_YEAR}"
    return response


def _complete_address() -> ResponseReturnValue | None:
    """Every page's address names its cohort, so that a link always shows the same thing."""
    if request.method != "GET" or not _PAGE.fullmatch(request.path):
        return None
    if request.path != "/" and "cohort" in request.args:
        return None
    query = {"cohort": cohort_names()[0]} | request.args.to_dict(flat=False)
    return redirect(f"{HOME_PAGE if request.path == '/' else request.path}?{urlencode(query, doseq=True)}")


def run_server(listener: socket.socket, token: str | None, load: Callable[[], Dash]) -> None:
    """`load` imports the pages and gives the whole app. Only requests that need it wait for it."""
    bare = bare_app(token)
    whole: Future[Dash] = Future()

    def answer(environ: dict[str, Any], respond: Any) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        is_static = environ["REQUEST_METHOD"] == "GET" and (_PAGE.fullmatch(path) or path.startswith(_FILES))
        return (bare if is_static and not whole.done() else whole.result()).server(environ, respond)

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Bodies above the overflow sizes would pass through temporary files, and a case must stay off the disk.
    in_memory = LARGEST_UPLOAD + 2**20
    server = waitress.create_server(
        answer,
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        max_request_body_size=in_memory,
        inbuf_overflow=in_memory,
        outbuf_overflow=in_memory,
    )
    server.channel_class = access.guarded_channel(token)
    serving = threading.Thread(target=server.run, daemon=True)
    serving.start()
    whole.set_result(load())
    while serving.is_alive():
        serving.join(1)  # Windows delivers Ctrl+C only between waits
