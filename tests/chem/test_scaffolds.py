"""`ScaffoldKFold`, and scaffold folds in `cross_validate` and `tune`."""

import pickle

import numpy as np
import pytest
import sklearn
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline

import beyondchance as bc
from beyondchance.chem import MorganFingerprint, ScaffoldKFold
from tests.checks import codes, refused
from tests.training.synthetic import molecules

SMILES, Y = molecules()
SCAFFOLDS = np.array([MurckoScaffoldSmiles(text) for text in SMILES])
PIPELINE = make_pipeline(MorganFingerprint(n_bits=64), LogisticRegression())


def sides(splitter, *rows):
    return sorted(test.tolist() for _, test in splitter.split(*rows))


def test_each_row_is_tested_once_and_no_scaffold_is_on_both_sides():
    splitter = pickle.loads(pickle.dumps(clone(ScaffoldKFold(5), safe=False)))
    tested = []
    for train, test in splitter.split(SMILES, Y):
        assert not set(SCAFFOLDS[train]) & set(SCAFFOLDS[test])
        assert (len(train), len(test)) == (48, 12)
        tested += test.tolist()
    assert sorted(tested) == list(range(60))
    assert sides(splitter, SMILES, Y) == sides(ScaffoldKFold(5), SMILES, Y)
    assert sides(splitter, SMILES, Y) != sides(ScaffoldKFold(5, random_state=1), SMILES, Y)


def test_a_rare_class_is_spread_over_the_folds():
    y = np.arange(60) < 30
    assert [y[test].sum() for _, test in ScaffoldKFold(5).split(SMILES, y)] == [6] * 5


def test_a_salt_goes_with_its_parent_and_acyclic_molecules_stand_alone():
    smiles = ["NCc1ccccc1", "Cl.c1ccccc1CCN", "CCO", "OCC", "CCCN"]
    assert sides(ScaffoldKFold(3), smiles) == [[0, 1], [2, 3], [4]]
    with refused("4 folds", "3 scaffolds"):
        sides(ScaffoldKFold(4), smiles)


@pytest.mark.parametrize("routed", [False, True])
@pytest.mark.parametrize("grouped", [False, True])
def test_it_works_in_scikit_learn_with_or_without_groups(routed, grouped):
    groups = np.arange(60) // 12
    passed = {"groups": groups} if grouped else {}
    with sklearn.config_context(enable_metadata_routing=routed):
        options = {"params": passed} if routed else passed
        scores = cross_validate(
            PIPELINE, SMILES, Y, cv=ScaffoldKFold(3), return_indices=True, **options
        )
        search = GridSearchCV(PIPELINE, {}, cv=ScaffoldKFold(3)).fit(SMILES, Y, **passed)
    assert search.best_score_ == pytest.approx(scores["test_score"].mean())
    units = groups if grouped else SCAFFOLDS
    for train, test in zip(*scores["indices"].values(), strict=True):
        assert not set(units[train]) & set(units[test])


def test_only_random_folds_are_said_to_flatter():
    by_scaffold = bc.cross_validate("logistic", y=Y, smiles=SMILES, split="scaffold")
    assert len(set(zip(SCAFFOLDS, by_scaffold.predictions["fold"], strict=True))) == 10
    assert "scaffolds_seen_in_training" not in codes(by_scaffold)
    assert "scaffolds_seen_in_training" in codes(bc.cross_validate("logistic", y=Y, smiles=SMILES))
    assert bc.inspect_folds(ScaffoldKFold(), Y, X=SMILES).test_counts.tolist() == [[6, 6]] * 5


@pytest.mark.parametrize(
    "options",
    [
        {"smiles": SMILES, "model": "logistic", "split": "scaffold"},
        {"X": SMILES, "model": PIPELINE, "space": {"logisticregression__tol": [1e-4]}},
        {"X": SMILES, "model": PIPELINE, "space": {"morganfingerprint__radius": [1]}},
        {"X": SMILES, "space": lambda trial: PIPELINE},
    ],
)
def test_the_test_part_of_a_search_holds_whole_scaffolds(options):
    cv = 2 if "split" in options else ScaffoldKFold(2)
    rows = bc.tune(y=Y, trials=1, cv=cv, **options).predictions["row"]
    assert (len(rows), len(set(SCAFFOLDS[rows]))) == (12, 2)
