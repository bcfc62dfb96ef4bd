"""Words where running text has them, as classes to set beside the pieces of long numbers."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from numutils.errors import InputError
from numutils.probes._contexts import BUILT_IN, context_sources

_WORD_START = re.compile("[Ġ▁][a-z]{2,}")
_MAX_TEXTS, _MAX_CHARACTERS, _MIN_WORDS = 50_000, 400, 10
_SHARES = {"train": (0, 7), "validation": (7, 8), "seen": (8, 10)}  # In tenths of the texts.


def draw_running_words(
    sources: Sequence[str] | None,
    encode: Callable[[list[str]], list[list[int]]],
    tokenizer: Any,
    ranks: range,
    sizes: Mapping[str, int],
    reach: int = 6,
    seed: int = 0,
) -> tuple[list[int], pd.DataFrame]:
    """The word-opening tokens of these frequency `ranks`, and the places just after them.

    A short text has few words that recur, so the ranks start at most a tenth of the way down its
    list. A row has the `part`, the `tokens` so far, and `pieces`: the classes of the last `reach`
    tokens, or -1. Parts share no text, and each has about `sizes[part]` of the words, or all.
    """
    found = (texts for x in sources or [str(BUILT_IN)] for *_, texts in context_sources(x))
    texts = itertools.islice(itertools.chain.from_iterable(found), _MAX_TEXTS)
    encoded = encode(list(dict.fromkeys(text[:_MAX_CHARACTERS] for text in texts)))
    counts = Counter(itertools.chain.from_iterable(encoded)).most_common()
    words = [x for x, _ in counts if _WORD_START.fullmatch(tokenizer.convert_ids_to_tokens(x))]
    if len(words) < _MIN_WORDS:
        raise InputError(
            f"The running text has {len(words)} different words in the letters a to z that the "
            "tokenizer knows. Give a longer one, in English."
        )
    band = words[min(ranks.start, len(words) // 10) :][: len(ranks)]
    class_of, rows = {token: place for place, token in enumerate(band)}, []
    order = np.random.default_rng(seed).permutation(len(encoded))
    for part, (start, stop) in _SHARES.items():
        wanted = sizes[part]
        for index in order[len(order) * start // 10 : len(order) * stop // 10]:
            tokens = encoded[index]
            # A model treats its first token specially, so that is never a class.
            classes = [-1] * reach + [class_of.get(token, -1) for token in tokens[1:]]
            for end in range(2, len(tokens) + 1):
                if max(pieces := classes[end - 1 : end - 1 + reach]) >= 0:
                    rows.append((part, tokens[:end], tuple(pieces)))
            if (wanted := wanted - sum(each >= 0 for each in classes)) <= 0:
                break
    return band, pd.DataFrame(rows, columns=["part", "tokens", "pieces"])
