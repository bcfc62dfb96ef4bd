"""The shape of a set of vectors: similarity structure and Fourier spectra."""

from numutils.geometry._rsa import rsa, rsa_pairs
from numutils.geometry._spectra import (
    best_cutoff,
    chance_overlap,
    crossover,
    overlap_curves,
    principal_components,
    spectrum,
)

__all__ = [
    "best_cutoff",
    "chance_overlap",
    "crossover",
    "overlap_curves",
    "principal_components",
    "rsa",
    "rsa_pairs",
    "spectrum",
]
