"""The shape of a set of vectors: similarity structure and Fourier spectra."""

from numutils.geometry._alignment import compact, fit_rotation, nearest
from numutils.geometry._digits import read_digits
from numutils.geometry._periods import periodic_peaks
from numutils.geometry._permutation import match_p_value, rsa_p_value
from numutils.geometry._rsa import rsa, rsa_pairs, size_only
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
    "compact",
    "crossover",
    "fit_rotation",
    "match_p_value",
    "nearest",
    "overlap_curves",
    "principal_components",
    "read_digits",
    "rsa",
    "rsa_p_value",
    "rsa_pairs",
    "spectrum",
]
