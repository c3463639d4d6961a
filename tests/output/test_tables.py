from io import BytesIO

import pandas as pd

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
