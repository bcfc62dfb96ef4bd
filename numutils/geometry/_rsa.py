"""Representational similarity analysis: do two models find the same items alike?"""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from numutils.errors import InputError


def rsa(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman correlation between the cosine distances among the rows of each array."""
    return float(np.corrcoef(_distance_ranks({"first": first, "second": second})[0])[0, 1])


def rsa_pairs(
    embeddings: Mapping[str, np.ndarray],
    n_resamples: int = 200,
    seed: int = 0,
    beyond: Sequence[np.ndarray] = (),
) -> tuple[pd.DataFrame, np.ndarray]:
    """RSA between all pairs of models, with 95% intervals from resampling the tokens.

    Returns a frame (first, second, rsa, low, high, n) and the resampled scores, one row for each
    of its rows. A token drawn twice is not compared with itself, which would inflate the score.
    The score is a partial correlation if there are arrays to go `beyond`: what their distances
    predict is first taken out of every model's.
    """
    if len(embeddings) < 2 or n_resamples < 1:
        raise InputError("RSA needs at least two models and one resample. Give more.")
    controls = {f"beyond[{place}]": rows for place, rows in enumerate(beyond)}
    ranks, levels = _distance_ranks({**embeddings, **controls})
    n_tokens = len(next(iter(embeddings.values())))
    one, other = np.triu_indices(n_tokens, 1)
    upper = np.triu_indices(len(embeddings), 1)
    rng = np.random.default_rng(seed)
    resampled = np.empty((len(upper[0]), n_resamples))
    for draw in range(n_resamples):
        copies = np.bincount(rng.integers(n_tokens, size=n_tokens), minlength=n_tokens)
        weights = (copies[one] * copies[other]).astype(float)
        drawn = np.flatnonzero(weights)
        covariance = _rank_covariance(levels[:, drawn], weights[drawn])
        resampled[:, draw] = _correlation(covariance, len(embeddings))[upper]
    frame = pd.DataFrame(itertools.combinations(embeddings, 2), columns=["first", "second"])
    frame["rsa"] = _correlation(np.cov(ranks), len(embeddings))[upper]
    frame["low"], frame["high"] = np.quantile(resampled, [0.025, 0.975], axis=1)
    return frame.assign(n=n_tokens), resampled


def _distance_ranks(embeddings: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each distance's rank, averaged over ties, and its level: how many distinct ones are smaller.

    With the levels, a resample is ranked by counting instead of sorting.
    """
    sizes = {len(rows) for rows in embeddings.values()}
    if len(sizes) != 1 or min(sizes) < 3:
        raise InputError(
            f"RSA needs the same three or more items in every array, and got {sorted(sizes)} rows."
        )
    upper = np.triu_indices(min(sizes), 1)
    ranks, levels = [], []
    for name, rows in embeddings.items():
        vectors = np.asarray(rows, dtype=np.float64)
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(norms) & (norms > 0)).all():
            raise InputError(f"A row of {name} is zero or NaN, so it has no direction. Drop it.")
        unit = vectors / norms
        distances = 1 - (unit @ unit.T)[upper]
        _, level, ties = np.unique(distances, return_inverse=True, return_counts=True)
        ranks.append((np.cumsum(ties) - (ties - 1) / 2)[level])
        levels.append(level)
    return np.array(ranks), np.array(levels)


def _rank_covariance(levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    ranks = np.empty(levels.shape)
    for row, level in zip(ranks, levels, strict=True):
        counts = np.bincount(level, weights)
        row[:] = (np.cumsum(counts) - counts / 2)[level]
    ranks -= weights.sum() / 2
    return (ranks * weights) @ ranks.T


def _correlation(covariance: np.ndarray, count: int) -> np.ndarray:
    """Among the first `count` variables, with the others partialled out."""
    shared, controls = covariance[:count, count:], covariance[count:, count:]
    left = covariance[:count, :count] - shared @ np.linalg.pinv(controls) @ shared.T
    # A variable that the controls explain wholly has nothing left to agree on.
    variance = np.diag(left)
    spread = np.sqrt(np.where(variance <= 1e-9 * np.diag(covariance)[:count], np.inf, variance))
    return left / np.outer(spread, spread)


def size_only(values: np.ndarray) -> list[np.ndarray]:
    """Two made-up embeddings that know only size: as a logarithm, and in even steps."""
    angles = (np.pi / 2 * each / each.max() for each in (np.log1p(values), values))
    return [np.column_stack([np.cos(angle), np.sin(angle)]) for angle in angles]
