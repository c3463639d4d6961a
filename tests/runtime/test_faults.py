"""Damaged files, and disks that are full, read-only or locked."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

import renalmap
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.signature import Signature
from renalmap.dashboard.app import PAGES, sidebar
from renalmap.dashboard.pages.case.references import BEST_FIT, _description
from renalmap.library.store import cohorts, references
from renalmap.library.store.catalogue import record_path
from renalmap.library.store.gene_sets import load_gene_sets, save_gmt
from renalmap.library.store.signatures import save_signature
from renalmap.library.tables import xlsx_bytes
from tests.runtime.faults import contents, full_disk, zero_the_middle
from tests.synthetic import three_classes

COHORT = three_classes()
GMT = "".join(f"set{n}\t\t" + "\t".join(COHORT.genes[n : n + 20]) + "\n" for n in range(9)).encode()
REFERENCE = (Path(__file__).parents[1] / "case" / "format-1.renalref").read_bytes()


@pytest.fixture
def stored(home):
    """One of each kind, and the reference's name."""
    renalmap.save(renalmap.cohort(COHORT.expression, COHORT.samples["label"], name="three"))
    cohorts.edit_cohort(
        "three", lambda cohort: replace(cohort, excluded=("S001",), lassos={"odd": ("S002",)})
    )
    for name in ("Mine", "other"):
        save_signature(Signature(name=name, genes=tuple(COHORT.genes[:30])))
    save_gmt("sets.gmt", GMT)
    return references.adopt_reference(REFERENCE, "theirs.renalref")


def damage(home, pattern):
    (path,) = home.glob(pattern)
    zero_the_middle(path)
    cohorts._read.cache_clear()
    cohorts._read_matrix.cache_clear()
    return path


@pytest.mark.parametrize("shift", [0, 1])
def test_damaged_values_are_refused_and_an_import_mends_them_with_the_edits(
    cli, stored, home, tmp_path, shift
):
    path = damage(home, "cohorts/three/*.parquet")
    assert cli.fails("markers", "three", "--out", tmp_path).startswith(
        f"{path} is damaged. Import 'three' again"
    )
    renalmap.save(
        renalmap.cohort(COHORT.expression + shift, COHORT.samples["label"], name="three"), overwrite=True
    )
    cohorts._read_matrix.cache_clear()
    mended = renalmap.load("three")
    np.testing.assert_array_equal(mended.values, COHORT.values + shift)
    assert (mended.excluded, mended.lassos) == (("S001",), {"odd": ("S002",)})


def test_damaged_batches_are_named_and_not_used(stored, home, caplog):
    assert renalmap.load("three").batches
    path = damage(home, "cohorts/three/*.arrow")
    assert renalmap.load("three").batches == ()
    assert f"{path} is damaged" in caplog.text


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b'{"format_version": 2, "name": 3}', b"\xff\0" * 9])
def test_a_damaged_record_is_named_and_keeps_its_values(cli, stored, content):
    record_path("three").write_bytes(content)
    with pytest.raises(UserError, match=r"cohort\.json is damaged"):
        renalmap.load("three")
    assert f"{record_path('three')} is damaged" in cli("list")
    renalmap.save(COHORT, "another")
    assert list(record_path("three").parent.glob("*.parquet"))
    assert cli("delete", "three") == "Deleted the cohort three.\n"


def test_other_damaged_files_are_named_and_blank_no_page(cli, stored, home, tmp_path):
    paths = [damage(home, each) for each in ("signatures/mine.json", "gene-sets/*", "references/*")]
    shutil.copytree(home / "cohorts" / "three", home / "cohorts" / "three (copy)")
    listed = cli("list")
    assert all(f"{path} is damaged" in listed for path in paths)
    assert str(paths[0]) in cli.fails("umap", "three", "--genes", "mine", "--out", tmp_path)
    assert str(paths[1]) in cli.fails("scores", "three", "--gene-sets", "sets", "--out", tmp_path)
    assert str(paths[2]) in cli.fails("classify", stored, "case.csv", "--out", tmp_path)
    assert str(paths[2]) in _description(BEST_FIT)
    query = {"cohort": "three", "genes": "mine", "gene_sets": "sets"}
    assert "other" in str(sidebar({}, "/map", query))
    for _, page in PAGES.values():
        page.layout(query)


def test_a_folder_copied_by_hand_is_a_cohort_of_its_own(stored, home):
    shutil.copytree(home / "cohorts" / "three", home / "cohorts" / "backup")
    cohorts.edit_cohort("backup", lambda cohort: replace(cohort, excluded=()))
    assert (renalmap.load("three").excluded, renalmap.load("backup").excluded) == (("S001",), ())


def test_a_fresh_copy_mends_gene_sets_and_a_reference(stored, home):
    damage(home, "gene-sets/*"), damage(home, "references/*")
    assert len(load_gene_sets(save_gmt("sets.gmt", GMT))) == 9
    assert references.adopt_reference(REFERENCE, "theirs.renalref") == stored
    assert "damaged" not in " ".join(renalmap.list()["contents"])


@pytest.mark.parametrize("room", [0, 1000, 60_000])
def test_a_full_disk_is_named_and_changes_nothing(stored, home, tmp_path, room):
    result, out = renalmap.export("three"), tmp_path / "out"
    renalmap.export(three_classes(per_class=5)).save(out)
    wide = replace(COHORT, values=COHORT.values + 1, notes=("n" * room,))
    changes = [
        lambda: renalmap.save(wide, "three", overwrite=True),
        lambda: renalmap.save(wide, "new"),
        lambda: cohorts.edit_cohort("three", lambda cohort: replace(cohort, notes=wide.notes)),
        lambda: cohorts.edit_cohort("demo", lambda cohort: cohort),
        lambda: save_signature(Signature(name="mine", genes=wide.notes), overwrite=True),
        lambda: result.save(out),
    ]
    before = contents(tmp_path)
    with full_disk(room):
        for change in changes:
            with pytest.raises(UserError, match=r"The disk is full, so \S+[/\\]\w\S+ could not be written"):
                change()
        assert cohorts.load_cohort("demo").simulated
    assert contents(tmp_path) == before


