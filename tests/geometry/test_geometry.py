import itertools

import numpy as np
import pandas as pd
import pytest
import scipy
from scipy.spatial.distance import pdist
from scipy.stats import hypergeom, ortho_group, spearmanr

from numutils import geometry
from numutils.errors import InputError


@pytest.fixture
def spaces():
    rng = np.random.default_rng(0)
    common = rng.normal(size=(40, 6))
    return {
        name: common @ rng.normal(size=(6, width)) + rng.normal(size=(40, width))
        for name, width in zip("abc", (8, 12, 20), strict=True)
    }


def scipy_rsa(first, second):
    return spearmanr(pdist(first, "cosine"), pdist(second, "cosine")).statistic


def test_rsa_equals_scipy(spaces):
    frame, _ = geometry.rsa_pairs(spaces, 5)
    assert len(frame) == 3
    for row in frame.itertuples():
        expected = scipy_rsa(spaces[row.first], spaces[row.second])
        assert row.rsa == pytest.approx(expected, abs=1e-10)
        assert geometry.rsa(spaces[row.first], spaces[row.second]) == pytest.approx(expected)


def test_rsa_ignores_rotation_and_scale(spaces):
    turned = 3 * spaces["a"] @ ortho_group.rvs(8, random_state=0)
    assert geometry.rsa(spaces["a"], turned) == pytest.approx(1)


def test_resamples_equal_a_plain_loop_over_distinct_tokens(spaces):
    _, draws = geometry.rsa_pairs(spaces, 4, seed=3)
    rng = np.random.default_rng(3)
    distances = {name: 1 - unit(rows) @ unit(rows).T for name, rows in spaces.items()}
    for draw in draws[0]:
        tokens = np.sort(rng.integers(40, size=40))
        pairs = tuple(np.transpose([p for p in itertools.combinations(tokens, 2) if p[0] != p[1]]))
        assert draw == pytest.approx(spearmanr(distances["a"][pairs], distances["b"][pairs])[0])


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("periods", [[2, 5, 10, 100], [3, 7.5, 60]])
def test_a_spectrum_recovers_planted_periods(periods):
    rng = np.random.default_rng(0)
    waves = np.cos(2 * np.pi * np.arange(300)[:, None] / periods + 0.3)
    rows = waves @ rng.normal(size=(len(periods), 48)) + rng.normal(size=(300, 48)) + 50
    top = geometry.spectrum(rows).nsmallest(len(periods), "rank")
    assert sorted(top["period"]) == pytest.approx(periods)


def test_overlap_equals_python_sets(spaces):
    spectra = {name: geometry.spectrum(rows) for name, rows in spaces.items()}
    curves = geometry.overlap_curves(spectra)
    assert len(curves) == 3 * 20
    for row in curves.itertuples():
        a, b = (set(spectra[x].nlargest(row.k, "magnitude").index) for x in (row.first, row.second))
        assert row.iou == pytest.approx(len(a & b) / len(a | b))


def test_chance_for_two_models_is_hypergeometric():
    shared = np.arange(11)
    expected = hypergeom(30, 10, 10).pmf(shared) @ (shared / (20 - shared))
    chance = geometry.chance_overlap(30, 2, 2000).set_index("k")["iou"]
    assert chance[10] == pytest.approx(expected, abs=0.01)
    assert chance[30] == 1


def test_the_best_cutoff_avoids_the_trivial_ends():
    numbers = pd.Series([1, 0.5, 0.8, 0.8, 0.6, 0.5, 1], range(1, 8))
    control = pd.Series([0, 0.6, 0.2, 0.3, 0.6, 0.7, 1], range(1, 8))
    assert geometry.best_cutoff(numbers, 2, 5) == 4
    assert geometry.crossover(numbers, control, 4) == 6
    assert geometry.crossover(numbers, control * 0, 1) is None


def test_bad_arrays_are_explained(spaces):
    with pytest.raises(InputError, match="same three or more"):
        geometry.rsa(spaces["a"], spaces["b"][:-1])
    with pytest.raises(InputError, match="zero or NaN"):
        geometry.rsa(spaces["a"], spaces["b"] * 0)
    with pytest.raises(InputError, match="two models"):
        geometry.rsa_pairs({"a": spaces["a"]})


def test_rsa_beyond_size_is_the_correlation_of_what_a_regression_on_size_leaves():
    rng, values = np.random.default_rng(0), np.arange(60)
    by_size = geometry.size_only(values)
    clock = np.column_stack([np.cos(values * np.pi / 5), np.sin(values * np.pi / 5)])
    spaces = {
        name: np.hstack([6 * by_size[0], share * clock]) + rng.normal(0, 0.2, (60, 4))
        for name, share in {"clock": 1, "another": 1, "none": 0}.items()
    }
    pairs, _ = geometry.rsa_pairs(spaces | {"size": by_size[0]}, 20, beyond=by_size)

    def ranks(rows):
        return scipy.stats.rankdata(scipy.spatial.distance.pdist(rows, "cosine").round(12))

    design = np.column_stack([np.ones(60 * 59 // 2), *map(ranks, by_size)])
    left = {x: ranks(y) - design @ np.linalg.lstsq(design, ranks(y))[0] for x, y in spaces.items()}
    for pair in pairs.itertuples():
        size = pair.second == "size"
        expected = 0 if size else np.corrcoef(left[pair.first], left[pair.second])[0, 1]
        assert pair.rsa == pytest.approx(expected, abs=2e-3)
    assert pairs["low"][0] > 0.3 > pairs["rsa"][1]
