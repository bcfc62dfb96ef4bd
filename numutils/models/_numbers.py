"""How a tokenizer writes numbers, found by asking it."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from numutils.errors import NotApplicable

_LIMIT = 1000
_LEAD = "x"


@dataclass(frozen=True)
class NumberTokens:
    """`ids[v]` is the one token of v in running text, and `bare_ids[v]` with nothing before it.

    Each list stops at the first value that takes several tokens, or at 999. `family` is "fused"
    (a token holds the space and the number), "separate" (the space is its own token) or "digits".
    """

    label: str
    family: str
    ids: list[int] = field(repr=False)
    bare_ids: list[int] = field(repr=False)

    def usable(self, minimum: int, bare: bool = False) -> int:
        """How many values, from 0 up, an experiment can use.

        It is a multiple of 10, since any other range smears the spectral peaks at 2, 5 and 10.
        """
        count = len(self.bare_ids if bare else self.ids)
        if count // 10 * 10 < minimum:
            how = "digit by digit" if self.family == "digits" else f"whole only up to {count - 1}"
            raise NotApplicable(
                f"{self.label} writes numbers {how}, and this experiment needs a token for each "
                f"of at least {minimum} values. Choose a model with more whole-number tokens, "
                "such as EleutherAI/pythia-160m"
                + ("." if self.family == "digits" else ", or ask for fewer values.")
            )
        return count // 10 * 10


def find_number_tokens(tokenizer: Any, label: str) -> NumberTokens:
    numerals = [str(value) for value in range(_LIMIT)]
    ids = _leading(single_tokens(tokenizer, numerals))
    bare_ids = _leading(single_tokens(tokenizer, numerals, bare=True))
    if len(ids) <= 10:
        family = "digits"
    else:
        family = "fused" if len(pieces(tokenizer, ["10"])[0]) == 1 else "separate"
    return NumberTokens(label, family, ids, bare_ids)


def pieces(tokenizer: Any, texts: Sequence[str], bare: bool = False) -> list[list[int]]:
    """The tokens of each text after a word and a space, or with nothing before it."""
    if bare:
        return list(tokenizer(list(texts), add_special_tokens=False).input_ids)
    lead = len(tokenizer(_LEAD, add_special_tokens=False).input_ids)
    rows = tokenizer([f"{_LEAD} {text}" for text in texts], add_special_tokens=False).input_ids
    return [row[lead:] for row in rows]


def single_tokens(tokenizer: Any, texts: Sequence[str], bare: bool = False) -> list[int | None]:
    """Each text's one token, not counting a space token before it; None if it has several."""

    def only_token(row: list[int]) -> int | None:
        if len(row) == 2 and not tokenizer.decode(row[:1]).strip():
            row = row[1:]
        return row[0] if len(row) == 1 and row[0] != unknown else None

    unknown = tokenizer.unk_token_id
    return [only_token(row) for row in pieces(tokenizer, texts, bare)]


def _leading(tokens: list[int | None]) -> list[int]:
    run = itertools.takewhile(lambda token: token is not None, tokens)
    return [token for token in run if token is not None]