def test_commands_work_on_a_full_disk_until_they_must_write(cli, stored, home, tmp_path):
    with full_disk():
        assert "The disk is full" in cli.fails("scores", "three", "--gene-sets", "sets", "--out", tmp_path)
        assert xlsx_bytes(COHORT.samples)
        assert "Deleted" in cli("delete", "three")


def test_a_store_that_is_held_can_be_read_and_says_so_to_a_writer(stored, home, monkeypatch):
    monkeypatch.setattr(cohorts, "READER_WAITS_SECONDS", 0)
    monkeypatch.setattr(cohorts, "WRITER_WAITS_SECONDS", 0)
    with FileLock(home / "cohorts" / ".lock"):
        assert renalmap.load("three").excluded == ("S001",)
        with pytest.raises(UserError, match="Another RenalMap is storing"):
            renalmap.save(COHORT, "new")


READ_ONLY = """
import os, sys
import renalmap
from renalmap.library.runtime import Runtime

def read():
    return renalmap.load("three").excluded, len(renalmap.list()), Runtime().cache([os.getuid()], int, on_disk=True)

expected = read()  # and every module is loaded, wherever it is installed
if os.getuid() == 0:
    os.setuid(65534)
assert read() == expected
for change in (lambda: renalmap.save(renalmap.load("three"), "new"), lambda: renalmap.delete("three", "mine")):
    try:
        change()
    except renalmap.UserError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_read_only_home_can_be_read(stored, home):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(home, folder, dirs_exist_ok=True)
        for path in (Path(folder), *Path(folder).rglob("*")):
            path.chmod(0o555)
        environment = os.environ | {"RENALMAP_HOME": folder}
        child = subprocess.run(
            [sys.executable, "-c", READ_ONLY], env=environment, capture_output=True, text=True
        )
    assert (child.stdout.count("Permission denied"), child.stderr) == (2, "")


def test_what_a_kill_left_goes_at_the_next_write_but_not_what_is_being_written(stored, home, tmp_path):
    folders = [tmp_path, home / "signatures", home / "gene-sets", home / "references"]
    killed, live = ([folder / f".{uuid.uuid4().hex}.partial" for folder in folders] for _ in range(2))
    own = tmp_path / ".notes.partial"
    for path in (*killed, *live, own):
        path.touch()
    for path in (*killed, own):
        os.utime(path, (0, 0))
    renalmap.export("three").save(tmp_path)
    save_signature(Signature(name="new", genes=("CA9",)))
    save_gmt("new.gmt", GMT)
    renalmap.delete(stored)
    assert set(tmp_path.rglob("*.partial")) == {*live, own}


def test_delete_takes_each_kind_and_nothing_on_a_wrong_or_ambiguous_name(cli, stored, home):
    save_signature(Signature(name="three", genes=("CA9",)))
    for kind in ("results", "downloads"):
        (home / "cache" / kind).mkdir(parents=True)
        (home / "cache" / kind / "file").touch()
    before = contents(home)
    assert "is called 'nothing'. Choose from three, Mine" in cli.fails("delete", "mine", "nothing")
    assert "'three' is a cohort and a signature. Say which to delete (--kind)." in cli.fails(
        "delete", "three"
    )
    assert "comes with RenalMap" in cli.fails("delete", "cogs")
    assert "is called '..'" in cli.fails("delete", "..")
    assert "--cache" in cli.fails("delete")
    assert contents(home) == before
    cli("delete", "THREE", "--kind", "cohort")
    assert [path.name for path in (home / "cache").iterdir()] == ["downloads"]
    renalmap.delete("three", "mine", "Mine", "other", "sets", stored, cache=True)
    assert contents(home) == {}


@pytest.mark.parametrize("command", ["reference", "panel"])
def test_a_reference_or_panel_is_repeated_without_being_stored(cli, stored, tmp_path, command):
    first, second = tmp_path / "first", tmp_path / "second"
    cli(command, "Lab", "--cohort", "three", "--classes", "ccRCC", "chRCC", "--out", first)
    cli("delete", "lab")
    assert "Every table is identical" in cli("rerun", first, "--out", second)
    assert (second / "lab.renalref").exists() and "lab" not in references.reference_names()
    record = json.loads((first / "run.json").read_bytes())
    (first / "run.json").write_text(json.dumps(record | {"version": "another"}))
    assert "compare lab.renalref" in cli.fails("rerun", first, "--out", second)


def mutilated(tree, depth):
    """With each key missing or null in turn."""
    keys = list(tree) if isinstance(tree, dict) else [0] if isinstance(tree, list) and tree else []
    for key in keys if depth else ():
        for inner in (..., None, *mutilated(tree[key], depth - 1)):
            copy = tree.copy()
            copy[key] = inner
            if inner is ...:
                del copy[key]
            yield copy


def test_an_incomplete_run_json_gives_a_sentence_or_a_true_verdict(stored, tmp_path):
    renalmap.scores("three", gene_sets="sets").save(tmp_path)
    record, refused = json.loads((tmp_path / "run.json").read_bytes()), 0
    for each in mutilated(record, 6):
        (tmp_path / "run.json").write_text(json.dumps(each))
        try:
            assert renalmap.rerun(tmp_path).changed_tables or each["tables"]
        except UserError:
            refused += 1
    assert refused > 20
