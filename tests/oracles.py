"""Slow, literal forms of the land-cover formulas, which share no code with the package."""

import numpy as np


def overlap(first, second):
    return 1 - np.abs(first - second).sum(axis=-1) / 2


def multinomial(observed, predicted, weight=None):
    """Every metric of shares, with chance as the mean over all pairs of rows."""
    weight = np.ones(len(observed)) if weight is None else weight
    weight, certain = weight / weight.sum(), np.eye(observed.shape[1])
    pe = sum(
        own * weight @ overlap(row, observed) for own, row in zip(weight, observed, strict=True)
    )
    po, pmax, likely, largest = (
        weight @ overlap(*pair)
        for pair in (
            (observed, predicted),
            (np.sort(observed), np.sort(predicted)),
            (observed, certain[predicted.argmax(axis=1)]),
            (observed, certain[(weight @ observed).argmax()]),
        )
    )
    error, spread = (
        weight @ ((observed - x) ** 2).sum(axis=1) for x in (predicted, weight @ observed)
    )
    return {
        "multinomial_po": po,
        "multinomial_pe": pe,
        "multinomial_pmax": pmax,
        "multinomial_kappa": (po - pe) / (1 - pe),
        "kappa_prob": (po - pe) / (pmax - pe),
        "kappa_loc": (pmax - pe) / (1 - pe),
        "multinomial_kappa_most_likely": (likely - pe) / (1 - pe),
        "multinomial_kappa_majority": (largest - pe) / (1 - pe),
        "brier_skill": 1 - error / spread,
    }


def cohen(truth, predicted, weight=None):
    def mean(rows):
        return np.average(rows, weights=weight)

    chance = sum(mean(truth == x) * mean(predicted == x) for x in np.unique(truth))
    return (mean(truth == predicted) - chance) / (1 - chance)


def jackknife(statistic, units, strata=None, unsampled=None):
    """The standard error of a function of row weights, leaving out one unit at a time."""
    strata, variance = np.zeros(len(units), int) if strata is None else strata, 0
    for stratum in np.unique(strata):
        own = np.unique(units[strata == stratum])
        rest = np.where(strata == stratum, len(own) / (len(own) - 1), 1)
        values = np.array([statistic(rest * (units != unit)) for unit in own])
        share = 1 if unsampled is None else unsampled[stratum]
        variance += share * (len(own) - 1) * values.var(axis=0)
    return np.sqrt(variance)


def made_up_shares(seed, n, size=3):
    """Observed shares, and the probabilities of a model of some skill."""
    random = np.random.default_rng(seed)
    observed, noise = random.dirichlet(np.linspace(0.2, 0.9, size), (2, n))
    return observed, 0.55 * observed + 0.45 * noise
