"""Small files that unpack to more than the memory. The limits on bytes are lowered, to be quick."""

import gzip
import io
import zipfile

import pytest

from renalmap.analysis.errors import UserError
from renalmap.analysis.reading import files
from renalmap.analysis.reading.cells import filled_rows, first_table
from renalmap.analysis.reading.files import InputFile, unpack_one
from renalmap.analysis.reading.formats import read_tables
from renalmap.analysis.reading.workbooks import check_workbook
from tests.reading.files import workbook

TABLE = b"gene\ta\tb\n" + b"".join(b"G%d\t1\t2\n" % number for number in range(300))
LONG = b"x" * 10_000
FIRST = '<row r="1"><c r="A1"><v>1</v></c></row>'
ODS_ROW = (
    '<table:table-row table:number-rows-repeated="{}">'
    '<table:table-cell {} table:number-columns-repeated="1000"/></table:table-row>'
)


def with_sheet(content, path="xl/worksheets/sheet1.xml"):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(Data=[[1]]))) as model, zipfile.ZipFile(packed, "w") as made:
        for name in set(model.namelist()) - {path}:
            made.writestr(name, model.read(name))
        made.writestr(path, f"<worksheet><sheetData>{content}</sheetData></worksheet>")
    return InputFile.from_bytes("book.xlsx", packed.getvalue())


@pytest.mark.parametrize(
    "sheet",
    [
        [FIRST + '<row r="99000"><c r="ALL99000"><v>1</v></c></row>'],
        [FIRST + "<x:row r='2'><x:c t='n' r='all99000'><x:v>1</x:v></x:c></x:row>"],
        [FIRST + f'<row r="98999"/><row>{"<c/>" * 999}<c><v>1</v></c></row>'],
        [ODS_ROW.format(99_000, 'office:value="1"'), "content.xml"],
    ],
)
def test_a_far_cell_is_refused_though_the_sheet_declares_no_size(sheet):
    with pytest.raises(UserError, match="as far as row 99,000 and column 1,000"):
        check_workbook(with_sheet(*sheet))


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    far = '<row r="1048576"><c r="XFC1048576" s="0"></c><c r="XFD1048576" s="0"/></row>'
    assert first_table(with_sheet(FIRST + far)).head == [["1"]]
    check_workbook(
        with_sheet(ODS_ROW.format(1, 'office:value="1"') + ODS_ROW.format(10**6, ""), "content.xml")
    )


@pytest.mark.parametrize(
    ("start", "line"),
    [
        (b"", b"#" + LONG),
        (b"", b" " * 10_000),
        (TABLE, b"#" + LONG),
        (TABLE, LONG + b"\t1\t2"),
        (b"!Series_title\ta\n", LONG),
        (b"^SERIES = GSE1\n", b"!Series_summary = " + LONG),
    ],
    ids=range(6),
)
def test_endless_text_is_refused(monkeypatch, start, line):
    monkeypatch.setattr(files, "MAX_TEXT", 10**6)
    packed = gzip.compress(start + (line + b"\n") * 200)
    with pytest.raises(UserError, match="1 MB of remarks or other text"):
        list(read_tables([InputFile.from_bytes("a.txt.gz", packed)]))
    with pytest.raises(UserError, match="1 MB of remarks or other text"):
        filled_rows(first_table(unpack_one(InputFile.from_bytes("sheet.txt.gz", packed))))


@pytest.mark.parametrize("start", [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"])
def test_a_gzipped_workbook_of_8_gb_is_refused(start):
    packed = gzip.compress(start) + gzip.compress(bytes(8 * 10**6)) * 1000
    with pytest.raises(UserError, match=r"unpacks to more than 0\.5 GB"):
        list(read_tables([InputFile.from_bytes("a.xlsx.gz", packed)]))


def test_a_gzipped_workbook_within_the_limits_is_read():
    packed = gzip.compress(workbook(Data=[line.split("\t") for line in TABLE.decode().splitlines()]))
    (table,) = read_tables([InputFile.from_bytes("a.xlsx.gz", packed)])
    assert table.values.shape == (300, 2)
