"""Whether a model answered is evaluated like a prediction, so its rate gets the same intervals."""

from dataclasses import replace

import numpy as np

from beyondchance.data.options import InputOptions, MetricOptions
from beyondchance.data.roles import TRUTH
from beyondchance.evaluation.assessment.request import Request
from beyondchance.io.columns.factorize import Coded
from beyondchance.validation.batch import Batch
from beyondchance.validation.rows.selection import Selection


def request_for(request: Request) -> Request:
    options = InputOptions(labels=[False, True], drop_invalid=request.input.drop_invalid)
    return Request(options, request.intervals, MetricOptions(), request.strata, (), ())


def selection_for(selection: Selection, answered: Batch) -> Selection:
    """The rows that count, answered or not: the truth is True, and so is each answer."""
    assert answered.kept is not None
    others = [rows for keyword, rows in selection.excluded.items() if keyword != "abstain"]
    counts = answered.kept | (selection.excluded["abstain"] & ~np.logical_or.reduce(others))
    columns = {x: y for x, y in selection.columns.items() if x.keyword != "y_score"}
    for role, is_blank in {TRUTH: np.zeros_like(counts), **selection.abstained}.items():
        coded = Coded(is_blank.astype(np.uint8), [True, False]).keep(np.ones_like(counts))
        columns[role] = (replace(columns[role][0], values=coded),)
    return Selection(columns, {"where": ~counts})
