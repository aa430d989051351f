"""A table with a column for every role, and the ways to evaluate it."""

import polars as pl

from tests.samples import Sample


def table(rows=120):
    """Sorted by class, so that most batches lack some of the classes."""
    sample = Sample(rows, (0.4, 0.35, 0.25))
    columns = {
        "truth": ["abc"[code] for code in sample.truth],
        "guess": ["abc"[code] for code in sample.predictions(0.3)],
        "rival": ["abc"[code] for code in sample.predictions(0.4)],
        "score": sample.score(1).round(2),
        **dict(zip(["p_a", "p_b", "p_c"], sample.probabilities(1).T, strict=True)),
        "weight": sample.weights(),
        "site": [f"s{code}" for code in sample.random.integers(0, 15, rows)],
        "half": sample.random.integers(0, 2, rows),
    }
    return pl.DataFrame(columns).sort("truth", maintain_order=True)


USES = {
    "labels": {"y_pred": "guess"},
    "score": {"y_score": "score", "positive": "c"},
    "probabilities": {"y_score": ["p_a", "p_b", "p_c"]},
    "weights": {"y_score": "score", "positive": "c", "sample_weight": "weight"},
    "groups": {"y_pred": "guess", "y_score": "score", "positive": "c", "groups": "site"},
    "by": {"y_pred": "guess", "by": "half"},
}
