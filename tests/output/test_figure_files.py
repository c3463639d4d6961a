import asyncio
import base64
import re
import sys
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import renalmap
from renalmap.library import images
from renalmap.library.store.cohorts import save_cohort
from tests.browser import require
from tests.synthetic import three_classes


@pytest.fixture(autouse=True)
def cohort():
    save_cohort(three_classes())


def test_a_png_has_its_size_and_carries_its_resolution(cli, tmp_path):
    require("chromium")
    cli("umap", "three", "--out", tmp_path, "--figures", "png", "--width", 85, "--dpi", 600)
    with Image.open(tmp_path / "map.png") as image:
        assert image.width == round(85 / 25.4 * 600)
        assert round(image.info["dpi"][0]) == 600


def test_a_pdf_is_one_page_of_the_chosen_size(cli, tmp_path):
    require("chromium")
    cli("umap", "three", "--out", tmp_path, "--figures", "pdf", "--width", 100, "--height", 70)
    [box] = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", (tmp_path / "map.pdf").read_bytes())
    assert [float(points) / 72 * 25.4 for points in box] == pytest.approx([100, 70], abs=0.4)


def test_a_heatmap_is_embedded_as_sharp_blocks_and_simulated_data_is_marked(cli, tmp_path):
    require("chromium")
    cli("dbu", "demo", "--out", tmp_path, "--iterations", 20, "--eps", 0.6, "--figures", "svg")
    svg = (tmp_path / "votes.svg").read_text(encoding="utf-8")
    cells = Image.open(BytesIO(base64.b64decode(re.search(r'base64,([^"]+)', svg)[1])))
    assert cells.width >= 2000
    assert len(np.unique(np.asarray(cells).view(np.uint32))) <= 8
    assert all("Simulated data" in path.read_text(encoding="utf-8") for path in tmp_path.glob("*.svg"))


def test_without_chrome_the_tables_are_kept_and_the_message_says_how_to_get_it(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-browser"))
    assert "kaleido_get_chrome" in cli.fails("umap", "three", "--out", tmp_path, "--figures", "pdf")
    assert (tmp_path / "embedding.tsv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for Chrome is a shell script")
@pytest.mark.parametrize("script", ["#!/bin/sh\nexit 127", "#!/bin/sh\nexec sleep 60", "no program"])
def test_a_chrome_that_will_not_start_is_named_even_in_a_notebook(tmp_path, monkeypatch, script):
    async def cell():
        renalmap.markers("three").save(tmp_path, figures="png")

    (tmp_path / "chrome").write_text(script)
    (tmp_path / "chrome").chmod(0o755)
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "chrome"))
    monkeypatch.setattr(images, "CHROME_START_SECONDS", 1)
    with pytest.raises(renalmap.UserError, match="would not start"):
        asyncio.run(cell())
