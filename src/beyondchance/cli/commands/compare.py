"""`beyondchance compare`."""

from collections.abc import Iterable
from typing import Annotated

from beyondchance._utils import InputError, quote
from beyondchance.cli.options import TRUTH, Tables, flag
from beyondchance.cli.running import Run
from beyondchance.cli.shared_flags import SHARED, command, split_list

_PRED = flag("Columns", "[NAME=]COL", "One model's predicted classes.")
_SCORE = flag("Columns", "[NAME=]COL[,COL...]", "One model's score, or probability per class.")


@command(*SHARED, without=["metrics", "require", "pred_probability"])
def compare(
    run: Run,
    files: Tables,
    truth: Annotated[list[str] | None, TRUTH] = None,
    pred: Annotated[list[str] | None, _PRED] = None,
    score: Annotated[list[str] | None, _SCORE] = None,
) -> None:
    """Say which model is better on the same rows, or that the data can't tell.

    Repeat --pred or --score for each model. The same NAME in both joins them into one model.

    \b
    beyondchance compare test.csv --truth y --pred old --pred new
    beyondchance compare loans.csv --truth Class --positive Bad \\
        --score champion=pd_2024 --score challenger=pd_2025
    """
    from beyondchance.cli.missing_truth import missing_truth
    from beyondchance.evaluation.compare import compare

    if not truth:
        raise missing_truth("compare", run.open(files), pred or [], score or [])
    predictions = _by_name("--pred", pred or [])
    scores = {name: split_list(text) for name, text in _by_name("--score", score or []).items()}
    run.present(compare(truth, predictions, scores, data=run.open(files), **run.options))


def _by_name(flag: str, entries: Iterable[str]) -> dict[str, str]:
    """Each model's columns. A model with no name is called after them."""
    models = {}
    for entry in entries:
        name, equals, columns = (part.strip() for part in entry.partition("="))
        if not name or (equals and not columns):
            raise InputError(f"{flag} takes COL or NAME=COL, not {quote(entry)}.")
        if name in models:
            raise InputError(f"{flag} gives the model {quote(name)} twice. Name each model once.")
        models[name] = columns or name
    return models
