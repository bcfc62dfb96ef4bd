"""From tidy frames to a page: intervals, figures, claims and the run record."""

from numutils.report._benchmark_plots import (
    accuracy_figure,
    effects_figure,
    effects_notes,
    outcome_figure,
    token_figure,
)
from numutils.report._chapter import Chapter
from numutils.report._contrasts import (
    coefficient,
    contrast,
    describe_change,
    lead_over_best,
    off_the_floor,
)
from numutils.report._intervals import Estimate, difference, estimate, estimate_with, summarise
from numutils.report._plots import plot_bars, plot_chance, plot_lines, plot_matrix, plot_spectrum

__all__ = [
    "Chapter",
    "Estimate",
    "accuracy_figure",
    "coefficient",
    "contrast",
    "describe_change",
    "difference",
    "effects_figure",
    "effects_notes",
    "estimate",
    "estimate_with",
    "lead_over_best",
    "off_the_floor",
    "outcome_figure",
    "plot_bars",
    "plot_chance",
    "plot_lines",
    "plot_matrix",
    "plot_spectrum",
    "summarise",
    "token_figure",
]
