"""Who may use the server. These are patients' samples, so the default is this computer alone."""

import hmac
import ipaddress
import re
from http import HTTPStatus
from urllib.parse import quote, urlencode

from flask import Flask, Response, redirect, request
from flask.typing import ResponseReturnValue
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error
from werkzeug import Request

_COOKIE = "renalmap-token"
_SMALL_BODY = 2**16  # is received all the same, since hanging up on it could lose the answer
_HEADERS = {
    # The browser itself then refuses any request that would leave this server.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _refusal(asking: Request, token: str | None) -> tuple[str, HTTPStatus] | None:
    """By the address and the headers alone."""
    if asking.origin and asking.origin.partition("://")[2] != asking.host:
        return "RenalMap takes no requests from other sites.", HTTPStatus.FORBIDDEN
    if token is not None:
        offered = asking.args.get("token") or asking.cookies.get(_COOKIE, "")
        if not hmac.compare_digest(offered.encode(), token.encode()):
            return (
                "This RenalMap needs its access token. Ask whoever started it for the full link.",
                HTTPStatus.UNAUTHORIZED,
            )
    # Another site can point its own name at this computer, but cannot forge the Host header.
    elif not is_loopback(re.sub(r":\d+$", "", asking.host.lower()).strip("[]")):
        return "Open RenalMap at the address that it printed when it started.", HTTPStatus.FORBIDDEN
    return None


def guard(server: Flask, token: str | None) -> None:
    @server.before_request
    def check() -> ResponseReturnValue | None:
        if refusal := _refusal(request, token):
            return refusal
        if token is None or "token" not in request.args:
            return None
        # Moved to a cookie, so that links copied from the address bar do not carry it.
        others = [pair for pair in request.args.items(multi=True) if pair[0] != "token"]
        response = redirect(f"/{quote(request.path.lstrip('/'))}?{urlencode(others)}")
        response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax")
        return response

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.method == "POST":
            response.cache_control.no_store = True
        return response


def guarded_channel(token: str | None) -> type[HTTPChannel]:
    """waitress holds a whole body before the app sees its request, so a stranger's is refused at its headers."""

    class Parser(HTTPRequestParser):
        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if not self.chunked and self.content_length <= _SMALL_BODY:
                return
            environ = {f"HTTP_{name}": value for name, value in self.headers.items()}
            if refusal := _refusal(Request(environ | {"QUERY_STRING": self.query}), token):
                text, status = refusal
                self.error = Error(text)
                self.error.code, self.error.reason = status.value, status.phrase
                self.completed, self.expect_continue = True, False

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
