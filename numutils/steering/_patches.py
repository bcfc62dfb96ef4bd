"""Vectors that stand for values: the paper's, optimised against a probe, and the controls."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn.functional import normalize

from numutils._kernels import product
from numutils._progress import progress
from numutils._storage import Arrays, cached
from numutils.errors import InputError
from numutils.probes import Probe

_PAPER_RATE = 0.1
_TURN = 0.1  # A constrained patch's first step, as a share of its distance from the mean.


def optimise_patches(
    probe: Probe,
    states: np.ndarray,
    *,
    steps: int = 200_000,
    constrained: bool = False,
    seed: int = 0,
    device: str = "cpu",
    stride: int = 1,
) -> np.ndarray:
    """A vector for each value, moved from a random start until the probe reads it as that value.

    By default this is the paper's recipe: SGD on the cross-entropy at a rate of 0.1, which falls
    a hundredfold over the first half. That loss has no minimum, so a patch's size depends on the
    schedule. Its steps are tiny, so one gradient can serve a `stride` of them.

    A `constrained` patch stays as far from the mean of `states` as a typical state is, counted in
    standard deviations, and settles within a few hundred steps, which it takes one by one.
    """
    if min(steps, stride) < 1:
        raise InputError("Patches need at least one step. Raise `steps` or `stride` to 1.")
    centre, spread = states.mean(axis=0), states.std(axis=0)
    slopes, offsets = _affine_scores(probe, centre, np.where(spread > 0, spread, 1))

    def compute() -> Arrays:
        if constrained:
            maps = slopes * spread[:, None], offsets + centre @ slopes
            return {"patches": centre + spread * _descend_on_sphere(*maps, steps, seed, device)}
        return {"patches": _descend(slopes, offsets, steps, stride, seed, device)}

    inputs = ["patches", slopes, offsets, centre, spread, steps, stride, constrained, seed]
    return cached("steering", inputs, compute)["patches"]


def _affine_scores(
    probe: Probe, centre: np.ndarray, step: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and offsets with which `probe.scores(X)` is X @ slopes + offsets."""
    base = probe.scores(centre[None])[0]
    rises = probe.scores(centre + np.diag(step)) - base
    falls = base - probe.scores(centre - np.diag(step))
    if not np.allclose(rises, falls, atol=1e-3 * max(np.abs(rises).max(), np.abs(base).max())):
        raise InputError(
            f"A {probe.kind} probe gives no probabilities to optimise a patch against. "
            "Steer with binary, sin, param-sin or spectral."
        )
    slopes = rises / step[:, None]
    return slopes, base - centre @ slopes


def _start(slopes: np.ndarray, seed: int, device: str) -> torch.Tensor:
    return torch.randn(slopes.T.shape, generator=torch.Generator().manual_seed(seed)).to(device)


def _decays(steps: int, stride: int = 1) -> Iterator[float]:
    """For each stride, the sum of its steps' learning rates, as multiples of the first rate."""
    each = np.maximum(0.01, 1 - 0.99 * np.arange(steps) / (steps / 2))
    yield from progress(np.add.reduceat(each, range(0, steps, stride)), "Optimising patches")


def _descend(
    slopes: np.ndarray, offsets: np.ndarray, steps: int, stride: int, seed: int, device: str
) -> np.ndarray:
    """A patch only ever moves along the slopes, so it is enough to track how far along each."""
    weight, bias = (torch.tensor(a, dtype=torch.float32, device=device) for a in (slopes, offsets))
    start, own = _start(slopes, seed, device), torch.eye(len(bias), device=device)
    first, overlaps, moved = bias + start @ weight, weight.T @ weight, torch.zeros_like(own)
    for decay in _decays(steps, stride):
        errors = _flushed(first.add(product(moved, overlaps)).softmax(dim=1)) - own
        moved -= _PAPER_RATE * decay / len(bias) * errors
    return (start + moved @ weight.T).cpu().numpy()


def _descend_on_sphere(
    slopes: np.ndarray, offsets: np.ndarray, steps: int, seed: int, device: str
) -> np.ndarray:
    weight, bias = (torch.tensor(a, dtype=torch.float32, device=device) for a in (slopes, offsets))
    patches, radius = _start(slopes, seed, device), len(weight) ** 0.5
    own = torch.eye(len(bias), dtype=torch.bool, device=device)
    for decay in _decays(steps):
        # The cross-entropy's gradient has this direction, but underflows once a probe is sure.
        rivals = torch.addmm(bias, patches, weight).masked_fill(own, -torch.inf).softmax(dim=1)
        downhill = normalize(weight.T - _flushed(rivals) @ weight.T)
        patches = radius * normalize(patches + _TURN * decay * radius * downhill)
    return patches.cpu().numpy()


def _flushed(probabilities: torch.Tensor) -> torch.Tensor:
    """CPUs multiply subnormal numbers many times more slowly."""
    return probabilities.masked_fill(probabilities < 1e-20, 0)


def class_mean_patches(states: np.ndarray, values: np.ndarray, n_values: int) -> np.ndarray:
    """The mean state of each value. A value with no sample gets the mean of all."""
    patches = np.tile(states.mean(axis=0), (n_values, 1))
    for value in np.unique(values):
        patches[value] = states[values == value].mean(axis=0)
    return patches


def row_patches(rows: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The mean state, moved by a typical state's distance in the direction that marks each row."""
    centre = states.mean(axis=0)
    distance = np.median(np.linalg.norm(states - centre, axis=1))
    return centre + distance * _directions(rows - rows.mean(axis=0))


def random_patches(patches: np.ndarray, values: ArrayLike, seed: int = 0) -> np.ndarray:
    """`patches[values]`, each with what sets it apart turned in a random direction of its own."""
    centre = patches.mean(axis=0)
    own = patches[np.asarray(values)] - centre
    noise = np.random.default_rng(seed).standard_normal(own.shape, dtype=np.float32)
    return centre + np.linalg.norm(own, axis=-1, keepdims=True) * _directions(noise)


def other_values(results: ArrayLike, seed: int = 0) -> np.ndarray:
    """For each problem, the result of a random problem that has a different one."""
    numbers = np.asarray(results)
    if len(np.unique(numbers)) < 2:
        raise InputError("All problems have the same result. Give problems with two or more.")
    rng = np.random.default_rng(seed)
    return np.array([rng.choice(numbers[numbers != own]) for own in numbers])


def _directions(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(min=1e-12)
