"""Which waves a sequence of vectors is made of, and how far models agree on them."""

import itertools
from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from numutils.errors import InputError


def principal_components(rows: np.ndarray, n_components: int = 64) -> np.ndarray:
    """The rows, centred, on their leading principal axes (fewer if the array is smaller)."""
    vectors = np.asarray(rows, dtype=np.float64)
    if vectors.ndim != 2 or len(vectors) < 4 or not np.isfinite(vectors).all():
        raise InputError("Give a two-dimensional array with at least four rows and no NaN.")
    return PCA(min(n_components, *vectors.shape), svd_solver="full").fit_transform(vectors)


def spectrum(rows: np.ndarray, n_components: int = 64) -> pd.DataFrame:
    """For each frequency, the largest Fourier magnitude among the principal components.

    Row v must belong to the value v. The frame has frequency (cycles per unit), period,
    magnitude and rank (1 is the strongest). It is one-sided, and leaves out the constant.
    """
    components = principal_components(rows, n_components)
    frequency = np.fft.rfftfreq(len(components))[1:]
    magnitude = np.abs(np.fft.rfft(components, axis=0, norm="forward"))[1:].max(axis=1)
    frame = pd.DataFrame({"frequency": frequency, "period": 1 / frequency, "magnitude": magnitude})
    return frame.assign(rank=frame["magnitude"].rank(ascending=False, method="first").astype(int))


def overlap_curves(spectra: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Intersection over union of the top k frequencies, for every pair of spectra and every k."""
    sizes = {len(each) for each in spectra.values()}
    if len(spectra) < 2 or len(sizes) != 1:
        raise InputError("Give two or more spectra, all computed over the same range of values.")
    k = np.arange(1, min(sizes) + 1)
    frames = []
    for first, second in itertools.combinations(spectra, 2):
        iou = _overlap(spectra[first]["rank"].to_numpy(), spectra[second]["rank"].to_numpy())
        frames.append(pd.DataFrame({"first": first, "second": second, "k": k, "iou": iou}))
    return pd.concat(frames, ignore_index=True)


def chance_overlap(
    n_frequencies: int, n_models: int, n_resamples: int = 200, seed: int = 0
) -> pd.DataFrame:
    """The minimum IoU over all pairs if every model ranked at random: k, iou, low, high."""
    rng = np.random.default_rng(seed)
    minima = []
    for _ in range(n_resamples):
        rankings = [rng.permutation(n_frequencies) + 1 for _ in range(n_models)]
        minima.append(np.min([_overlap(*pair) for pair in itertools.combinations(rankings, 2)], 0))
    low, high = np.quantile(minima, [0.025, 0.975], axis=0)
    k = np.arange(1, n_frequencies + 1)
    return pd.DataFrame({"k": k, "iou": np.mean(minima, axis=0), "low": low, "high": high})


def best_cutoff(minimum_iou: pd.Series, smallest: int, largest: int) -> int:
    """The largest k with the highest IoU in a range. At the ends, agreement is trivial."""
    candidates = minimum_iou.loc[smallest:largest]
    if candidates.empty:
        raise InputError(f"No k lies between {smallest} and {largest}. Widen the range.")
    return int(candidates.index[candidates == candidates.max()].max())


def crossover(numbers: pd.Series, control: pd.Series, start: int) -> int | None:
    """The first k from `start` on at which the control agrees better, if there is one."""
    behind = (numbers < control).loc[start:]
    return int(behind.idxmax()) if behind.any() else None


def _overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    # A frequency joins the intersection once k reaches the worse of its two ranks.
    shared = np.bincount(np.maximum(first, second), minlength=len(first) + 1).cumsum()[1:]
    return shared / (2 * np.arange(1, len(first) + 1) - shared)
