"""With no --truth, the error lists the columns and ends with a command that works."""

import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from beyondchance.cli import app

SCORED = "id,Credit class,old_score,new_score\n" + "".join(
    f"{i},{'Bad' if i % 3 == 0 else 'Good'},{(i % 3 == 0) / 3 + i / 50:.2f},{i * 7 % 10 / 10}\n"
    for i in range(20)
)
SCORE = "--truth 'Credit class' --score old_score"


@pytest.mark.parametrize(
    ("arguments", "content", "flags"),
    [
        ("evaluate", "y_pred,site,y\na,x,a\nb,z,b\nb,x,a\n", "--truth y --pred y_pred"),
        ("evaluate", "a,b\n1,1\n0,0\n1,\n0,1\n", "--truth a --pred b --drop-invalid"),
        ("evaluate --pred a", "a,b\n1,1\n0,0\n0,1\n", "--truth b --pred a"),
        ("evaluate", ",a,b\na,5,1\nb,2,6\n", "--counts"),
        ("evaluate", SCORED, f"{SCORE} --positive Bad"),
        ("threshold", SCORED, f"{SCORE} --positive Bad"),
        ("compare", SCORED, f"{SCORE} --score new_score --positive Bad"),
        ("compare", "m1,m2,gold\na,b,a\nb,b,b\nb,a,a\n", "--truth gold --pred m1 --pred m2"),
    ],
)
def test_the_suggested_command_works(command, arguments, content, flags):
    Path("t.csv").write_text(content)
    name, _, given = arguments.partition(" ")
    refused = command[name].run(f"t.csv {given}")
    suggested = refused.stderr.partition("run: ")[2].strip()
    assert (refused.exit_code, suggested) == (2, f"beyondchance {name} t.csv {flags}")
    assert CliRunner().invoke(app, shlex.split(suggested)[1:]).exit_code == 0


def test_the_columns_are_listed_even_with_nothing_to_suggest(command):
    command.refuses("-", "--truth", "'id' and 'note'", stdin="id,note\n1,a\n2,b\n3,c\n4,d\n5,e\n")
