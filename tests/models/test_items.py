import numpy as np
import pytest
import tiny

from numutils.errors import InputError
from numutils.models import item_embeddings, text_pieces, word_band, word_ids


@pytest.mark.parametrize(
    ("architecture", "expected"), [("llama", ["123", "456", "7"]), ("qwen2", list("1234567"))]
)
def test_pieces_leave_out_a_space_token(architecture, expected, tiny_model):
    assert text_pieces(tiny_model(architecture), ["1234567"]) == [expected]


def test_pieces_leave_out_a_fused_space(tiny_model):
    assert text_pieces(tiny_model("gpt2"), ["12", "ab cd"]) == [["12"], ["ab", "cd"]]


@pytest.mark.parametrize("architecture", ["gpt2", "llama"])
def test_an_item_of_several_tokens_gets_their_mean(architecture, tiny_model):
    model = tiny_model(architecture)
    table = model.network.get_input_embeddings().weight.numpy()
    ab, cd, seven = table[word_ids(model, ["ab", "cd", "7"])]
    rows = item_embeddings(model, ["ab", "cd 7 ab", "7"])
    np.testing.assert_allclose(rows, [ab, (cd + seven + ab) / 3, seven], atol=1e-6)


@pytest.mark.parametrize(
    ("items", "message"),
    [
        (["ab", "cd", "ab"], "same tokens"),
        (["ab cd", "cd ab"], "same tokens"),
        (["ab", " "], "cannot spell"),
        ([], "at least one"),
        ("ab", "Give a list"),
    ],
)
def test_items_that_cannot_be_told_apart_are_refused(items, message, tiny_model):
    with pytest.raises(InputError, match=message):
        item_embeddings(tiny_model("gpt2"), items)


def test_a_band_follows_the_order_in_which_words_were_learnt(tiny_model):
    assert word_band(tiny_model("llama"), 30, start=10) == tiny.WORDS[10:40]
    with pytest.raises(InputError, match="400 whole-word tokens"):
        word_band(tiny_model("llama"), 30, start=380)
