"""Results to report on."""

from functools import cache

import numpy as np

import beyondchance as bc

MARKUP = ["<script>x</script>", "$x^$", "[red]a[/red]", "[/b]", "{{7*7}}", '"><img src=x>', "_u"]
ESCAPES = ["\x1b[2Jgone", "bell\x07", "\u202eover"]


@cache
def with_classes(count):
    """Probabilities for `count` classes, of which the last is always taken for the first."""
    rng = np.random.default_rng(0)
    truth = np.tile(np.arange(count), 12)
    favoured = np.where(truth == count - 1, 0, truth) if count > 2 else truth
    odds = rng.random((len(truth), count))
    odds[np.arange(len(truth)), favoured] += 0.6 if count == 2 else 2
    labels = [f"c{i:03}" for i in range(count)]
    return bc.evaluate(
        np.array(labels)[truth],
        y_score=odds / odds.sum(axis=1, keepdims=True),
        labels=labels,
        positive=labels[1] if count == 2 else None,
    )


def with_labels(labels):
    """A result in which `labels` name both the classes and the segments."""
    truth = labels * 3
    return bc.evaluate(truth, labels * 2 + labels[::-1], by=truth, interval="none")


AWKWARD = {
    "one class": lambda: bc.evaluate(["a"] * 3, ["a"] * 3),
    "one row": lambda: bc.evaluate([1], y_score=[0.7]),
    "all wrong": lambda: bc.evaluate([0, 1] * 9, y_score=[1.0, 0.0] * 9),
    "constant score": lambda: bc.evaluate([0, 1] * 9, y_score=[0.5] * 18),
    "no predictions": lambda: bc.evaluate([0, 1, 0, 1], y_score=[-5, 80, 30, 20]),
    "huge counts": lambda: bc.evaluate(bc.ConfusionMatrix([[4 * 10**12, 10**11], [7, 10**12]])),
    "long labels": lambda: with_labels(["long name " * 15 + end for end in "abc"]),
    "weights and groups": lambda: bc.evaluate(
        [0, 1, 1] * 4, y_score=[0.2, 0.4, 0.9] * 4, sample_weight=range(12), groups=[1, 2] * 6
    ),
}
