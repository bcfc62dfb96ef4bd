"""From tidy frames to a page: intervals, figures, claims and the run record."""

from numutils.report._chapter import Chapter
from numutils.report._intervals import Estimate, difference, estimate, estimate_with, summarise
from numutils.report._plots import plot_bars, plot_chance, plot_lines, plot_matrix, plot_spectrum

__all__ = [
    "Chapter",
    "Estimate",
    "difference",
    "estimate",
    "estimate_with",
    "plot_bars",
    "plot_chance",
    "plot_lines",
    "plot_matrix",
    "plot_spectrum",
    "summarise",
]
