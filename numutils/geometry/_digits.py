"""A linear read-out of digits, fitted to one spelling of some values and tried on others."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import KFold

from numutils.errors import InputError
from numutils.geometry._alignment import checked_rows

_FOLDS = 10
_RIDGE = 0.03  # Relative to a standardised row's squared length.


def read_digits(
    taught: ArrayLike, tested: Sequence[ArrayLike], digits: ArrayLike, seed: int = 0
) -> list[np.ndarray]:
    """For each array of `tested`, whether all the digits of each row are read rightly.

    Row i of every array is one value, whose digits (or any other classes) are `digits[i]`. Its
    reader is a ridge classifier fitted to `taught` without that value's fold. Each array is centred
    on its own training rows, which removes whatever a spelling adds to every value alike.
    """
    source, *targets = arrays = [checked_rows(rows) for rows in (taught, *tested)]
    labels = np.asarray(digits)
    if labels.ndim != 2 or {rows.shape for rows in arrays} != {(len(labels), source.shape[1])}:
        raise InputError("Give arrays of one shape, and a row of digits for each of their rows.")
    if len(labels) < _FOLDS or len(np.unique(labels, axis=0)) < len(labels):
        raise InputError(f"Give at least {_FOLDS} values, each once, so that folds share none.")
    places = [column[:, None] == np.unique(column) for column in labels.T]
    edges = np.cumsum([place.shape[1] for place in places])[:-1]
    classes, floor = np.hstack(places), 1e-6 * np.abs(source).max()
    right = [np.ones(len(labels), bool) for _ in targets]
    for train, test in KFold(_FOLDS, shuffle=True, random_state=seed).split(source):
        spread = source[train].std(axis=0)
        scale = np.where(spread > floor, spread, np.inf)
        known = (source[train] - source[train].mean(axis=0)) / scale
        # With far fewer rows than features, ridge regression is a small system in the rows.
        prior = classes[train].mean(axis=0)
        gram = known @ known.T + _RIDGE * source.shape[1] * np.eye(len(train))
        weights = known.T @ np.linalg.solve(gram, classes[train] - prior)
        for rows, marks in zip(targets, right, strict=True):
            scores = (rows[test] - rows[train].mean(axis=0)) / scale @ weights + prior
            for place, part in zip(places, np.split(scores, edges, axis=1), strict=True):
                marks[test] &= place[test, part.argmax(axis=1)]
    return right
