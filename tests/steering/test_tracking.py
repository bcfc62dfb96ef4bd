import itertools

import numpy as np

from numutils.steering import at_some_layer, broken_by_layer, mirror_test

TRUTH = np.array([[1, 2], [3, 4], [3, 4], [5, 6]])
READINGS = {
    2: np.array([[1, 2], [3, 0], [1, 2], [5, 6]]),
    3: np.array([[1, 0], [0, 4], [3, 4], [5, 6]]),
    7: np.array([[3, 4], [0, 0], [0, 0], [0, 0]]),
}


def test_a_result_is_found_only_if_one_layer_reads_all_of_it():
    assert at_some_layer(READINGS, TRUTH)["found"].tolist() == [True, False, True, True]


def test_the_baseline_is_the_mean_over_every_shuffle():
    orders = itertools.permutations(range(4))
    shuffles = [at_some_layer(READINGS, TRUTH[list(order)])["found"] for order in orders]
    np.testing.assert_allclose(at_some_layer(READINGS, TRUTH)["shuffled"], np.mean(shuffles, 0))


def test_a_layer_breaks_what_the_layer_just_below_had_right():
    frame = broken_by_layer(READINGS, TRUTH)
    assert frame.to_numpy().tolist() == [[3, 0, True], [3, 1, False], [3, 2, False], [3, 3, False]]
    assert broken_by_layer({7: READINGS[7]}, TRUTH).empty


def test_the_mirror_sees_through_a_probe_that_only_wobbles_round_the_wrong_answer():
    rng = np.random.default_rng(0)
    truth = rng.integers(1000, size=(2000, 1))
    written = (truth + rng.choice([-2, -1, 1, 2], truth.shape)) % 1000
    readings = {layer: (written + rng.integers(-2, 3, truth.shape)) % 1000 for layer in range(8)}
    luck = at_some_layer(readings, truth).mean()
    assert luck["found"] > 0.8 > 0.02 > luck["shuffled"]
    mirror = mirror_test(readings, truth, written, 1000).mean()
    assert abs(mirror["truth"] - mirror["decoy"]) < 0.04
    informed = mirror_test({0: truth, 1: written}, truth, written, 1000).mean()
    assert informed.tolist() == [1, 0]


def test_the_mirror_leaves_out_problems_without_a_decoy():
    truth = np.array([[1, 2], [1, 2], [1, 2], [1, 2]])
    written = np.array([[1, 2], [-1, 2], [1, 7], [1, 3]])
    frame = mirror_test({0: np.array([[0, 4]] * 4)}, truth, written, 10)
    assert frame.to_dict("index") == {3: {"truth": False, "decoy": True}}
