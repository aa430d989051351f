"""Save the ready models under one set of library versions, and open them under another.

python -m tests.training.saved_model.versions save|open FOLDER
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from xgboost import XGBClassifier

import beyondchance as bc
from beyondchance.training.estimators import families
from beyondchance.training.saved_model.model import installed_versions
from tests.training.synthetic import FAMILIES, loans, numbers

RELEASE = Path(__file__).parents[2] / "fixtures" / "release_0_1"
ATTRIBUTES = ("classes_", "n_features_in_", "coef_", "intercept_", "feature_importances_")


def cases():
    """By name: the rows, their classes, and what to tune."""
    table, (X, y) = loans(), numbers(labels=["a", "b", "c", "a"])
    inputs = {
        "two": (table.drop(columns="outcome"), table["outcome"]),
        "three": (X, y),
        "sparse": (sparse.csr_matrix(X.clip(0)), y),
    }
    for family in FAMILIES:
        for kind, rows in inputs.items():
            yield f"{family}-{kind}", *rows, {"model": family}
    homes = table[["income", "home"]].astype({"home": pd.CategoricalDtype(["rent", "own", "free"])})
    own = {"model": XGBClassifier(enable_categorical=True), "space": {"n_estimators": [10]}}
    yield "xgboost-categories", homes, table["outcome"], own


def facts(model, X):
    """What must be the same under every version."""
    estimator = model.estimator
    is_xgboost = isinstance(estimator, XGBClassifier)  # its own attributes are its own affair
    names = [name for name in ATTRIBUTES if not is_xgboost and hasattr(estimator, name)]
    numbers = {name: np.asarray(getattr(estimator, name)).tolist() for name in names}
    return type(estimator).__name__, numbers | {"probabilities": model.predict_proba(X).tolist()}


def save(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, X, y, search in cases():
        model = bc.tune(X, y, **search, trials=1, cv=2, n_jobs=1).model
        model.save(folder / f"{name}.model")
        (folder / f"{name}.json").write_text(json.dumps(facts(model, X)))


def reopen(folder):
    for name, X, _, _ in cases():
        kind, expected = json.loads((folder / f"{name}.json").read_text())
        model = bc.load_model(folder / f"{name}.model")
        model.save(folder / "again")
        for loaded in (model, bc.load_model(folder / "again")):
            found_kind, found = facts(loaded, X)
            assert (found_kind, found.keys()) == (kind, expected.keys()), name
            for key, value in expected.items():
                assert_allclose(found[key], value, atol=1e-6, err_msg=f"{name}: {key}")
        if not name.startswith("xgboost"):
            clone(model.estimator).fit(*numbers())
        if name == "xgboost-categories":
            rents = X["home"] == "rent"
            alone = model.predict_proba(X[rents].astype({"home": str}).astype({"home": "category"}))
            assert_allclose(alone, np.array(expected["probabilities"])[rents], atol=1e-6)
    released = json.loads((RELEASE / "expected.json").read_text())["probabilities_of_first_25_rows"]
    for family in FAMILIES:
        model = bc.load_model(RELEASE / f"{family}.model")
        assert type(model.estimator) is type(families.family(family).learner(0, True).estimator)
        found = model.predict_proba(RELEASE / "loans.csv")[:25]
        assert_allclose(found, released[f"{family}.model"], atol=1e-6, err_msg=family)
    then, now = bc.load_model(folder / "again").versions, installed_versions()
    for name in ("scikit-learn", "xgboost"):
        assert then[name] != now[name], f"both sides have {name} {now[name]}"
        print(f"Saved under {name} {then[name]}, the same under {now[name]}.")


if __name__ == "__main__":
    warnings.simplefilter("error")
    families._TREES = 20
    families.FAMILIES["logistic"].settings["C"] = (0.2, (0.1, 1.0))  # 1 is its own inverse
    {"save": save, "open": reopen}[sys.argv[1]](Path(sys.argv[2]))
