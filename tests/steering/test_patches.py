import numpy as np
import pytest
import torch

from numutils.errors import InputError
from numutils.probes import make_probe
from numutils.steering import (
    class_mean_patches,
    optimise_patches,
    other_values,
    random_patches,
    row_patches,
)

RNG = np.random.default_rng(0)
CODES = RNG.normal(size=(10, 24))
VALUES = np.tile(np.arange(10), 40)
STATES = (CODES[VALUES] + 0.3 * RNG.normal(size=(400, 24))).astype(np.float32)
RECIPE = {"steps": 200, "learning_rate": 1e-2, "standardise": True, "penalty": 1e-4, "width": 32}


def fitted(kind, states=STATES):
    return make_probe(kind, 10, max_frequency=np.pi, **RECIPE).fit(states, VALUES)


@pytest.mark.parametrize("kind", ["binary", "sin", "param-sin", "spectral"])
@pytest.mark.parametrize("constrained", [False, True])
def test_the_probe_reads_each_patch_as_its_value(kind, constrained):
    probe = fitted(kind)
    patches = optimise_patches(probe, STATES, steps=3000, constrained=constrained)
    assert probe.predict(patches).tolist() == list(range(10))


def test_the_papers_recipe_equals_sgd_by_autograd():
    probe = fitted("param-sin")
    offsets = probe.scores(np.zeros((1, 24)))
    slopes, offsets = torch.tensor(probe.scores(np.eye(24)) - offsets), torch.tensor(offsets)
    patches = torch.randn(10, 24, generator=torch.Generator().manual_seed(3)).requires_grad_()
    optimiser = torch.optim.SGD([patches], lr=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.01, total_iters=50)
    for _ in range(100):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(patches @ slopes + offsets, torch.arange(10)).backward()
        optimiser.step()
        schedule.step()
    ours = optimise_patches(probe, STATES, steps=100, seed=3)
    np.testing.assert_allclose(ours, patches.detach(), atol=1e-3)


def test_strides_end_where_single_steps_do():
    probe = fitted("param-sin")
    start, single, strided = (
        optimise_patches(probe, STATES, steps=steps, stride=stride)
        for steps, stride in [(1, 1), (3005, 1), (3005, 10)]
    )
    assert np.linalg.norm(strided - single) < 0.03 * np.linalg.norm(single - start)


def test_constrained_patches_keep_a_typical_distance_and_forget_their_start():
    states = STATES * np.geomspace(1, 500, 24, dtype=np.float32) + 300
    probe = fitted("param-sin", states)
    first, second = (
        (optimise_patches(probe, states, steps=300, constrained=True, seed=seed) - states.mean(0))
        / states.std(0)
        for seed in (0, 1)
    )
    np.testing.assert_allclose(np.linalg.norm(first, axis=1), 24**0.5, rtol=1e-3)
    np.testing.assert_allclose(first, second, atol=0.1)


def test_a_constant_feature_does_no_harm():
    states = np.column_stack([STATES, np.full(400, 5, np.float32)])
    patches = optimise_patches(fitted("spectral", states), states, steps=50, constrained=True)
    assert np.isfinite(patches).all()
    assert (patches[:, -1] == 5).all()


@pytest.mark.parametrize("kind", ["linear", "log-linear"])
def test_a_regression_probe_cannot_make_patches(kind):
    with pytest.raises(InputError, match="no probabilities"):
        optimise_patches(fitted(kind), STATES, steps=1)


def test_class_means_recover_planted_codes_and_stay_neutral_for_an_unseen_value():
    patches = class_mean_patches(STATES, VALUES, 11)
    np.testing.assert_allclose(patches[:10], CODES, atol=0.2)
    np.testing.assert_allclose(patches[10], STATES.mean(0))


def test_row_patches_point_along_their_rows_whatever_the_rows_share():
    moves = row_patches(np.eye(24)[:10] + 7, STATES) - STATES.mean(0)
    assert moves.argmax(1).tolist() == list(range(10))
    typical = np.median(np.linalg.norm(STATES - STATES.mean(0), axis=1))
    np.testing.assert_allclose(np.linalg.norm(moves, axis=1), typical, rtol=1e-5)


def test_random_patches_have_the_norm_and_not_the_direction():
    values = VALUES.reshape(-1, 2)
    own, ours = CODES[values] - CODES.mean(0), random_patches(CODES, values) - CODES.mean(0)
    norms = np.linalg.norm(own, axis=-1)
    np.testing.assert_allclose(np.linalg.norm(ours, axis=-1), norms, rtol=1e-5)
    assert abs(np.mean((own * ours).sum(-1) / norms**2)) < 0.05


def test_another_value_is_never_the_problems_own():
    results = np.array([5] * 20 + [6, 7])
    others = other_values(results)
    assert (others != results).all()
    assert set(others) == {5, 6, 7}
    with pytest.raises(InputError, match="same result"):
        other_values([5, 5])


def test_a_softmax_over_all_values_pushes_unseen_ones_down():
    def share_of_unseen(all_values):
        probe = make_probe("sin", 10, all_values=all_values, **RECIPE)
        scores = probe.fit(STATES[VALUES != 4], VALUES[VALUES != 4]).scores(STATES)
        return float(torch.tensor(scores).softmax(1)[:, 4].mean())

    assert share_of_unseen(True) < share_of_unseen(False) / 2
