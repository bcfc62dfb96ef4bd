"""Our closed-form probe: find the waves that the states predict, then decode from them."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np
import torch

from numutils._cache import Arrays
from numutils.probes._base import Data, Probe, standardiser
from numutils.probes._few import fit_few, is_few

_FOLDS = 5
_RIDGES = (0.003, 0.03, 0.3)  # Per sample, on standardised features.
_WAVE_COUNTS = (8, 30, 60, 120)
_SHRINKAGE = 0.05


class _Fold(NamedTuple):
    """Sums over a set of samples. The regression needs nothing else from them."""

    gram: torch.Tensor  # features by features
    by_value: torch.Tensor  # values by features
    counts: torch.Tensor  # values


@dataclasses.dataclass(eq=False, kw_only=True)
class SpectralProbe(Probe):
    """Ridge regression onto sines and cosines of the value, decoded by Mahalanobis distance.

    Waves are ranked, and their errors measured, on folds that share no value with the fit: a
    wave that merely memorises tokens is useless there. With one row for each of fewer than a
    dozen values, there are too few for that, and it fits a single slow wave.
    """

    kind = "spectral"

    @property
    def periods(self) -> np.ndarray:
        """The periods of the waves in use, best first."""
        return self._fitted()["periods"]

    def _fit(self, train: Data, validation: Data | None) -> Arrays:
        if is_few(train[1]):
            return fit_few(train, validation, self.n_values)
        mean, scale = standardiser(train[0])
        rows = torch.from_numpy((train[0] - mean) / scale)
        rows = torch.cat([rows, torch.ones(len(rows), 1)], dim=1)  # The intercept.
        values = torch.from_numpy(train[1])
        distinct = np.random.default_rng(self.seed).permutation(np.unique(train[1]))
        groups = np.array_split(distinct, min(_FOLDS, len(distinct)))
        members = [torch.from_numpy(np.isin(train[1], group)) for group in groups]
        folds = [self._sums(rows[member], values[member]) for member in members]

        # Twice as dense as a Fourier basis, so every period lies close to one of these.
        frequencies = torch.arange(1, self.n_values + 1).double() * math.pi / self.n_values
        angles = torch.arange(self.n_values)[:, None] * frequencies
        waves = torch.stack([angles.sin(), angles.cos()], dim=2).float()

        if validation is None and len(folds) > 2:
            judged = rows[members[0]], values[members[0]]
            ridge, count = _choose(_Decoders(folds[1:], waves), *judged)
            decoders = _Decoders(folds, waves)
        else:
            held, answers = validation or train
            held = np.column_stack([(held - mean) / scale, np.ones(len(held), np.float32)])
            decoders = _Decoders(folds, waves)
            ridge, count = _choose(decoders, torch.from_numpy(held), torch.from_numpy(answers))
        weights, codes, bias = decoders.build(ridge, count)
        return {
            "mean": mean,
            "scale": scale,
            "weights": weights[:-1].numpy(),
            "codes": codes.numpy(),
            "bias": (bias + codes @ weights[-1]).numpy(),
            "periods": (2 * math.pi / frequencies[decoders.ranking[:count]]).numpy(),
        }

    def _sums(self, rows: torch.Tensor, values: torch.Tensor) -> _Fold:
        by_value = torch.zeros(self.n_values, rows.shape[1]).index_add_(0, values, rows)
        return _Fold(rows.T @ rows, by_value, by_value[:, -1])


class _Decoders:
    """The probes that one set of folds gives, for any ridge strength and number of waves."""

    def __init__(self, folds: list[_Fold], waves: torch.Tensor) -> None:
        self.folds = folds
        self.total = _Fold(*(torch.stack(parts).sum(0) for parts in zip(*folds, strict=True)))
        self.n = float(self.total.counts.sum())
        self.factors: dict[float, list[torch.Tensor]] = {}
        self.ranking = self._rank(waves)
        self.targets = waves[:, self.ranking[: max(_WAVE_COUNTS)]].flatten(1)
        self.fits = {ridge: self._fit(ridge) for ridge in _RIDGES}

    def build(self, ridge: float, count: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Weights, codes and bias whose best score is the nearest value in Mahalanobis distance."""
        weights, covariance = self.fits[ridge]
        size = min(2 * count, self.targets.shape[1])
        covariance, targets = covariance[:size, :size], self.targets[:, :size]
        # Neighbouring waves overlap, and sin(pi v) is zero, so the raw estimate is near-singular.
        floor = _SHRINKAGE * covariance.diagonal().mean().clamp(min=0) + 1e-4
        codes = torch.linalg.solve(covariance + floor * torch.eye(size), targets.T).T
        return weights[:, :size], codes, -0.5 * (codes * targets).sum(1)

    def _out_of_fold(self, ridge: float, targets: torch.Tensor) -> list[torch.Tensor]:
        """The weights fitted without each fold in turn, and last those fitted on all."""
        if ridge not in self.factors:
            penalty = torch.full((len(self.total.gram),), ridge * self.n)
            penalty[-1] = 1e-6 * self.n
            full = self.total.gram + penalty.diag()
            grams = [full - fold.gram for fold in self.folds] + [full]
            self.factors[ridge] = [torch.linalg.cholesky(gram) for gram in grams]
        parts = [_cross(fold, targets) for fold in self.folds]
        whole = torch.stack(parts).sum(0)
        sides = [whole - part for part in parts] + [whole]
        return list(map(torch.cholesky_solve, sides, self.factors[ridge]))

    def _rank(self, waves: torch.Tensor) -> torch.Tensor:
        """Waves in order of their out-of-fold correlation with the prediction."""
        targets = waves.flatten(1)
        targets = targets - self.total.counts @ targets / self.n
        fitted = list(zip(self.folds, self._out_of_fold(_RIDGES[1], targets), strict=False))

        def per_wave(terms: list[torch.Tensor]) -> torch.Tensor:
            return torch.stack([term.sum(0) for term in terms]).sum(0).view(-1, 2).sum(1)

        agreement = per_wave([w * _cross(fold, targets) for fold, w in fitted])
        predicted = per_wave([w * (fold.gram @ w) for fold, w in fitted])
        actual = per_wave([self.total.counts[:, None] * targets**2])
        correlation = agreement / (predicted * actual).clamp(min=1e-12).sqrt()
        return correlation.argsort(descending=True, stable=True)

    def _fit(self, ridge: float) -> tuple[torch.Tensor, torch.Tensor]:
        """The weights, and the covariance of the out-of-fold residuals."""
        *partial, weights = self._out_of_fold(ridge, self.targets)
        squares = self.targets.T @ (self.total.counts[:, None] * self.targets)
        for fold, w in zip(self.folds, partial, strict=True):
            mixed = w.T @ _cross(fold, self.targets)
            squares += w.T @ (fold.gram @ w) - mixed - mixed.T
        return weights, squares / self.n


def _cross(fold: _Fold, targets: torch.Tensor) -> torch.Tensor:
    present = fold.counts > 0
    return fold.by_value[present].T @ targets[present]


def _choose(decoders: _Decoders, rows: torch.Tensor, values: torch.Tensor) -> tuple[float, int]:
    """The setting with the best accuracy; ties go to the wider margin over the runner-up."""

    def merit(setting: tuple[float, int]) -> tuple[float, float]:
        weights, codes, bias = decoders.build(*setting)
        scores = rows @ weights @ codes.T + bias
        right = scores.gather(1, values[:, None])[:, 0]
        margin = right - scores.scatter(1, values[:, None], -math.inf).max(1).values
        return float((margin > 0).float().mean()), float(margin.mean() / (scores.std() + 1e-12))

    return max(((ridge, count) for ridge in _RIDGES for count in _WAVE_COUNTS), key=merit)
