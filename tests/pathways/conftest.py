import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from renalmap.analysis.demo import simulate_demo
from renalmap.analysis.genes.table import gene_table
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.pathways.gene_sets import bundled_sets


@pytest.fixture(scope="session")
def demo_hallmark():
    return Inputs(simulate_demo(), gene_sets=bundled_sets("hallmark"))


@pytest.fixture
def kegg_mirror(tmp_path, monkeypatch):
    """A loopback server that answers in KEGG's format, with two Hallmark sets standing in for pathways."""
    site = tmp_path / "mirror" / "rest.kegg.jp"
    pathways = {
        "hsa00010": ("Glycolysis / Gluconeogenesis", "HALLMARK_GLYCOLYSIS"),
        "hsa04066": ("HIF-1", "HALLMARK_HYPOXIA"),
    }
    names = [f"{key}\t{name} - Homo sapiens (human)\n" for key, (name, _) in pathways.items()]
    links = [
        f"path:{key}\thsa:{entrez}\n"
        for key, (_, stand_in) in pathways.items()
        for entrez in gene_table().loc[list(bundled_sets("hallmark")[stand_in]), "entrez"]
    ]
    for path, lines in ((site / "list/pathway/hsa", names), (site / "link/hsa/pathway", links)):
        path.parent.mkdir(parents=True)
        path.write_text("".join(lines))

    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("RENALMAP_MIRROR", f"http://127.0.0.1:{server.server_port}")
        yield site
        server.shutdown()
