from io import BytesIO
from urllib.parse import unquote

import pandas as pd
from dash import Dash, html

from renalmap.components.outputs import Table
from renalmap.dashboard.web import exports
from renalmap.library.tables import tsv_bytes, xlsx_bytes

AWKWARD = ["=1+1", "SEPT2", "007", "@home", "+A1", "-2.5", "{=A1}", "http://localhost/", "Müller 1"]


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers():
    table = pd.DataFrame({"=name": AWKWARD, "value": -1.5})
    rows = pd.read_excel(BytesIO(xlsx_bytes(table)), engine="calamine", header=None).to_numpy().tolist()
    assert rows == [["=name", "value"], *([name, -1.5] for name in AWKWARD)]


def test_tsv_defuses_formulas_and_nothing_else():
    lines = tsv_bytes(pd.DataFrame({"=name": AWKWARD, "value": -1.5})).decode().splitlines()
    assert [line.split("\t")[0] for line in lines] == [
        *(
            "'=name",
            "'=1+1",
            "SEPT2",
            "007",
            "'@home",
            "'+A1",
            "-2.5",
            "{=A1}",
            "http://localhost/",
            "Müller 1",
        )
    ]
    assert {line.split("\t")[1] for line in lines[1:]} == {"-1.5"}


def test_a_download_is_named_for_its_cohort_and_contrast_and_records_them():
    genes = Table(pd.DataFrame({"gene": ["KIT", "CA9", "MET"], "t": [3.0, 2.0, 1.0]}), "Every gene", "By t.")
    token = exports.offer_for_export(genes, exports.Origin("Mine 2", "=Ki/67+ vs Ödem", "--trend off"))
    app = Dash()
    app.layout = html.Div()
    exports.register(app)
    tsv, xlsx = (
        app.server.test_client().post("/export", json={"token": token, "format": format, "rows": [2, 0]})
        for format in ("tsv", "xlsx")
    )
    assert unquote(xlsx.headers["File-Name"]) == "mine-2-ki-67+-vs-ödem-every-gene.xlsx"
    assert tsv.text.splitlines()[:2] == [
        "gene\tt\tfrom_cohort\tfrom_contrast",
        "MET\t1.0\tMine 2\t'=Ki/67+ vs Ödem",
    ]
    rows, about = pd.read_excel(BytesIO(xlsx.data), None, engine="calamine", header=None).values()
    assert rows.to_numpy().tolist() == [["gene", "t"], ["MET", 1], ["KIT", 3]]
    said = ["Every gene", "Mine 2", "=Ki/67+ vs Ödem", "--trend off", "2 of 3", "By t."]
    assert about[1].tolist()[:-1] == said
    assert len(exports.Origin("腎" * 64, "癌" * 300).file_name("x" * 300, "xlsx").encode()) < 200
