"""Formats that are not read are refused by name."""

import bz2
import gzip
import lzma
import pickle
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest

import beyondchance as bc
from tests.checks import refused

FRAME = pd.DataFrame({"y": [0, 1], "p": [0, 1]})
TEXT = b"y,p\n0,0\n1,1\n"


def to_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        FRAME.to_sql("rows", database)


def to_zip(path):
    (path.parent / "in").mkdir()
    (path.parent / "in" / "t.csv").write_bytes(TEXT)
    shutil.move(shutil.make_archive(path, "zip", path.parent / "in"), path)


def streamed(write):
    def save(path):
        with path.open("wb") as stream:
            write(stream)

    return save


FORMATS = [
    ("JSON document", lambda path: FRAME.to_json(path, orient="records")),
    ("JSON document", lambda path: FRAME.to_json(path, orient="records", indent=2)),
    ("JSON document", lambda path: FRAME.to_json(path, indent=2)),
    ("JSON document", lambda path: FRAME.to_json(path, orient="split")),
    ("JSON document", b'{"y": [0, 1], "p": [0, 1]}'),
    ("JSON document", FRAME.to_json),
    ("Feather", FRAME.to_feather),
    ("Stata", FRAME.to_stata),
    ("Stata", lambda path: FRAME.to_stata(path, version=118)),
    ("HTML", FRAME.to_html),
    ("XML", lambda path: FRAME.to_xml(path, parser="etree")),
    ("Avro", pl.DataFrame({"y": [0]}).write_avro),
    ("Arrow stream", pl.DataFrame({"y": [0]}).write_ipc_stream),
    ("ORC", FRAME.to_orc),
    (".npy", streamed(lambda stream: np.save(stream, [0]))),
    (".npz", streamed(lambda stream: np.savez(stream, y=[0]))),
    ("SQLite", to_sqlite),
    ("zip archive", to_zip),
    ("pickle", pickle.dumps(FRAME)),
    ("bzip2", bz2.compress(TEXT)),
    ("xz", lzma.compress(TEXT)),
    ("RDS", gzip.compress(b"X\n\0\0\0\3\0\4")),
    ("ARFF", b"% Iris\n\n@RELATION iris\n@data\n0,0\n"),
]


@pytest.mark.parametrize(("name", "save"), FORMATS, ids=[name for name, _ in FORMATS])
def test_another_format_is_named(tmp_path, name, save):
    path = tmp_path / "rows"
    path.write_bytes(save) if isinstance(save, bytes) else save(path)
    with refused(name, "The formats that are read"):
        bc.evaluate("y", "p", data=path)


@pytest.mark.parametrize("first", ["ORCID", "BMI", "BZh9", "[id]", "<DATE>", "{a}", "CDF", "%"])
def test_a_header_may_start_like_another_format(tmp_path, first):
    (path := tmp_path / "t.csv").write_text(f"{first},y,p\n1,0,0\n2,1,1\n")
    assert bc.evaluate("y", "p", data=path, interval="none").n == 2
