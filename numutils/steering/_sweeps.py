"""Interventions tried on many problems, as tidy frames with a row for each trial."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from numutils.errors import InputError

if TYPE_CHECKING:
    from numutils.models import Replay

_TRIALS_AT_ONCE = 4096


def steer(
    replay: Replay,
    problems: pd.DataFrame,
    layer: int,
    patches: Mapping[str, np.ndarray],
    settings: Iterable[tuple[str, float]],
) -> pd.DataFrame:
    """`problems` under each (patch, alpha) in `settings`, with columns layer, patch, alpha, after.

    A problem's index is its place in `replay` and in each array of `patches` (problem, token,
    feature). `after` says whether the steered model writes the right answer.
    """
    grid = pd.DataFrame(list(settings), columns=["patch", "alpha"])
    if unknown := sorted(set(grid["patch"]) - set(patches)):
        raise InputError(f"There is no {unknown[0]!r} patch. Choose from {', '.join(patches)}.")
    trials = problems.reset_index(names="problem").assign(layer=layer).merge(grid, how="cross")
    after, pushed = replay.correct[trials["problem"]], trials[trials["alpha"] != 0]
    for start in range(0, len(pushed), _TRIALS_AT_ONCE):
        some = pushed.iloc[start : start + _TRIALS_AT_ONCE]
        named = zip(some["patch"], some["problem"], strict=True)
        vectors = np.stack([patches[name][problem] for name, problem in named])
        after[some.index] = replay.patched(layer, some["problem"], vectors, some["alpha"])
    return trials.assign(after=after)


def drop_layers(replay: Replay, problems: pd.DataFrame, layers: Sequence[int]) -> pd.DataFrame:
    """`problems` without the block that makes each of `layers`, with columns layer and after."""
    trials = pd.DataFrame({"layer": layers}).merge(problems.reset_index(names="problem"), "cross")
    verdicts = [replay.dropped(layer, problems.index) for layer in layers]
    return trials.assign(after=np.array(verdicts, bool).ravel())


def best_settings(trials: pd.DataFrame, per: Sequence[str]) -> pd.DataFrame:
    """In each group of `per`, the patch, layer and alpha that leave most answers right.

    A tie goes to the weaker patch, and then to the lower layer.
    """
    keys = list(dict.fromkeys([*per, "patch", "layer", "alpha"]))
    rates = trials.groupby(keys, as_index=False)["after"].mean()
    ranked = rates.sort_values(["after", "alpha", "layer"], ascending=[False, True, True])
    return ranked.drop_duplicates(list(per)).sort_index().reset_index(drop=True)


def obstacle(
    correct: ArrayLike, min_accuracy: float = 0.1, min_errors: int = 20, part: str = "test"
) -> str:
    """Why these answers cannot show whether an intervention repairs errors, or "" if they can."""
    answers = np.asarray(correct, dtype=bool)
    right, wrong = int(answers.sum()), int((~answers).sum())
    if right < min_accuracy * len(answers):
        return (
            f"the model cannot do this arithmetic ({right} of {len(answers)} {part} answers right)"
        )
    if wrong < max(min_errors, 1):
        amount = "too few errors" if wrong else "no errors"
        return f"the model makes {amount} to fix ({wrong} in {len(answers)} {part} problems)"
    return ""
