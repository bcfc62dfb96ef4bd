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
# Results of one token that a model of a few billion parameters often gets wrong.
_HARDER = ("three terms", "long division")
_PARTS = ("train", "validation", "test")
# With 0 or 1 as an operand, the answer can be copied from the prompt.
_OPERANDS = np.arange(2, 1000)
# No product below 1000 has more. Uncapped, a few small quotients would fill a whole sample.
_PAIRS_PER_RESULT = 30


def draw_problems(
    operation: str, results: Mapping[str, ArrayLike], sizes: Mapping[str, int], seed: int = 0
) -> pd.DataFrame:
    """Up to `sizes[part]` distinct problems whose results are among `results[part]`.

    The parts are train, validation and test; the columns are part, a, b, result and prompt, and
    c for a third operand. Training problems have several wordings, and the others share one more.
    """
    if operation not in (known := [*_OPERATIONS, *_HARDER]):
        raise InputError(f"There is no {operation!r}. Choose from {', '.join(known)}.")
    if not sizes or set(sizes) - set(_PARTS) or min(sizes.values()) < 1:
        raise InputError(f"Give a size of at least 1 for one or more of {', '.join(_PARTS)}.")
    source = resources.files("numutils") / "data" / "arithmetic_prompts.yml"
    held_out, *training = yaml.safe_load(source.read_text("utf-8"))[operation]
    candidates = _candidates(operation, seed)

    frames = []
    for part, size in sizes.items():
        pairs = candidates[np.isin(candidates["result"], results[part])].astype(np.int64)
        if pairs.empty:
            raise InputError(
                f"No problem of {operation} has one of the {part} results. "
                "Give that part more results."
            )
        pairs.insert(0, "part", part)
        # A stream for each part, so that a larger training set leaves the test set as it was.
        rng = np.random.default_rng([seed, _PARTS.index(part)])
        pairs = pairs.sample(frac=1, random_state=rng).groupby("result").head(_PAIRS_PER_RESULT)
        pairs = pairs.sample(frac=1, random_state=rng)
        frames.append(_worded(pairs, training if part == "train" else [held_out], size))
    return pd.concat(frames, ignore_index=True)


def _candidates(operation: str, seed: int) -> pd.DataFrame:
    """Operands and their result, in about a million rows."""
    a, b = (each.ravel() for each in np.meshgrid(_OPERANDS, _OPERANDS, indexing="ij"))
    if operation == "long division":
        return pd.DataFrame({"a": a * b, "b": b, "result": a}).query("1000 <= a < 100_000")
    if operation == "three terms":
        c = np.random.default_rng(seed).integers(100, 800, len(a))
        rows = pd.DataFrame({"a": a, "b": b, "c": c, "result": a + b + c})
        return rows.query("a >= 100 and b >= 100")
    return pd.DataFrame({"a": a, "b": b, "result": _OPERATIONS[operation](a, b)})


def _worded(pairs: pd.DataFrame, templates: list[str], size: int) -> pd.DataFrame:
    """A pair comes round again, in its next wording, only once every pair has been used."""
    turns = pd.concat([pairs.assign(turn=turn) for turn in range(len(templates))]).head(size)
    # Prompts with one first operand get one wording, so the model reads their start only once.
    prompts = [
        templates[(row["a"] + row["turn"]) % len(templates)].format_map(row)
        for row in turns.to_dict("records")
    ]
    return turns.drop(columns="turn").assign(prompt=prompts)
