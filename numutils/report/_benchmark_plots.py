"""The figures that the chapters on scripts and formats share. Each returns a whole figure."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from numutils.report._plots import plot_bars

_WIDTH = 7.5
_CHARACTERS_ACROSS = 44
_TOKEN_COLOURS = ("#a9d1ec", "#fbd9a0")
# Hatching tells the errors apart without colour.
_OUTCOME_STYLES = {
    "correct": ("#0173b2", None),
    "format_error": ("#de8f05", "///"),
    "instruction_error": ("#cc78bc", "xxx"),
    "arithmetic_error": ("#c9c9c9", None),
    "no_output": ("#555555", "..."),
}


def token_figure(cuts: pd.DataFrame) -> Figure:
    """A box for each token of `numeracy.token_cuts`. Tokenizers that cut alike share a panel.

    Characters are drawn one by one in reading order, so right-to-left digits line up with the rest.
    """
    alike: dict[bytes, list[str]] = {}
    for name, rows in cuts.groupby("model", sort=False):
        key = rows[["start", "end", "unknown"]].to_numpy(float).tobytes()
        alike.setdefault(key, []).append(str(name))
    labels = list(cuts["label"].unique())
    length = max(map(len, cuts["text"]), default=0) + 2
    titles = ["\n".join(names) for names in alike.values()]
    figure, axes = _panels(titles, 0.25 * len(labels) + 0.35, max(1, _CHARACTERS_ACROSS // length))
    for ax, names in zip(axes, alike.values(), strict=True):
        for label, tokens in cuts[cuts["model"] == names[0]].groupby("label"):
            _draw_tokens(ax, tokens, labels.index(label))
        ax.set_yticks(range(len(labels)), labels)
        ax.set(xlim=(0, length), ylim=(len(labels) - 0.5, -0.5), xticks=[], frame_on=False)
        ax.grid(False)
    return figure


def _draw_tokens(ax: Axes, tokens: pd.DataFrame, row: int) -> None:
    colours = [
        "0.8" if unknown else _TOKEN_COLOURS[place % 2]
        for place, unknown in enumerate(tokens["unknown"])
    ]
    spans = list(zip(tokens["start"], tokens["end"] - tokens["start"], strict=True))
    ax.broken_barh(spans, (row - 0.42, 0.84), facecolors=colours, linewidth=0)
    text = tokens["text"].iloc[0]
    for place, character in enumerate(text):
        ax.text(place + 0.5, row + 0.2, character, ha="center", size=9.5, in_layout=False)
    count = "?" if tokens["unknown"].any() else str(len(tokens))
    ax.text(len(text) + 0.35, row + 0.2, count, size=7.5, color="0.35", in_layout=False)


def accuracy_figure(table: pd.DataFrame, label: str, x: str, hue: str | None = None) -> Figure:
    """Bars from `summarise`, a panel for each model. A column `best` is drawn as diamonds."""
    models = list(table["model"].unique())
    bars = table[label].nunique() * (0.55 * table[hue].nunique() if hue else 1)
    figure, axes = _panels(models, 0.3 * bars + 0.7, 2)
    for ax, name in zip(axes, models, strict=True):
        # Every panel gets every row, since they share one axis of labels.
        keys = [label, hue] if hue else [label]
        rows = table[keys].drop_duplicates().merge(table[table["model"] == name], "left", keys)
        plot_bars(ax, rows, label, x, hue)
        if "best" in rows:
            ax.plot(rows["best"], range(len(rows)), "D", color="#de8f05", clip_on=False, zorder=3)
        ax.set_xlabel("accuracy")
        if legend := ax.get_legend():
            legend.remove()
    if hue:
        _legend_below(figure, axes[0])
    return figure


def outcome_figure(shares: pd.DataFrame, label: str, by: Sequence[str]) -> Figure:
    """Stacked bars of a frame with a column for each outcome, a panel for each value of `by`."""
    groups = list(shares.groupby(list(by), sort=False))
    labels = list(shares[label].unique())
    titles = ["\n".join(map(str, key)) for key, _ in groups]
    across = min(4, shares[by[-1]].nunique()) if len(by) > 1 else 2
    figure, axes = _panels(titles, 0.25 * len(labels) + 0.9, across)
    for ax, (_, rows) in zip(axes, groups, strict=True):
        rows = rows.set_index(label).reindex(index=labels, columns=list(_OUTCOME_STYLES)).fillna(0)
        left = np.zeros(len(labels))
        for outcome, (colour, hatch) in _OUTCOME_STYLES.items():
            name = outcome.replace("_", " ")
            ax.barh(labels, rows[outcome], left=left, color=colour, hatch=hatch, label=name, lw=0)
            left += rows[outcome].to_numpy()
        ax.set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(len(labels) - 0.5, -0.5))
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.grid(False)
    _legend_below(figure, axes[0])
    return figure


def effects_figure(effects: pd.DataFrame) -> Figure:
    """A forest plot of `numeracy.beside_paper`, without the intercept, which the items decide."""
    shown = effects[effects["term"] != "(Intercept)"]
    terms = shown.drop_duplicates("term")
    fits = list(shown.groupby("fit", sort=False))
    figure, ax = plt.subplots(figsize=(_WIDTH, 1.1 + 0.23 * len(terms)))
    ax.axvline(0, color="0.3", linewidth=1)
    for place, (name, fit) in enumerate(fits):
        rows = pd.Index(terms["term"]).get_indexer(fit["term"]) + 0.4 * (
            place - (len(fits) - 1) / 2
        )
        colour = f"C{2 * place}"
        ax.hlines(rows, fit["low"], fit["high"], color=colour)
        ax.plot(fit["estimate"], rows, "os^"[place % 3], color=colour, ms=4.5, label=str(name))
    rows = np.arange(len(terms))
    ax.plot(terms["paper"], rows, "D", color="C1", fillstyle="none", mew=1.5, label="the paper's")
    ax.set_yticks(rows, terms["label"])
    ax.set_xlabel("change in the log-odds of a right answer, with 95% interval")
    ax.set_ylim(len(terms) - 0.5, -0.5)
    _legend_below(figure, ax)
    return figure


def _panels(titles: Sequence[str], height: float, across: int) -> tuple[Figure, list[Axes]]:
    columns = max(1, min(across, len(titles)))
    rows = max(1, math.ceil(len(titles) / columns))
    figure, grid = plt.subplots(
        rows, columns, figsize=(_WIDTH, rows * height + 0.3), sharey=True, squeeze=False
    )
    axes = list(grid.flat)
    for ax in axes[len(titles) :]:
        ax.set_visible(False)
    for ax, title in zip(axes, titles, strict=False):
        ax.set_title(title, size="medium" if columns < 3 else 8)
    return figure, axes[: len(titles)]


def _legend_below(figure: Figure, ax: Axes) -> None:
    handles, names = ax.get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=5, frameon=False)
