import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from beyondchance.cli import app


def not_json(word):
    raise AssertionError(f"{word} is not strict JSON")


class Command:
    """One subcommand, with its arguments in one string. `command["compare"]` is another."""

    def __init__(self, name):
        self.name = name

    def __getitem__(self, name):
        return Command(name)

    def run(self, arguments, stdin=None):
        words = [self.name, *arguments.split()]
        env = {"COLUMNS": "80"}
        return CliRunner().invoke(app, words, input=stdin, env=env, catch_exceptions=False)

    def text(self, arguments, stdin=None):
        done = self.run(arguments, stdin)
        assert done.exit_code == 0, done.stderr
        return done.stdout

    def json(self, arguments, stdin=None):
        return json.loads(self.text(f"{arguments} --json", stdin), parse_constant=not_json)

    def refuses(self, arguments, *facts, stdin=None):
        done = self.run(f"{arguments} --json", stdin)
        assert (done.exit_code, done.stdout) == (2, "")
        for fact in facts:
            assert fact in done.stderr


@pytest.fixture
def command(tmp_path, monkeypatch):
    """`beyondchance evaluate`, in a folder that holds only rows.csv."""
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(
        "truth,guess,score,weight,site\n"
        "no,no,0.1,1,a\nno,no,0.3,2,b\nno,yes,0.6,1,c\n"
        "yes,yes,0.9,3,a\nyes,no,0.2,1,b\nyes,no,0.4,2,c\nyes,yes,0.7,1,a\nyes,yes,0.8,1,b\n"
    )
    return Command("evaluate")
