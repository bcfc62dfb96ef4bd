import functools

import numpy as np
import pandas as pd
import pytest

from numutils.errors import InputError
from numutils.models import text_pieces
from numutils.probes import draw_long_numbers, load_contexts, split_sentences, split_values

SIZES = {"train": 60, "validation": 10, "test": 30}


@pytest.fixture(scope="module")
def sentences():
    return split_sentences(load_contexts())


@pytest.mark.parametrize("architecture", ["gpt2", "llama", "qwen2"])
def test_each_sentence_ends_in_the_tokens_of_its_pieces(architecture, tiny_model, sentences):
    model = tiny_model(architecture)
    n_values = min(300, len(model.numbers.bare_ids))
    values = split_values(300, 50, 100) if n_values > 10 else dict.fromkeys(SIZES, np.arange(10))
    samples = draw_long_numbers(sentences, values, SIZES, functools.partial(text_pieces, model))

    counts = samples.groupby(["part", samples["pieces"].map(len)]).size().to_dict()
    assert counts == {(part, n): size for part, size in SIZES.items() for n in range(2, 7)}
    for sample, ids in zip(samples.itertuples(), model.encode(samples["text"]), strict=True):
        first, *later = sample.pieces
        expected = [model.numbers.ids[first], *(model.numbers.bare_ids[v] for v in later)]
        assert ids[-len(expected) :] == expected
        assert first != 0
        assert set(sample.pieces) <= set(values[sample.part])
        assert sample.text == f"{sample.prefix} {''.join(map(str, sample.pieces))}"


def test_more_training_numbers_leave_the_test_numbers_alone(tiny_model, sentences):
    cut = functools.partial(text_pieces, tiny_model("llama"))

    def test_part(n_train, seed=0):
        sizes = SIZES | {"train": n_train}
        samples = draw_long_numbers(sentences, split_values(300), sizes, cut, 3, seed)
        return samples.query("part == 'test'").reset_index(drop=True)

    pd.testing.assert_frame_equal(test_part(20), test_part(50))
    assert list(test_part(20)["pieces"]) != list(test_part(20, seed=1)["pieces"])


def test_values_that_always_merge_are_reported(tiny_model, sentences):
    cut = functools.partial(text_pieces, tiny_model("llama"))
    with pytest.raises(InputError, match="will not keep 2 pieces apart"):
        draw_long_numbers(sentences, {"test": np.arange(1, 50)}, {"test": 3}, cut, 2)
    with pytest.raises(InputError, match="at least 2 pieces"):
        draw_long_numbers(sentences, split_values(300), SIZES, cut, 1)
