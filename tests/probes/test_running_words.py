from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from numutils.errors import InputError
from numutils.probes import draw_running_words

WORDS = [a + b for a in "abcdef" for b in "abcdefghij"]
TOKENIZER = SimpleNamespace(convert_ids_to_tokens=lambda token: "Ġ" + WORDS[token])
SIZES = {"train": 200, "validation": 10, "seen": 10_000}


def draw(path, lines):
    def encode(texts):
        return [[WORDS.index(word) for word in text.split()] for text in texts]

    path.write_text("\n".join(lines))
    return draw_running_words([path], encode, TOKENIZER, range(2000, 2020), SIZES)


def test_classes_are_the_words_that_stand_there_and_parts_share_no_text(tmp_path):
    rng, chances = np.random.default_rng(0), 1 / np.arange(1, 61)
    lines = [" ".join(rng.choice(WORDS, 14, p=chances / chances.sum())) for _ in range(300)]
    band, rows = draw(tmp_path / "text.txt", lines)
    ranked = [word for word, _ in Counter(" ".join(lines).split()).most_common()]
    assert [WORDS[token] for token in band] == ranked[6:26]
    for row in rows.itertuples():
        last = ([None] * 6 + row.tokens[1:])[-6:]
        assert row.pieces == tuple(band.index(x) if x in band else -1 for x in last)
    whole = rows[rows["tokens"].map(len) == 14]
    assert whole.groupby(whole["tokens"].map(tuple))["part"].nunique().max() == 1
    assert 200 <= (rows.query("part == 'train'")["pieces"].str[-1] >= 0).sum() < 214


def test_a_text_with_too_few_words_is_refused(tmp_path):
    with pytest.raises(InputError, match="has 2 different words"):
        draw(tmp_path / "text.txt", ["aa ab aa"])
