"""How good probabilities are as probabilities: the mean of a loss per row."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from beyondchance._utils.arrays import Bools, Floats, Ints, blocks, ratio
from beyondchance.metrics.declaration import Influence, Places, metric
from beyondchance.tally.probabilities import ProbabilityTally
from beyondchance.tally.scores import Curve

CLIP = float(np.finfo(np.float64).eps)

# The loss of a probability, given whether its class is the true one.
Loss: TypeAlias = Callable[[Floats, Bools | bool], Floats]


def _squared_error(probability: Floats, is_true: Bools | bool) -> Floats:
    return np.square(probability - is_true)


def _surprise(probability: Floats, is_true: Bools | bool) -> Floats:
    return np.log(probability.clip(CLIP, 1 - CLIP)) * (-1.0 * is_true)  # type: ignore[no-any-return]


def _binary_loss(loss: Loss, curve: Curve, is_positive: bool, at: Places) -> Floats:
    probability = 1 + curve.scores[at] if curve.flipped else curve.scores[at]
    return loss(probability if is_positive else 1 - probability, True)


def _binary_mean(loss: Loss, curve: Curve) -> Floats:
    if loss not in curve.known:
        curve.known[loss] = sum(
            side[..., at] @ _binary_loss(loss, curve, is_positive, at)
            for at in blocks(len(curve.scores))
            for is_positive, side in ((False, curve.negatives), (True, curve.positives))
        )
    return ratio(curve.known[loss], curve.negative_total + curve.positive_total)


def _binary_influence(loss: Loss, curve: Curve) -> Influence:
    mean, total = _binary_mean(loss, curve), curve.negative_total + curve.positive_total
    return lambda is_positive, at: (_binary_loss(loss, curve, is_positive, at) - mean) / total


def _matrix_mean(loss: Loss, tally: ProbabilityTally) -> Floats:
    total = sum(c.weight @ loss(c.values, c.truth == own) for own, c in enumerate(tally.columns))
    return ratio(total, tally.actual.sum())


def _matrix_influence(loss: Loss, tally: ProbabilityTally, truth: Ints, table: Floats) -> Floats:
    losses = sum(loss(column, truth == own) for own, column in enumerate(table.T))
    return ratio(losses - _matrix_mean(loss, tally), tally.actual.sum())


_binary = partial(metric, "score", better="lower", needs="probability", shape="loss")
_matrix = partial(metric, "probabilities", better="lower", shape="loss")


@_binary("Brier score", headline=True, influence=partial(_binary_influence, _squared_error))
def brier(curve: Curve) -> Floats:
    """How far is the probability from what happened, as a mean squared error?

    The mean of (p - y)^2, with y 1 for a positive row and 0 otherwise. Brier (1950).
    """
    return _binary_mean(_squared_error, curve)


@_binary("Log loss", bounds=(0, np.inf), influence=partial(_binary_influence, _surprise))
def log_loss(curve: Curve) -> Floats:
    """How surprised was the model by the truth, on average?

    The mean of -ln(probability of the true class). Probabilities are clipped at 2.2e-16, as
    scikit-learn does, so a row that is certain and wrong costs 36 and not infinity.
    """
    return _binary_mean(_surprise, curve)


def _columns_counted(tally: ProbabilityTally) -> int:
    """Two columns hold the same error twice, and the usual two-class score counts it once."""
    return 2 if len(tally.columns) == 2 else 1


def _brier_influence(tally: ProbabilityTally, truth: Ints, table: Floats) -> Floats:
    return _matrix_influence(_squared_error, tally, truth, table) / _columns_counted(tally)


@_matrix("Brier score", bounds=(0, 2), headline=True, influence=_brier_influence)
def matrix__brier(tally: ProbabilityTally) -> Floats:
    """How far are the probabilities from what happened, as a mean squared error?

    The mean over rows of the sum over classes of (p - y)^2, halved for two classes to match
    the one-column form. Some packages halve it always.
    """
    return _matrix_mean(_squared_error, tally) / _columns_counted(tally)


@_matrix(
    "Log loss", bounds=(0, np.inf), headline=True, influence=partial(_matrix_influence, _surprise)
)
def matrix__log_loss(tally: ProbabilityTally) -> Floats:
    """How surprised was the model by the truth, on average?

    The mean of -ln(probability of the true class), clipped as for one score.
    """
    return _matrix_mean(_surprise, tally)
