import re

import by_hand
import numpy as np
import pandas as pd
import pytest
import tiny

from numutils.errors import InputError
from numutils.models import Replay, unembedding_rows
from numutils.steering import (
    _sweeps,
    answer_form,
    best_settings,
    draw_problems,
    drop_layers,
    obstacle,
    row_patches,
    steer,
)


def prepared(model):
    form = answer_form(model)
    problems = draw_problems("addition", {"test": range(100, 300)}, {"test": 10})
    sequences = form.encode(problems)
    return form, problems, sequences, Replay(model, sequences, form.length, checkpoints=[2, 3])


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_steered_verdicts_are_those_of_the_generated_text(tiny_model, architecture, monkeypatch):
    monkeypatch.setattr(_sweeps, "_TRIALS_AT_ONCE", 7)
    model = tiny_model(architecture)
    form, problems, sequences, replay = prepared(model)
    states, _ = form.samples(replay.states[3], problems["result"])
    table = row_patches(unembedding_rows(model, form.token_ids), states)
    table = states.mean(0) + 3 * (table - states.mean(0))
    patches = {"true": table[form.values(problems["result"])]}
    patches["other"] = patches["true"][::-1]
    settings = [("true", 0.0), ("true", 0.9), ("other", 0.9)]
    trials = steer(replay, problems.iloc[2:], 3, patches, settings)

    assert len(trials) == 8 * 3
    for trial in trials.itertuples():
        prompt = sequences[trial.problem][: -form.length]
        places = dict(enumerate(patches[trial.patch][trial.problem], start=len(prompt) - 1))
        with by_hand.changed(model.network, 3, places, trial.alpha):
            text = model.tokenizer.decode(by_hand.greedy(model.network, prompt, form.length + 1))
        assert trial.after == (re.match(r" ?(\d*)", text)[1] == str(trial.result))
    assert trials.query("patch == 'true' and alpha > 0")["after"].any()
    assert not trials.query("alpha == 0")["after"].any()


def test_dropping_gives_a_row_for_each_layer_and_problem(tiny_model, monkeypatch):
    _, problems, _, replay = prepared(tiny_model("qwen2"))
    monkeypatch.setattr(replay, "dropped", lambda layer, members: np.array(members) == layer)
    trials = drop_layers(replay, problems.iloc[1:4], [3, 1])
    assert len(trials) == 6
    assert trials.query("after")[["layer", "problem"]].to_numpy().tolist() == [[3, 3], [1, 1]]


def test_nothing_to_try_gives_empty_frames(tiny_model):
    _, problems, _, replay = prepared(tiny_model("qwen2"))
    patches = {"mean": replay.states[2]}
    assert steer(replay, problems.iloc[:0], 2, patches, [("mean", 0.5)]).empty
    assert drop_layers(replay, problems, []).empty
    with pytest.raises(InputError, match="Choose from mean"):
        steer(replay, problems, 2, patches, [("median", 0.5)])


def test_the_best_setting_is_the_gentlest_of_those_that_fix_most():
    rows = [("a", 1, 0.2, False), ("a", 1, 0.8, True), ("a", 2, 0.5, True), ("b", 1, 0.2, False)]
    trials = pd.DataFrame(rows, columns=["patch", "layer", "alpha", "after"])
    assert best_settings(trials, ["patch"]).to_numpy().tolist() == [
        ["a", 2, 0.5, 1],
        ["b", 1, 0.2, 0],
    ]
    assert best_settings(trials, ["patch", "layer"])["alpha"].tolist() == [0.8, 0.5, 0.2]


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [(2, 98, "cannot do"), (100, 0, "no errors"), (95, 5, "too few errors"), (0, 0, "no errors")],
)
def test_an_obstacle_is_named(right, wrong, reason):
    assert reason in obstacle([True] * right + [False] * wrong)


def test_a_fair_share_of_errors_is_no_obstacle():
    assert obstacle([True] * 60 + [False] * 40) == ""
