"""Seeded rows, and models of a known quality on them."""

import numpy as np
from scipy.special import expit, softmax


class Sample:
    """A truth. Each call of a method makes a new model, independent of the others."""

    def __init__(self, rows=200, shares=(0.6, 0.4), seed=0):
        self.random, self.classes = np.random.default_rng(seed), len(shares)
        self.truth = self.random.choice(self.classes, rows, p=shares)

    def predictions(self, wrong):
        """Classes, of which about the share `wrong` are mistaken."""
        mistaken = self.random.random(len(self.truth)) < wrong
        return (self.truth + mistaken) % self.classes

    def score(self, gap):
        """A probability whose log odds lie `gap` standard deviations apart in the two classes."""
        return expit(self.random.normal(gap * (self.truth - 0.5)))

    def probabilities(self, gap):
        """A probability per class."""
        return softmax(self.random.normal(gap * np.eye(self.classes)[self.truth]), axis=1)

    def weights(self):
        """Uneven sampling weights."""
        return self.random.uniform(0.2, 3, len(self.truth))
