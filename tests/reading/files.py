"""Small files, as users save them."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from renalmap.analysis.errors import UserError
from renalmap.analysis.importing.cohort import import_cohort
from renalmap.analysis.reading.choices import EVERY_FILE, Choices
from renalmap.analysis.reading.files import InputFile

GENES = ["AQP6", "CA9", "KRT7", "TP53"]
CLEAN = "gene,S1,S2,S3\nKRT7,1.5,2.25,3\nCA9,4.5,5.5,6.5\nTP53,7,8.5,9.5\nAQP6,10.5,11,12.5\n"
VALUES = np.array([[10.5, 11, 12.5], [4.5, 5.5, 6.5], [1.5, 2.25, 3], [7, 8.5, 9.5]])


def file(content, name="table.csv"):
    if isinstance(content, InputFile):
        return content
    return InputFile.from_bytes(name, content.encode() if isinstance(content, str) else content)


def imported(*contents, sheet=None, label=None, platform=None, **choices):
    return import_cohort(
        "mine",
        [file(content) for content in contents],
        sheet=sheet and file(sheet, "sheet.csv"),
        label=label,
        platform=platform and file(platform, "platform.tsv"),
        choices={EVERY_FILE: Choices(**choices)},
    )


def refusal(*contents, **options):
    with pytest.raises(UserError) as refused:
        imported(*contents, **options)
    return str(refused.value)


def said(cohort):
    return " ".join([*(line for study in cohort.studies.values() for line in study.decisions), *cohort.notes])


def frame(cohort):
    return pd.DataFrame(cohort.values, cohort.genes, cohort.samples.index)


def workbook(**sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "d-mmm"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return data.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def table_of(ids, heading="gene"):
    """The first value of each row is its position."""
    return f"{heading}\tA\tB\n" + "".join(f"{name}\t{at}\t0.5\n" for at, name in enumerate(ids))
