"""The examples in the manual and the docstrings, and what `help` and an editor show."""

import doctest
import inspect
import pydoc
import re
from pathlib import Path

import pytest

import renalmap
from renalmap.dashboard.cli import COMMANDS
from renalmap.library.options import OPTIONS
from scripts import build_stub

MANUAL = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_manuals_examples_run():
    names = {}
    for example in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        exec(example, names)
    assert names["chosen"].external["correct"].item() >= 17
    assert names["ensemble"].layouts.shape == (200, 200, 2)
    assert Path("out/run.json").exists()


def test_the_docstrings_examples_run():
    runner = doctest.DocTestRunner()
    for name in dir(renalmap):
        for test in doctest.DocTestFinder(recurse=False).find(
            getattr(renalmap, name), globs={"renalmap": renalmap}
        ):
            runner.run(test)
    assert (runner.failures, runner.tries > 20) == (0, True)


def test_every_command_has_a_function_and_the_manual_names_every_public_name():
    assert set(COMMANDS) - set(dir(renalmap)) == {"import"}  # that is `cohort` and `save`
    assert [name for name in dir(renalmap) if not re.search(rf"\b{name}", MANUAL)] == []


@pytest.mark.parametrize("command", OPTIONS)
def test_a_function_shows_every_option_of_its_command(cli, command):
    function = getattr(renalmap, command)
    keywords = set(inspect.signature(function).parameters) - {"cohort"}
    flags = {flag.replace("-", "_") for flag in re.findall(r"│ [ *]*--([a-z-]+)", cli(command, "--help"))}
    assert keywords == flags - set(inspect.signature(renalmap.Result.save).parameters) - {"out"}
    assert "seed: The same seed gives the same result." in pydoc.render_doc(function)


def test_a_commands_help_has_its_whole_description(cli):
    assert "The status is 1 if any differs." in cli("rerun", "--help")
    assert "Draw one map." in cli("umap", "--help")
    assert "default: reference" not in cli("reference", "--help")


def test_the_manuals_links_lead_somewhere():
    root = Path(__file__).parents[2]
    for page in (*root.glob("*.md"), *root.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (file or page.name)
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_stub_for_editors_is_up_to_date():
    assert build_stub.STUB.read_text(encoding="utf-8") == build_stub.stub(), (
        "run python -m scripts.build_stub"
    )
