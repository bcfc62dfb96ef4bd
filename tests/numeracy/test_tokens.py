"""Token counts, against tokenizers whose vocabularies are known by construction."""

import pandas as pd
import pytest
import tiny
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from numutils.numeracy import expressions, token_cuts, tokens_per_digit, vocabulary_counts
from numutils.numerals import FORMATS, SCRIPTS, render


@pytest.fixture(scope="module")
def tokenizers():
    words = ["[UNK]", "१", "##२", "१२", "##१२", "१2", "十二", "万一", "x१", "7"]
    backend = Tokenizer(models.WordPiece({w: i for i, w in enumerate(words)}, unk_token="[UNK]"))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.Whitespace(), decoders.WordPiece()
    pieces = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="[UNK]")
    families = ("digits", "separate", "fused")
    return {family: tiny.make_tokenizer(family) for family in families} | {"pieces": pieces}


def test_a_tokenizer_with_no_merges_pays_one_token_a_byte(tokenizers):
    items = expressions(n=8).set_index("index", drop=False)
    costs = tokens_per_digit({"digits": tokenizers["digits"]}, items, SCRIPTS + FORMATS)
    assert len(costs) == 8 * 27
    for row in costs.itertuples():
        item = items.loc[row.index]
        text = render(item["left"], row.system) + render(item["right"], row.system)
        assert row.tokens_per_digit == len(text.encode()) / item["total_digits"]


def test_start_tokens_are_not_counted_and_unknown_tokens_have_no_cost(tokenizers):
    item = pd.DataFrame([{"index": 0, "left": "123456", "right": "12", "total_digits": 8}])
    costs = tokens_per_digit(tokenizers, item, ["Hindu-Arabic"]).set_index("model")
    assert costs.loc["separate", "tokens_per_digit"] == 3 / 8
    assert costs["tokens_per_digit"].isna().to_dict() == {n: n == "pieces" for n in tokenizers}


def spans(tokenizer, text):
    cuts = token_cuts({"model": tokenizer}, {"label": text})
    return [(round(row.start, 2), round(row.end, 2), row.unknown) for row in cuts.itertuples()]


def test_bytes_share_their_character(tokenizers):
    edges = [0, 2, 2.33, 2.67, 3, 6, 7]
    expected = [(start, end, False) for start, end in zip(edges, edges[1:], strict=False)]
    assert spans(tokenizers["separate"], "12\u20093456") == expected
    assert spans(tokenizers["pieces"], "१२ ๑๒") == [(0, 2, False), (3, 5, True)]


def test_a_trimmed_space_token_keeps_its_box():
    trimming = tiny.make_tokenizer("separate")
    trimming.backend_tokenizer.post_processor = processors.ByteLevel(trim_offsets=True)
    assert spans(trimming, "1 2") == [(0, 1, False), (1, 2, False), (2, 3, False)]


def test_vocabularies_count_each_number_once_and_nothing_else(tokenizers):
    counts = vocabulary_counts(tokenizers)
    assert counts.loc["Hindu-Arabic"].to_dict() == tiny.WHOLE_NUMBERS | {"pieces": 1}
    assert counts["pieces"][counts["pieces"] > 0].to_dict() == {
        "Hindu-Arabic": 1,
        "Devanagari": 3,
        "Chinese": 1,
    }
