import re
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest
import requests

import renalmap
from renalmap.dashboard.app import create_app
from renalmap.dashboard.server import bare_app
from renalmap.dashboard.web.jobs import Jobs
from renalmap.library.runtime import Runtime
from tests.browser import Server


def client(token=None):
    return create_app(Jobs(Runtime(workers=1)), token).server.test_client()


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:8050", 200), ("[::1]:80", 200), ("other.test", 403)]
)
def test_without_a_token_only_loopback_names_are_served(host, status):
    assert client().get("/_dash-layout", headers={"Host": host}).status_code == status


def test_another_site_cannot_post():
    assert client().post("/upload", data=b"x", headers={"Origin": "http://other.test"}).status_code == 403


def test_the_token_is_needed_everywhere_and_leaves_the_address_once_given():
    viewer = client("secret")
    for address in ("/map?cohort=demo", "/_dash-layout", "/assets/base.css", "/map?token=wrong"):
        assert viewer.get(address).status_code == 401
    assert viewer.post("/upload", data=b"x").status_code == 401
    assert viewer.get("/map?cohort=demo&token=secret").location == "/map?cohort=demo"
    assert viewer.get("/_dash-layout").status_code == 200


def test_serving_beyond_loopback_makes_a_token(monkeypatch, capsys):
    tokens = []
    monkeypatch.setattr("renalmap.dashboard.server.run_server", lambda _, token, load: tokens.append(token))
    monkeypatch.setattr("gc.disable", lambda: None)
    with socket.create_server(("127.0.0.1", 0)) as listener:  # so that the test opens no port to the network
        monkeypatch.setattr("renalmap.dashboard.commands.serve._listen", lambda *_: listener)
        for host in ("127.0.0.1", "0.0.0.0"):
            renalmap.serve(host=host, browser=False)
    assert tokens[0] is None and len(tokens[1]) >= 32
    assert f"/?token={tokens[1]}" in capsys.readouterr().out


@pytest.mark.parametrize("token", [None, "secret"])
@pytest.mark.parametrize("headers", [{"Origin": "http://["}, {"Origin": "null"}, {"Host": "["}])
def test_a_malformed_header_is_refused(token, headers):
    assert bare_app(token).server.test_client().get("/map", headers=headers).status_code in (401, 403)


@pytest.mark.parametrize("start", ["%09/", "%0a/", "%5C", "%2F", "%09%5C"])
def test_the_tokens_redirect_stays_on_the_site(start):
    reply = bare_app("secret").server.test_client().get(f"/{start}a.invalid/?token=secret")
    assert re.fullmatch(r"/[%\w][%\w/.]*\??", reply.location)


def test_a_strangers_body_is_refused_before_it_is_sent(monkeypatch):
    monkeypatch.setenv("RENALMAP_TOKEN", "secret")
    server = Server()
    try:
        large = {"Content-Length": str(10**8)}
        for headers in (large, large | {"Expect": "100-continue"}, {"Transfer-Encoding": "chunked"}):
            with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=30)) as connection:
                connection.request("POST", "/upload", headers=headers)
                assert connection.getresponse().status == 401
        upload = requests.post(f"{server.url}/upload", bytes(10**6), cookies={"renalmap-token": "secret"})
        assert upload.status_code == 200
    finally:
        server.stop()


def test_a_bare_address_gains_a_page_and_a_cohort():
    assert client().get("/").location == "/map?cohort=demo"


def test_the_document_served_during_start_up_has_every_script_of_the_whole_app():
    def scripts(app):
        page = app.server.test_client().get("/report?cohort=demo").text
        return re.findall(r"<script(?! id=\"_dash-config\").*?</script>", page, re.DOTALL)

    whole = scripts(create_app(Jobs(Runtime(workers=1))))
    assert len(whole) > 10
    assert scripts(bare_app(None)) == whole
