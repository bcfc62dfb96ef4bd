"""What a probe's readings, layer after layer, say about a model's answers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

Readings = Mapping[int, np.ndarray]


def at_some_layer(readings: Readings, truth: np.ndarray) -> pd.DataFrame:
    """For each problem, whether any layer reads its result (`found`), and the luck in that.

    `readings[layer]` and `truth` hold a row of token values for each problem. `shuffled` is the
    share of all problems whose result these readings would match: the exact mean of `found` over
    every way of shuffling the results.
    """
    results, which, counts = np.unique(truth, axis=0, return_inverse=True, return_counts=True)
    hits = np.any([(read[:, None] == results).all(axis=2) for read in readings.values()], axis=0)
    found = hits[np.arange(len(truth)), which]
    return pd.DataFrame({"found": found, "shuffled": hits @ counts / len(truth)})


def mirror_test(
    readings: Readings, truth: np.ndarray, written: np.ndarray, n_values: int
) -> pd.DataFrame:
    """At the first token that the model gets wrong, does any layer read the truth, or a decoy?

    A probe that only wobbles around the model's wrong value will hit the truth at some layer if
    that lies nearby. The decoy is as far from the wrong value on the other side, wrapping round,
    so such a probe hits both equally often. Problems with no such decoy are left out: the model
    was right, or wrote no value (-1), or the decoy is the truth.
    """
    rows = np.arange(len(truth))
    first = (written != truth).argmax(axis=1)
    wrong, true = written[rows, first], truth[rows, first]
    decoy = (2 * wrong - true) % n_values
    read = np.array([values[rows, first] for values in readings.values()])
    frame = pd.DataFrame({"truth": (read == true).any(0), "decoy": (read == decoy).any(0)})
    return frame[(wrong >= 0) & (decoy != true)]


def broken_by_layer(readings: Readings, truth: np.ndarray) -> pd.DataFrame:
    """For each layer and problem: was the result read at the layer below, and is it lost here?

    The columns are layer, problem and broken. A layer is left out if the one below was not read.
    """
    right = {layer: (read == truth).all(axis=1) for layer, read in readings.items()}
    layers = [layer for layer in sorted(right) if layer - 1 in right]
    index = pd.MultiIndex.from_product([layers, range(len(truth))], names=["layer", "problem"])
    broken = np.array([right[layer - 1] & ~right[layer] for layer in layers], bool)
    return pd.DataFrame({"broken": broken.ravel()}, index).reset_index()
