"""What each kind of mistake costs, for weighted kappa."""

from pathlib import Path
from typing import Any

import numpy as np

from beyondchance._utils import InputError, listing, option, quote
from beyondchance._utils.arrays import Floats
from beyondchance.data.classes import POWERS, Classes, distance_penalties
from beyondchance.validation.matrices.labelled_matrix import to_labelled_matrix


def to_penalties(weights: Any, classes: Classes, keyword: str = "kappa_weights") -> Floats:
    """A matrix with the truth in rows and zeros on its diagonal, from any accepted form."""
    name = option(keyword)
    if isinstance(weights, str) and weights in POWERS:
        return distance_penalties(classes.scale(), weights)
    if isinstance(weights, str) and not Path(weights).exists():
        raise InputError(
            f"{name} must be 'linear', 'quadratic', a matrix or a file, not {quote(weights)}."
        )
    square = to_labelled_matrix(weights, name)
    matrix, size = square.values, len(classes)
    if square.labels is not None:
        # A file's labels may have been read as numbers where the data's were not.
        at = {key: i for i, label in enumerate(square.labels) for key in (label, str(label))}
        codes = [at.get(label, at.get(str(label), -1)) for label in classes.labels]
        if -1 in codes:
            raise InputError(
                f"{name} has no row and column for {quote(classes.labels[codes.index(-1)])}. "
                f"It covers {listing(square.labels)}."
            )
        matrix = matrix[np.ix_(codes, codes)]
    elif len(matrix) != size:
        raise InputError(
            f"{name} needs a row and a column per class: expected {size}x{size}, got "
            f"{len(matrix)}x{len(matrix)}. If a class has no rows, list it in {option('labels')}."
        )
    else:
        classes.scale()  # a bare matrix is read in the classes' order, so they must have one

    diagonal = np.diag(matrix)
    if (diagonal == 0).all():
        return matrix
    if (diagonal == 1).all() and matrix.max() <= 1:
        return 1 - matrix
    raise InputError(
        f"{name} is neither a matrix of penalties (zeros on the diagonal) nor one of credit (ones "
        "on the diagonal, and nothing above 1). Use one of the two conventions."
    )
