"""`beyondchance evaluate --require`."""

import json
from pathlib import Path

ROWS = "rows.csv --truth truth --pred guess"  # accuracy 0.625, from 0.245 to 0.915


def test_a_met_requirement_exits_with_0(command):
    done = command.run(f"{ROWS} --require accuracy>=0.2")
    assert (done.exit_code, done.stderr) == (0, "")
    assert "accuracy >= 0.2" in done.stdout


def test_an_unmet_one_exits_with_1_and_still_gives_all_output(command):
    done = command.run(
        f"{ROWS} --require accuracy>=0.2 --require accuracy>0.5 --json --html r.html"
    )
    assert done.exit_code == 1
    assert [own["met"] for own in json.loads(done.stdout)["requirements"]] == [True, False]
    assert done.stderr.count("Not met") == 1
    for fact in ("accuracy > 0.5", "0.625", "cautious end", "0.245"):
        assert fact in done.stderr
    assert "accuracy &gt; 0.5" in Path("r.html").read_text(encoding="utf-8")


def test_an_undefined_metric_fails_with_its_reason(command):
    done = command.run("- --truth y --pred p --require kappa>=0", "y,p\na,a\na,a\n")
    assert done.exit_code == 1
    assert "Undefined" in done.stderr


def test_with_segments_it_tests_all_rows_together(command):
    result = command.json(f"{ROWS} --by site --require accuracy>=0.2")
    accuracies = {x: own["metrics"]["accuracy"]["value"] for x, own in result["segments"].items()}
    assert accuracies == {"a": 1, "b": 2 / 3, "c": 0}
    assert result["requirements"][0]["limit"] == result["metrics"]["accuracy"]["low"]


def test_a_bad_requirement_is_bad_usage(command):
    command.refuses(f"{ROWS} --require kappa", "--require 'kappa>=0.6'")
    command.refuses(f"{ROWS} --require kappa>0 --interval none", "--interval none")
