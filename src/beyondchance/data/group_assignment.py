"""Assign whole groups of rows to folds."""

from numbers import Integral

import numpy as np

from beyondchance._utils import InputError, option, plural, quote
from beyondchance._utils.arrays import Ints


def check_fold_count(folds: int, available: int, noun: str) -> None:
    """Refuse more folds than there are rows, groups or scaffolds to fill them."""
    if not isinstance(folds, Integral) or folds < 2:
        raise InputError(f"The number of folds must be 2 or more, not {quote(folds)}.")
    if folds > available:
        raise InputError(
            f"{plural(folds, 'fold')} can't be filled from {plural(available, noun)}. "
            f"Pass more {noun}s, or fewer folds in {option('cv')}."
        )


def assign_groups(classes: Ints, groups: Ints, folds: int, seed: int | None, noun: str) -> Ints:
    """Each row's fold, with every class spread as evenly as its groups allow.

    The groups that are hardest to place go first, each to the fold that lacks its classes most.
    scikit-learn's StratifiedGroupKFold refuses tiny classes, and takes seconds on many groups.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    count, size, random = int(groups.max()) + 1, int(classes.max()) + 1, np.random.default_rng(seed)
    check_fold_count(folds, count, noun)
    cells, rows = np.unique(groups * size + classes, return_counts=True)
    group, code = np.divmod(cells, size)
    shares = rows / np.bincount(classes)[code]
    starts = np.searchsorted(group, np.arange(count + 1))
    # A little noise lets the seed matter even if no two groups are alike.
    hardness = np.bincount(group, shares**2) * random.uniform(0.7, 1, count)
    held, sizes, fold_of = np.zeros((size, folds)), np.zeros(folds), np.empty(count, np.intp)
    for at in np.argsort(-hardness).tolist():
        part = slice(starts[at], starts[at + 1])
        fold_of[at] = fold = (shares[part] @ held[code[part]] + sizes * 1e-18).argmin()
        held[code[part], fold] += shares[part]
        sizes[fold] += 1
    return fold_of[groups]


def connected_groups(first: Ints, second: Ints) -> Ints:
    """The smallest groups that keep together whatever either grouping does."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = coo_array((np.ones(len(first)), (first, second.astype(np.intp) + offset)), (size, size))
    return np.unique(connected_components(links, directed=False)[1][first], return_inverse=True)[1]
