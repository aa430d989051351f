"""The fast splitter either declines, or reads what the csv module does."""

import csv
import io
import random

import pytest

from beyondchance.io.files.regular import split_if_regular

PLAIN = ["a", "1.5", "é猫", "NA", "#x", "a b", "b ", '"q"', '"a,;|\tb"', "\\", "'"]
AWKWARD = ["", " ", " a", '""', '"', 'a"b', '"a""b"', '"a\nb"', ' "a"', '"a" ', '" a"', "\r", "\0"]
AWKWARD += ["\n", ",", "\ufeff", "\xa0", "\x1a", "\x0b", "\u2028", '"a\r\nb"', "x^", "x\u0686"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_it_reads_what_the_csv_module_does(monkeypatch, separator):
    monkeypatch.setattr("beyondchance.io.files.regular.SHORTEST", 0)
    draw, taken = random.Random(separator), 0
    for _ in range(500):
        width, end = draw.randint(1, 4), draw.choice(["\n", "\r\n"])
        lines = [
            separator.join(
                draw.choice(PLAIN if draw.random() < 0.8 else AWKWARD) for _ in range(width)
            )
            for _ in range(draw.randint(1, 4))
        ]
        chunk = end.join(lines) + draw.choice(["", end])
        positions = sorted(draw.sample(range(width), draw.randint(1, width)))
        if found := split_if_regular(chunk, separator, width, positions):
            taken += 1
            text = io.StringIO(chunk, newline="")
            rows = list(csv.reader(text, delimiter=separator, skipinitialspace=True))
            assert {len(row) for row in rows} == {width}, chunk
            assert all("".join(row).strip(" \t\xa0\x1a") for row in rows), chunk
            expected = {at: [row[at] for row in rows] for at in positions}
            assert {at: own.to_list() for at, own in found.items()} == expected, chunk
    assert taken > 100
