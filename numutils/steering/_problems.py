"""Arithmetic problems, split so that a test result is never a training result."""

from collections.abc import Mapping
from importlib import resources

import numpy as np
import pandas as pd
import yaml
from numpy.typing import ArrayLike

from numutils.errors import InputError

_OPERATIONS = {
    "addition": np.add,
    "subtraction": np.subtract,
    "multiplication": np.multiply,
    "division": np.true_divide,
}
_PARTS = ("train", "validation", "test")
# With 0 or 1 as an operand, the answer can be copied from the prompt.
_OPERANDS = np.arange(2, 1000)
# No product below 1000 has more. Uncapped, a few small quotients would fill a whole sample.
_PAIRS_PER_RESULT = 30


def draw_problems(
    operation: str, results: Mapping[str, ArrayLike], sizes: Mapping[str, int], seed: int = 0
) -> pd.DataFrame:
    """Up to `sizes[part]` distinct problems whose results are among `results[part]`.

    The parts are train, validation and test; the columns are part, a, b, result and prompt.
    Training problems have several wordings, and the others share one more.
    """
    if operation not in _OPERATIONS:
        raise InputError(f"There is no {operation!r}. Choose from {', '.join(_OPERATIONS)}.")
    if not sizes or set(sizes) - set(_PARTS) or min(sizes.values()) < 1:
        raise InputError(f"Give a size of at least 1 for one or more of {', '.join(_PARTS)}.")
    source = resources.files("numutils") / "data" / "arithmetic_prompts.yml"
    held_out, *training = yaml.safe_load(source.read_text("utf-8"))[operation]
    table = _OPERATIONS[operation].outer(_OPERANDS, _OPERANDS)

    frames = []
    for part, size in sizes.items():
        a, b = _OPERANDS[np.array(np.nonzero(np.isin(table, results[part])))]
        if len(a) == 0:
            raise InputError(
                f"No {operation} of two numbers below 1000 has one of the {part} results. "
                "Give that part more results."
            )
        result = _OPERATIONS[operation](a, b).astype(np.int64)
        pairs = pd.DataFrame({"part": part, "a": a, "b": b, "result": result})
        # A stream for each part, so that a larger training set leaves the test set as it was.
        rng = np.random.default_rng([seed, _PARTS.index(part)])
        pairs = pairs.sample(frac=1, random_state=rng).groupby("result").head(_PAIRS_PER_RESULT)
        pairs = pairs.sample(frac=1, random_state=rng)
        frames.append(_worded(pairs, training if part == "train" else [held_out], size))
    return pd.concat(frames, ignore_index=True)


def _worded(pairs: pd.DataFrame, templates: list[str], size: int) -> pd.DataFrame:
    """A pair comes round again, in its next wording, only once every pair has been used."""
    turns = pd.concat([pairs.assign(turn=turn) for turn in range(len(templates))]).head(size)
    # Prompts with one first operand get one wording, so the model reads their start only once.
    prompts = [
        templates[(a + turn) % len(templates)].format(a=a, b=b)
        for a, b, turn in zip(turns["a"], turns["b"], turns["turn"], strict=True)
    ]
    return turns.drop(columns="turn").assign(prompt=prompts)
