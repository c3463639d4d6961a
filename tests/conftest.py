import os
from pathlib import Path

import pytest

from renalmap.dashboard.cli import main
from tests.browser import Chromium, Dashboard, Server

pytest_plugins = ["tests.cohorts", "tests.download.mirror"]


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("RENALMAP_TEST_DATA")
    if not folder:
        pytest.skip("set RENALMAP_TEST_DATA to run the tests on real cohorts")
    return Path(folder)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own cohorts."""
    monkeypatch.setenv("RENALMAP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


class CommandLine:
    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *words):
        self.capsys.readouterr()
        main([str(word) for word in words])
        return self.capsys.readouterr().out

    def fails(self, *words):
        with pytest.raises(SystemExit) as stopped:
            self(*words)
        assert isinstance(stopped.value.code, str)
        return stopped.value.code


@pytest.fixture
def cli(capsys):
    return CommandLine(capsys)


@pytest.fixture
def browser(tmp_path):
    (tmp_path / "downloads").mkdir()
    chromium = Chromium(tmp_path / "downloads")
    yield chromium
    chromium.driver.quit()


@pytest.fixture
def dashboard(browser, home):
    """Fails a test that logs a console error or sends a request off this machine."""
    driven = Dashboard(browser, Server())
    try:
        yield driven
        assert driven.console_errors() == []
        assert driven.outside_requests() == []
    finally:
        driven.server.stop()
