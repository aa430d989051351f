"""Multinomial kappa (Douma et al. 2017): how far predicted and observed shares overlap.

Names follow the code of the authors' R package; its tutorial swaps the two factors.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np

from beyondchance._utils.arrays import Floats
from beyondchance.intervals.methods.gamma import GammaShortfall
from beyondchance.metrics.declaration import Declarer, Metric, metric
from beyondchance.tally.shares import Overlaps, ShareTally

_ALL_ALIKE = "every row has the same observed shares, so chance agreement is 1"


def _of_overlaps(title: str, **details: Any) -> Declarer:
    """Declare a formula of the mean overlaps. Its slope in each gives its standard error."""

    def declare(formula: Callable[[Overlaps], Floats]) -> Metric:
        def slopes(tally: ShareTally) -> Floats:
            # A complex step can be far smaller than any denominator, and loses no digits.
            nudged = np.array(tally.means)[:, None] + 1e-30j * np.eye(len(tally.means))
            return formula(Overlaps(*nudged)).imag / 1e-30

        of_tally = wraps(formula)(lambda tally: formula(tally.means))
        return metric(ShareTally, title, influence=slopes, **details)(of_tally)

    return declare


def _over(top: Floats, bottom: Floats) -> Floats:
    """A ratio that is undefined where only rounding keeps `bottom` from zero."""
    return np.asarray(top / np.where(np.abs(bottom) < 1e-13, np.nan, bottom))


def _beyond_chance(overlap: Floats, means: Overlaps) -> Floats:
    return _over(overlap - means.pe, 1 - means.pe)


_kappa = partial(
    _of_overlaps,
    bounds=(-np.inf, 1),
    undefined_when=_ALL_ALIKE,
    interval=GammaShortfall(lambda tally: _beyond_chance(np.zeros(()), tally.means)),
)


@_kappa("Multinomial kappa", headline=True, chance=0)
def multinomial_kappa(means: Overlaps) -> Floats:
    """How much of the overlap that chance leaves open was reached?

    (po - pe) / (1 - pe), the product of kappa_prob and kappa_loc. It is not Cohen's kappa: always
    predicting the largest class scores above 0, and overconfidence is rewarded.
    """
    return _beyond_chance(means.po, means)


@_of_overlaps(
    "Kappa prob",
    bounds=(-np.inf, np.inf),
    undefined_when="pmax equals pe, so no ranking of the classes could beat chance",
    divided_by="kappa_loc",
    interval=GammaShortfall(lambda x: _over(-x.means.pe, x.means.pmax - x.means.pe), best=1),
)
def kappa_prob(means: Overlaps) -> Floats:
    """Are the classes ranked rightly?

    (po - pe) / (pmax - pe). It can't be read when pmax is near pe, and when pmax is below pe its
    sense is turned around and it passes 1.
    """
    return _over(means.po - means.pe, means.pmax - means.pe)


@_kappa("Kappa loc")
def kappa_loc(means: Overlaps) -> Floats:
    """Is the model as sharp as the observations?

    (pmax - pe) / (1 - pe).
    """
    return _beyond_chance(means.pmax, means)


@_of_overlaps("Overlap (po)", interval=GammaShortfall())
def multinomial_po(means: Overlaps) -> Floats:
    """How far do the predicted and observed shares overlap?

    The mean over rows of 1 - sum|y - p| / 2.
    """
    return np.asarray(means.po)


@_of_overlaps(
    "Overlap by chance (pe)",
    better=None,
    interval=GammaShortfall(),
    rounding_error=lambda x: x.pe_error,
)
def multinomial_pe(means: Overlaps) -> Floats:
    """How far do the observations of two random rows overlap?

    The mean of po over all n * n pairs of observed rows, computed exactly by sorting.
    """
    return np.asarray(means.pe)


@_of_overlaps("Largest overlap (pmax)", better=None, interval=GammaShortfall())
def multinomial_pmax(means: Overlaps) -> Floats:
    """How far would they overlap if the classes were ranked rightly?

    po after sorting each row's observed and predicted shares.
    """
    return np.asarray(means.pmax)


@_kappa("Baseline: most likely class")
def multinomial_kappa_most_likely(means: Overlaps) -> Floats:
    """What would the model score if it claimed certainty?

    Multinomial kappa with each row's probability all on its most likely class.
    """
    return _beyond_chance(means.most_likely, means)


@_kappa("Baseline: largest class", better=None)
def multinomial_kappa_majority(means: Overlaps) -> Floats:
    """What would always predicting the largest class score?

    Multinomial kappa of that constant prediction: 0.44 on classes of 90% and 10%.
    """
    return _beyond_chance(means.majority, means)


@_of_overlaps(
    "Brier skill score",
    bounds=(-np.inf, 1),
    undefined_when="every row has the same observed shares",
    interval=GammaShortfall(lambda tally: 1 - _over(np.array(2.0), tally.means.variance)),
)
def brier_skill(means: Overlaps) -> Floats:
    """How much of the error of predicting the class shares is removed?

    1 - Brier score / that of always predicting the mean shares. Overconfidence lowers it.
    """
    return 1 - _over(means.squared_error, means.variance)
