"""`beyondchance evaluate` on rows."""

import gzip
from pathlib import Path

import polars as pl
import pytest

import beyondchance as bc

COLUMNS = "--truth truth --pred guess --score score --positive yes --interval none"
WRITERS = {
    "t.csv": pl.DataFrame.write_csv,
    "t.tsv": lambda frame, path: frame.write_csv(path, separator="\t"),
    "t.csv.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.write_csv().encode())),
    "t.parquet": pl.DataFrame.write_parquet,
    "t.xlsx": pl.DataFrame.write_excel,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_reads_alike_from_a_file_or_standard_input(command, name):
    WRITERS[name](pl.read_csv("rows.csv"), Path(name))
    result = command.json(f"{name} {COLUMNS}")
    assert result["confusion"] == [[2, 1], [2, 3]]
    assert result["metrics"]["roc_auc"]["value"] == pytest.approx(12 / 15)
    assert command.json(f"- {COLUMNS}", Path(name).read_bytes()) == result


@pytest.mark.parametrize("files", ["part1.csv part2.xlsx", "part*"])
def test_several_files_are_one_table(command, files):
    rows = pl.read_csv("rows.csv")
    rows[2:3].write_csv("part1.csv")  # alone, its two sides would share no label
    pl.concat([rows[:2], rows[3:]]).write_excel("part2.xlsx")
    result = command.json(f"{files} {COLUMNS}")
    assert result["confusion"] == [[2, 1], [2, 3]]
    assert result["metrics"]["roc_auc"]["value"] == pytest.approx(12 / 15)


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--level 0.8 --seed 7", {"level": 0.8, "seed": 7}),
        ("--interval classical", {"interval": "classical"}),
        ("--labels yes,no --ordinal", {"labels": ["yes", "no"], "ordinal": True}),
        ("--threshold 0.3", {"threshold": 0.3}),
        ("--lower-is-positive", {"lower_is_positive": True}),
        ("--sample-weight weight", {"sample_weight": "weight"}),
        ("--group site", {"groups": "site"}),
        ("--by site", {"by": "site"}),
    ],
)
def test_each_flag_does_what_its_keyword_does(command, flags, keywords):
    shown = command.json(f"rows.csv --truth truth --score score --positive yes {flags}")
    expected = bc.evaluate("truth", y_score="score", positive="yes", data="rows.csv", **keywords)
    assert shown["metrics"] == expected.to_dict()["metrics"]
    assert list(shown.get("segments", [])) == list(expected.segments)


def test_repeated_scores_are_a_probability_per_class(command):
    table = "y,p_c,p_a,p_b\na,.1,.7,.2\nb,.2,.1,.7\nc,.3,.6,.1\n"
    result = command.json("- --truth y --score p_c --score p_a --score p_b", table)
    assert result["confusion"] == [[1, 0, 0], [0, 1, 0], [1, 0, 0]]


def test_typed_labels_match_numbers_in_the_file(command):
    result = command.json("- --truth y --pred p --labels 2,1 --positive 2", "y,p\n1,1.0\n2,2.0\n")
    assert (result["labels"], result["positive"]) == ([2, 1], 2)


def test_a_wrong_column_lists_the_real_ones_and_suggests_the_nearest(command):
    facts = "rows.csv", "'gues'", "Did you mean 'guess'", "'score'", "'weight'", "'site'"
    command.refuses("rows.csv --truth truth --pred gues", *facts)


@pytest.mark.parametrize(
    ("arguments", "facts"),
    [
        ("row.csv --truth truth --pred guess", ["'row.csv'", "Did you mean 'rows.csv'"]),
        ("rows.csv ./rows.csv --truth truth --pred guess", ["twice"]),
        ("rows.csv --pred guess", ["--truth"]),
        ("rows.csv --truth truth", ["--pred", "--score"]),
        ("rows.csv --truth truth --pred guess --level 95", ["--level", "95"]),
        ("rows.csv --truth truth --pred guess --sheet x", ["--sheet"]),
        ("rows.csv --truth truth --pred guess --truth-in rows", ["--counts"]),
        ("rows.csv --truth truth --pred guess --frobnicate", ["--frobnicate"]),
        ("rows.csv --truth truth --score score", ["--positive yes"]),
        ("rows.csv --truth truth --pred guess --ordinal", ["order", "--labels"]),
        ("rows.csv --truth truth --pred guess --labels no,maybe", ["'yes'", "line 4", "--labels"]),
        ("rows.csv --truth truth --pred site", ["'truth'", "'site'", "share no", "--labels"]),
        ("rows.csv --truth truth --score site --positive yes", ["'site'", "'a'", "line 2"]),
        ("rows.csv --truth weight --pred score", ["'score'", "--score", "--threshold"]),
    ],
)
def test_bad_usage_is_explained_with_flags(command, arguments, facts):
    command.refuses(arguments, *facts)


@pytest.mark.parametrize(
    ("flags", "rows", "facts"),
    [
        ("--pred a", "0,0,0\n\n1,,1", ["'a'", "blank", "line 4", "--drop-invalid"]),
        ("--score a", "0,0.1,0\n1,NA,1", ["'a'", "missing", "line 3", "--drop-invalid"]),
        ("--pred a --sample-weight b", "0,0,1\n1,1,-3", ["'b'", "-3", "line 3"]),
        ("--score a --score b", "0,.5,.5\n1,.2,.2", ["--score", "0.4", "line 3"]),
    ],
)
def test_a_bad_row_is_named_by_its_line(command, flags, rows, facts):
    command.refuses(f"- --truth y {flags}", "standard input", *facts, stdin=f"y,a,b\n{rows}\n")


def test_dropped_rows_are_counted(command):
    result = command.json("- --truth y --pred p --drop-invalid", "y,p\n0,0\n1,\n1,1\nNA,1\n")
    assert (result["n"], result["dropped"]) == (2, 2)
    assert "rows_dropped" in [finding["code"] for finding in result["findings"]]


def test_findings_name_flags_and_python_still_gets_keywords_afterwards(command):
    table = "y,s\n" + "".join(f"{int(i < 30)},{i}\n" for i in range(60))
    assert "--lower-is-positive" in str(command.json("- --truth y --score s", table)["findings"])
    with pytest.raises(bc.InputError, match="drop_invalid=True"):
        bc.evaluate([0, None], [0, 1])


def test_an_encoding_can_be_named(command):
    table = "y,p\nда,да\nнет,да\n".encode("cp1251")  # noqa: RUF001
    assert command.json("- --truth y --pred p --encoding cp1251", table)["labels"] == ["да", "нет"]
    command.refuses("- --truth y --pred p --encoding utf-8", "--encoding utf-8", stdin=table)


def test_a_sheet_can_be_named(command):
    pl.read_csv("rows.csv").write_excel("t.xlsx", worksheet="test")
    assert command.json(f"t.xlsx --sheet test {COLUMNS}")["n"] == 8
    command.refuses(f"t.xlsx --sheet tset {COLUMNS}", "'tset'", "'test'")
