"""Dealing groups into folds."""

import numpy as np
import pytest
from sklearn.model_selection import StratifiedGroupKFold

from beyondchance.data.group_assignment import assign_groups, connected_groups


@pytest.mark.parametrize("seed", range(3))
def test_classes_are_spread_about_as_evenly_as_by_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    groups, y = rng.geometric(0.03, 600), rng.choice(3, 600, p=[0.7, 0.25, 0.05])
    fold = assign_groups(y, groups, 5, seed, "group")

    def unevenness(tests):
        return np.ptp([np.bincount(y[test], minlength=3) / np.bincount(y) for test in tests])

    theirs = unevenness(test for _, test in StratifiedGroupKFold(5).split(y, y, groups))
    assert unevenness(fold == own for own in range(5)) <= theirs + 0.03
    assert len(set(zip(groups, fold, strict=True))) == len(set(groups))


def test_no_fold_is_empty_even_if_each_group_is_its_own_class():
    assert sorted(assign_groups(np.arange(4), np.arange(4), 4, 0, "group")) == [0, 1, 2, 3]


def test_linked_groups_follow_a_chain():
    found = connected_groups(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 1, 2, 3]))
    assert found.tolist() == [0, 0, 0, 0, 1]
