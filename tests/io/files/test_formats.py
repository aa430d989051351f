"""Workbooks, Parquet and compressed files."""

import gzip

import polars as pl
import pytest
import xlsxwriter

import beyondchance as bc
from tests.checks import refused


def workbook(folder, **sheets):
    with xlsxwriter.Workbook(path := folder / "t.xlsx") as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_none_and_na_are_labels_in_a_workbook(tmp_path):
    path = workbook(tmp_path, rows=[["y", "p"], ["None", "NA"], ["NA", "NA"]])
    assert bc.evaluate("y", "p", data=path).labels == ["NA", "None"]


def test_tiny_scores_in_a_workbook_are_not_tied(tmp_path):
    path = workbook(tmp_path, rows=[["y", "s"], [0, 1e-12], [1, 2e-12]])
    assert bc.evaluate("y", y_score="s", data=path)["roc_auc"].value == 1


def test_a_blank_cell_is_named_by_its_sheet_and_row(tmp_path):
    rows = [[], ["Results"], ["y", "p"], [0, 0], [], [1, None]]
    with refused("'p'", "row 6", "'run'"):
        bc.evaluate("y", "p", data=workbook(tmp_path, notes=[["Read me"]], run=rows))


def test_two_sheets_that_fit_are_not_chosen_between(tmp_path):
    rows = [["y", "p"], [0, 0]]
    with refused("'train'", "'test'", "sheet"):
        bc.evaluate("y", "p", data=workbook(tmp_path, train=rows, test=rows))


def test_a_null_does_not_merge_large_parquet_integers(tmp_path):
    column = [2**53, 2**53 + 1, None]
    pl.DataFrame({"y": column, "p": column}).write_parquet(path := tmp_path / "t.parquet")
    with refused("'y'", "row 3"):
        bc.evaluate("y", "p", data=path)
    result = bc.evaluate("y", "p", data=path, drop_invalid=True)
    assert (result.labels, result.dropped) == (column[:2], 1)


@pytest.mark.parametrize(
    ("name", "content", "fact"),
    [
        ("t.parquet", b"PAR1 cut short", "truncated"),
        ("t.xlsx", b"PK\x03\x04 cut short", "truncated"),
        ("t.csv.gz", gzip.compress(b"y,p\n0,0\n")[:-5], "truncated"),
        ("t.xlsx", b"y,p\n0,0\n", "extension"),
    ],
    ids=["parquet", "workbook", "gzip", "misnamed"],
)
def test_a_damaged_file_is_refused(tmp_path, name, content, fact):
    (path := tmp_path / name).write_bytes(content)
    with refused(name, fact):
        bc.evaluate("y", "p", data=path)
