"""One JSON object a line."""

import gzip
import json

import polars as pl
import pytest

import beyondchance as bc
from beyondchance.io.files.file_set import Files
from tests.checks import refused
from tests.io.tables import USES, table

PLAIN = '{"y": 0, "m": {"p": 0}}\n{"y": 1, "m": {"p": 1}}\n{"y": 0, "m": {"p": 1}}\n'


@pytest.fixture(autouse=True, params=[10, 2_000_000], ids=["many batches", "one batch"])
def batch_size(request, monkeypatch):
    monkeypatch.setattr("beyondchance.io.files.json_lines.CHARACTERS_PER_BATCH", request.param)


def saved(folder, content, name="t.jsonl"):
    (path := folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


FORMS = {
    "plain.json": PLAIN,
    "no_extension": PLAIN.strip(),
    "packed.ndjson.gz": gzip.compress(PLAIN.encode()),
    "windows.jsonl": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "powershell.txt": PLAIN.encode("utf-16"),
    "blank_lines.json": "\n" + PLAIN.replace("\n", "\n \n"),
    "dotted.jsonl": PLAIN.replace('"m": {"p": 1}', '"m.p": 1'),
    "mixed.jsonl": PLAIN.replace('"y": 1', '"y": "1"').replace('{"p": 0}', '{"p": 0.0}'),
    "capitals.jsonl": PLAIN.upper(),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_form_makes_no_difference(tmp_path, name):
    result = bc.evaluate("y", "m.p", data=saved(tmp_path, FORMS[name], name), interval="none")
    assert (result.labels, result.confusion.counts.tolist()) == ([0, 1], [[1, 1], [0, 1]])


@pytest.mark.parametrize("use", ["probabilities", "weights"])
def test_it_gives_what_the_frame_gives(tmp_path, use):
    (frame := table()).write_ndjson(path := tmp_path / "t.jsonl")
    read, given = (
        bc.evaluate("truth", **USES[use], data=x, interval="none") for x in (path, frame)
    )
    assert read["kappa"].value == pytest.approx(given["kappa"].value)


def test_values_keep_their_digits_and_late_keys_are_columns(tmp_path):
    text = (
        '{"id": 9007199254740993, "m": null, "s": "a\u2028b"}\n'
        '{"id": 1.10, "m": {"p": [0.5, {"a": "1"}]}, "s": "\\ud83d"}\n'
        '{"late": true, "id": NaN}\n'
    )
    (read,) = Files((str(saved(tmp_path, text)),)).sheets([], everything=True)
    assert {read.headers[at]: x.to_list() for at, x in read.series.items()} == {
        "id": ["9007199254740993", "1.10", None],
        "s": ["a\u2028b", "\\ud83d", None],
        "m.p": [None, '[0.5, {"a": "1"}]', None],
        "late": [None, None, "true"],
    }


def test_an_absent_key_is_a_missing_value(tmp_path):
    path = saved(tmp_path, '\n{"y": 1}\n{"y": 1, "m": null}\n' + PLAIN)
    with refused("'m.p'", "line 2"):
        bc.evaluate("y", "m.p", data=path)
    result = bc.evaluate("y", "m.p", data=path, drop_invalid=True, interval="none")
    assert (result.n, result.dropped) == (3, 2)


@pytest.mark.parametrize(
    "line",
    ['{"y": 1, "m', "[1, 1]", "{}{}", "{'y': 1}", '{"y": 0, "y": 1}', '{"y":' * 100_000],
    ids=lambda line: line[:16],
)
def test_a_damaged_line_is_refused(tmp_path, line):
    with refused("t.jsonl", "line 5"):
        bc.evaluate("y", "m.p", data=saved(tmp_path, f"{PLAIN}\n{line}\n{PLAIN}"))


def test_an_object_above_a_table_is_a_note(tmp_path):
    path = saved(tmp_path, '{"run": 3}\ny,p\n0,0\n1,1\n', "t.csv")
    assert bc.evaluate("y", "p", data=path, interval="none").n == 2


def test_a_pipe_is_read(command):
    rows = pl.read_csv("rows.csv").to_dicts()
    text = "\n".join(map(json.dumps, rows))
    assert command.json("- --truth truth --pred guess", stdin=text)["n"] == 8
