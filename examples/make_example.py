"""Write a table of real predictions, from the breast-cancer data that scikit-learn bundles.

Two models diagnose each tumour from two measurements. Each row is predicted by a model that was
fitted without it.
"""

import sys
from pathlib import Path

import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier


def predictions() -> pl.DataFrame:
    """The true diagnosis, and each model's probability that the tumour is malignant."""
    data = load_breast_cancer()
    table = pl.DataFrame(data.data, schema=list(data.feature_names))
    features = table.select("mean radius", "mean texture").to_numpy()
    diagnosis = data.target_names[data.target]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    models = {
        "p_logistic": LogisticRegression(),
        "p_tree": DecisionTreeClassifier(max_depth=2, random_state=0),
    }
    scores = {
        name: cross_val_predict(model, features, diagnosis, cv=folds, method="predict_proba")[:, 1]
        for name, model in models.items()
    }
    size = pl.when(table["mean radius"] < 15).then(pl.lit("small")).otherwise(pl.lit("large"))
    return pl.DataFrame({"diagnosis": diagnosis, **scores}).with_columns(size=size)


if __name__ == "__main__":
    destination = Path(sys.argv[1])
    destination.parent.mkdir(parents=True, exist_ok=True)
    predictions().write_csv(destination, float_precision=6)
