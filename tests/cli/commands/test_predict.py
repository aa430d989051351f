"""`beyondchance predict`."""

import csv
import io
import shutil
from pathlib import Path

import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

import beyondchance as bc
from tests.training.synthetic import VERSION_1, loans, molecules


@pytest.fixture
def predict(command):
    shutil.copy(VERSION_1, "model")
    return command["predict"]


def rows_of(predict, content):
    Path("new.csv").write_bytes(content.encode())
    return list(csv.DictReader(io.StringIO(predict.text("model new.csv --out -"))))


def test_every_row_and_column_stays_as_it_was(predict):
    rows = rows_of(predict, "id,home,income\n007,rent,30.50\n008,own,lots\n009,own,70\n010,,\n")
    assert list(rows[0]) == [
        *("id", "home", "income"),
        *("prediction", "p_bad", "p_good", "prediction_reason"),
    ]
    assert [row["id"] for row in rows] == ["007", "008", "009", "010"]
    assert rows[0]["income"] == "30.50"
    assert [row["prediction"] for row in rows[:3]] == ["bad", "", "good"]
    assert [bool(row["prediction_reason"]) for row in rows] == [False, True, False, False]
    assert "1 of 4 rows" in predict.run("model new.csv --out out.csv").stderr


def test_blank_lines_in_a_single_column_keep_their_place(predict):
    smiles, y = molecules()
    bc.tune(y=y, smiles=smiles, model="logistic", trials=1, cv=2).model.save("model")
    rows = rows_of(predict, 'smiles\nOCCc1ccccc1\n\n""\n"C\nC"\nCCc1ccccc1\n\n')
    assert [row["prediction"] for row in rows] == ["on", "", "", "", "off"]
    assert "blank" in rows[1]["prediction_reason"]
    rows = rows_of(predict, '{"smiles": "OCCc1ccccc1"}\n\n{"smiles": "CCc1ccccc1"}\n')
    assert [row["prediction"] for row in rows] == ["on", "off"]  # in JSON Lines they are no rows


@pytest.mark.parametrize(
    ("cell", "is_formula"),
    [
        *((cell, True) for cell in ["=1+1", "@SUM(A1)", "+A1", "-2+3", "\t=1"]),
        *((cell, False) for cell in ["-1.5e-3", "+5", "-", "=", "a=b", "<="]),
    ],
)
def test_only_formulas_are_defused_and_only_in_text_files(predict, cell, is_formula):
    (row,) = rows_of(predict, f'home,income,"{cell} "\nown,50,"{cell}"\n')
    assert list(row.values())[2] == "'" * is_formula + cell
    assert list(row)[2] == "'" * is_formula + cell.strip()
    predict.text("model new.csv --out out.parquet")
    assert pl.read_parquet("out.parquet").row(0)[2] == cell


def test_several_files_follow_one_another(predict):
    Path("a.csv").write_text("home,income\nrent,30\n")
    pl.DataFrame({"income": [70], "home": ["own"], "note": ["x"]}).write_parquet("b.parquet")
    predict.text("model a.csv b.parquet --out out.csv")
    assert pl.read_csv("out.csv")["income", "prediction"].rows() == [(30, "bad"), (70, "good")]


@pytest.mark.parametrize(
    ("arguments", "fact"),
    [
        ("model rows.csv --out out.csv", "no column 'income'"),
        ("model new.csv --out out.csv", "'prediction' twice"),
        ("model new.csv --out new.csv", "also an input"),
        ("model new.csv --out out.xlsx", ".parquet"),
        ("new.csv model --out out.csv", "not a model"),
    ],
)
def test_mistakes_end_with_a_message_and_no_file(predict, arguments, fact):
    Path("new.csv").write_text("home,income,prediction\nrent,30,x\n")
    done = predict.run(arguments)
    assert (done.exit_code, list(Path().glob("out.*"))) == (2, [])
    assert fact in done.stderr


def test_rows_that_an_own_model_refuses_give_a_message(predict):
    own = {"model": LogisticRegression(), "space": {"tol": [1e-4]}, "trials": 1, "cv": 2}
    bc.tune(["income"], "outcome", data=loans().dropna(), **own).model.save("model")
    Path("new.csv").write_text("id,income\n1,\n")
    done = predict.run("model new.csv --out out.csv")
    assert done.exit_code == 2
    assert "NaN" in done.stderr


def test_a_category_that_the_model_does_not_know_is_pointed_out(predict):
    Path("new.csv").write_text("home,income\nrent,30\nRent,30\n,30\n")
    told = predict.run("model new.csv --out out.csv").stderr
    assert all(fact in told for fact in ("In 1 row", "'Rent'", "line 3"))
    assert pl.read_csv("out.csv")["prediction"].null_count() == 0
