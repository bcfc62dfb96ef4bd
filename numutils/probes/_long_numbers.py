"""Numbers of several tokens, built so that we know, and choose, every piece."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from numutils.errors import InputError, NotApplicable
from numutils.probes._splits import draw_samples

Cutter = Callable[[Sequence[str]], list[list[str]]]

_PATIENCE = 25  # Failed extensions before a number's last piece is taken for a dead end.
_ROUNDS_PER_PIECE = 300


def draw_long_numbers(
    sentences: Mapping[str, pd.DataFrame],
    values: Mapping[str, np.ndarray],
    sizes: Mapping[str, int],
    cut: Cutter,
    max_pieces: int = 6,
    seed: int = 0,
) -> pd.DataFrame:
    """Texts that end in a number of 2 to `max_pieces` tokens: part, prefix, pieces, text.

    Each part has `sizes[part]` numbers of full length, made only of its own `values`, and every
    shorter beginning of each, which a causal model reads at no extra cost. `cut` gives the tokens
    of numerals as strings; a piece is added only if `cut` then returns exactly the chosen pieces.
    """
    if max_pieces < 2:
        raise InputError(f"A long number has at least 2 pieces, not {max_pieces}. Ask for more.")
    rows = []
    for part, places in draw_samples(sentences, values, sizes, seed=seed).groupby(
        "part", sort=False
    ):
        rng = np.random.default_rng([seed, *str(part).encode()])
        numbers = _grow(len(places), values[str(part)], max_pieces, cut, rng)
        for prefix, number in zip(places["prefix"], numbers, strict=True):
            for length in range(2, max_pieces + 1):
                start = number[:length]
                rows.append((part, prefix, tuple(map(int, start)), f"{prefix} {''.join(start)}"))
    return pd.DataFrame(rows, columns=["part", "prefix", "pieces", "text"])


def _grow(
    count: int, values: np.ndarray, length: int, cut: Cutter, rng: np.random.Generator
) -> list[list[str]]:
    numbers: list[list[str]] = [[] for _ in range(count)]
    failures = [0] * count
    for _ in range(_ROUNDS_PER_PIECE * length):
        short = [index for index, number in enumerate(numbers) if len(number) < length]
        if not short:
            return numbers
        drawn = rng.choice(values, len(short))
        trials = [[*numbers[index], str(value)] for index, value in zip(short, drawn, strict=True)]
        cuts = cut(["".join(trial) for trial in trials])
        for index, trial, pieces in zip(short, trials, cuts, strict=True):
            if pieces == trial and trial[0] != "0":
                numbers[index], failures[index] = trial, 0
            elif failures[index] < _PATIENCE:
                failures[index] += 1
            else:
                numbers[index], failures[index] = numbers[index][:-1], 0
    raise NotApplicable(
        f"The tokenizer will not keep {length} pieces apart when they come from these "
        f"{len(values)} values. Use more values in each part, or fewer pieces."
    )
