import operator
import re

import by_hand
import numpy as np
import pandas as pd
import pytest
import tiny

from numutils.errors import InputError
from numutils.models import Replay
from numutils.probes import split_values
from numutils.steering import answer_form, draw_problems

RULES = {
    "addition": operator.add,
    "subtraction": operator.sub,
    "multiplication": operator.mul,
    "division": operator.truediv,
}
SPLIT = split_values(1000, 125, 250)
SIZES = {"train": 300, "validation": 50, "test": 80}


def wordings(problems):
    return set(problems["prompt"].str.replace(r"\d+", "#", regex=True))


@pytest.mark.parametrize("operation", RULES)
def test_problems_are_true_distinct_and_split_by_result_and_wording(operation):
    problems = draw_problems(operation, SPLIT, SIZES)
    assert problems["part"].value_counts().to_dict() == SIZES
    assert problems["prompt"].is_unique
    for row in problems.itertuples():
        assert RULES[operation](row.a, row.b) == row.result
        assert row.result in SPLIT[row.part]
        assert [int(word) for word in row.prompt.split() if word.isdigit()] == [row.a, row.b]
        assert row.prompt[0].isalpha()
    train, rest = problems.query("part == 'train'"), problems.query("part != 'train'")
    assert (len(wordings(train)), len(wordings(rest))) == (3, 1)
    assert not wordings(train) & wordings(rest)


@pytest.mark.parametrize(
    ("operation", "lengths"),
    [("three terms", r"\d{3} \d{3} \d{3}"), ("long division", r"\d{4,5} \d+")],
)
def test_harder_problems_say_what_their_results_are(operation, lengths):
    problems = draw_problems(operation, SPLIT, SIZES)
    assert problems["part"].value_counts().to_dict() == SIZES
    assert problems["prompt"].is_unique
    for row in problems.itertuples():
        written = re.findall(r"\d+", row.prompt)
        assert re.fullmatch(lengths, " ".join(written))
        terms = list(map(int, written))
        assert row.result == (sum(terms) if len(terms) == 3 else terms[0] / terms[1])
        assert row.result in SPLIT[row.part]


def test_the_test_problems_depend_on_the_seed_and_not_on_the_training_size():
    def prompts(train, seed):
        problems = draw_problems("multiplication", SPLIT, SIZES | {"train": train}, seed)
        return problems.query("part == 'test'")["prompt"].tolist()

    assert prompts(10, 0) == prompts(500, 0) != prompts(10, 1)


def test_scarce_problems_are_reworded_for_training_and_never_repeated():
    problems = draw_problems(
        "multiplication", {"train": [6], "test": [8]}, {"train": 99, "test": 9}
    )
    assert problems["part"].value_counts().to_dict() == {"train": 6, "test": 2}
    assert problems["prompt"].is_unique


def test_no_quotient_swamps_the_sample():
    problems = draw_problems("division", {"test": range(1000)}, {"test": 5000})
    assert problems["result"].value_counts().max() == 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("times", SPLIT, SIZES), "Choose from addition"),
        (("addition", SPLIT, {"train": 0}), "at least 1"),
        (("addition", SPLIT, {"dev": 5}), "train, validation, test"),
        (("multiplication", {"test": [7]}, {"test": 5}), "more results"),
    ],
)
def test_bad_requests_are_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        draw_problems(*arguments)


@pytest.mark.parametrize(
    ("architecture", "results", "values"),
    [
        ("gpt2", range(300), [208]),
        ("llama", range(1000), [208]),
        ("qwen2", range(100, 1000), [2, 0, 8]),
    ],
)
def test_the_form_of_an_answer_comes_from_the_tokenizer(tiny_model, architecture, results, values):
    form = answer_form(tiny_model(architecture))
    assert form.results == results
    assert form.values([208]).tolist() == [values]
    assert form.join(form.values(results)).tolist() == list(results)
    [sequence] = form.encode(pd.DataFrame({"prompt": ["ab 2 * 104 is"], "result": [208]}))
    assert form.model.tokenizer.decode(sequence).endswith("ab 2 * 104 is 208")
    assert form.values_of_tokens([sequence[-form.length - 1 :]]).tolist() == [[-1, *values]]
    with pytest.raises(InputError, match="must be from"):
        form.values([1000])


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_states_predict_the_tokens_of_the_result_without_having_seen_them(tiny_model, architecture):
    model = tiny_model(architecture)
    form = answer_form(model)
    problems = pd.DataFrame({"prompt": ["ab 3 is", "ab 3 is", "cd"], "result": [120, 255, 199]})
    sequences = form.encode(problems)
    states = form.states(problems, [2, 3])
    np.testing.assert_allclose(states[2][0, 0], states[2][1, 0])
    np.testing.assert_allclose(
        states[2], Replay(model, sequences, form.length).states[2], atol=1e-3
    )
    expected = by_hand.logits(model.network, sequences[2][:-1])[-form.length :]
    head = model.network.get_output_embeddings().weight.numpy()
    np.testing.assert_allclose(states[3][2] @ head.T, expected, atol=1e-3)
    X, y = form.samples(states[2], problems["result"])
    assert np.array_equal(X[-1], states[2][2, -1])
    assert y[-1] == (9 if form.length == 3 else 199)
