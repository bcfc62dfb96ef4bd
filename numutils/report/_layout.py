"""Fitting a finished figure to a phone.

A page scales a figure to the width of the screen, so its type is only as large as the figure is
narrow. Legends therefore go below, and the figure shrinks until its labels would collide.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

# In inches. At the first, tick labels are 9 pixels high on a screen 390 wide.
_WIDTHS = (5.4, 6.4)
_LANDSCAPE = 1.25  # Width over height, which leaves a slide room for the legend.


class _Key(NamedTuple):
    """A legend's content. `ax` is None if it serves the whole figure."""

    handles: list[Artist]
    labels: list[str]
    title: str
    ax: Axes | None


def fit_to_phone(figure: Figure) -> None:
    """Lay the figure out for good, at the narrowest width that costs it no label."""
    keys = _take_legends(figure)
    asked, height = figure.get_size_inches()

    def faults(width: float) -> float:
        figure.set_size_inches(width, height)
        for legend in _legends(figure):
            legend.remove()
        with warnings.catch_warnings(record=True, action="always") as caught:
            _place(figure, keys)
            figure.draw_without_rendering()
        collapsed = any("constrained_layout" in str(each.message) for each in caught)
        return math.inf if collapsed else _collisions(figure)

    tried: dict[float, float] = {}
    for width in [*(each for each in _WIDTHS if _LANDSCAPE * height < each < asked), asked]:
        tried[width] = faults(width)
        if not tried[width]:
            break
    # Some labels touch at any width, such as those of neighbouring points.
    best = min(tried, key=lambda each: tried[each])
    if best != width:
        faults(best)
    figure.set_layout_engine("none")


def _legends(figure: Figure) -> list[Legend]:
    return [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]


def _take_legends(figure: Figure) -> list[_Key]:
    """One key for the figure if a single legend says all that the others do, else one each."""
    keys = [
        _Key(
            [handle for handle in legend.legend_handles if handle is not None],
            [text.get_text() for text in legend.get_texts()],
            legend.get_title().get_text(),
            legend.axes,
        )
        for legend in _legends(figure)
        if legend.get_texts()
    ]
    longest = max(keys, key=lambda key: len(key.labels), default=None)
    if longest and all(_entries(key) <= _entries(longest) for key in keys):
        return [longest._replace(ax=None)]
    return keys


def _entries(key: _Key) -> set[tuple[str, str]]:
    looks = ("color", "facecolor", "marker", "linestyle", "hatch")
    return {
        (label, repr([getattr(handle, f"get_{look}", str)() for look in looks]))
        for handle, label in zip(key.handles, key.labels, strict=True)
    }


def _place(figure: Figure, keys: list[_Key]) -> None:
    below = 0.0  # Inches already taken under the figure.
    added: dict[float, float] = {}
    for key in keys:
        if key.ax is None:
            anchor = figure.transFigure + ScaledTranslation(0, -below, figure.dpi_scale_trans)
            legend = _wrapped(figure.legend, key, anchor, figure.bbox.width)
            below += legend.get_window_extent().height / figure.dpi
        else:
            labels = key.ax.xaxis.get_tightbbox()
            drop = (key.ax.bbox.y0 - labels.y0) / figure.dpi if labels else 0
            anchor = key.ax.transAxes + ScaledTranslation(0, -drop, figure.dpi_scale_trans)
            spec = key.ax.get_subplotspec()
            share = len(spec.colspan) / spec.get_gridspec().ncols if spec else 1
            legend = _wrapped(key.ax.legend, key, anchor, 0.8 * share * figure.bbox.width)
            row = spec.rowspan.stop if spec else 0
            added[row] = max(added.get(row, 0), legend.get_window_extent().height / figure.dpi)
    figure.set_figheight(figure.get_figheight() + sum(added.values()))


def _wrapped(make: Callable[..., Legend], key: _Key, anchor: object, room: float) -> Legend:
    """The legend in as few rows as fit into `room` pixels."""
    count = len(key.labels)
    for columns in sorted({math.ceil(count / rows) for rows in range(1, count + 1)}, reverse=True):
        legend = make(
            key.handles,
            key.labels,
            title=key.title or None,
            ncols=columns,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=anchor,
            borderaxespad=0.4,
            frameon=False,
        )
        if columns == 1 or legend.get_window_extent().width <= room:
            break
        legend.remove()
    return legend


def _collisions(figure: Figure) -> int:
    """How many pairs of labels overlap, plus the labels that run off the sides."""
    boxes = np.array([text.get_window_extent().extents for text in _labels(figure)])
    if not len(boxes):
        return 0
    left, bottom, right, top = boxes.T
    slack = 0.2 * np.minimum(top - bottom, right - left)  # A box is taller than its letters.
    across = left[:, None] < right + 1
    upright = (bottom + slack)[:, None] < top - slack
    pairs = np.triu(across & across.T & upright & upright.T, 1).sum()
    margin = 0.03 * figure.bbox.width
    return int(pairs + ((left < -margin) | (right > figure.bbox.width + margin)).sum())


def _labels(figure: Figure) -> Iterator[Text]:
    texts = list(figure.texts)
    for ax in filter(Axes.get_visible, figure.axes):
        texts += [ax.title, *ax.texts]
        for place, axis in enumerate((ax.xaxis, ax.yaxis) if ax.axison else ()):
            low, high = sorted(axis.get_view_interval())
            ticks = axis.get_ticklabels()
            texts += [axis.label, *(t for t in ticks if low <= t.get_position()[place] <= high)]
    return (text for text in texts if text.get_visible() and text.get_text().strip())
