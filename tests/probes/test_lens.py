import numpy as np
import pytest
import torch

from numutils.errors import InputError
from numutils.probes import TunedLens

N, WIDTH = 80, 12
RECIPE = {"steps": 200, "learning_rate": 1e-2}


def make_head(centres=True, seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(N, WIDTH)).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    bias = rng.normal(0, 0.01, N).astype(np.float32)
    return {"rows": 4 * rows, "bias": bias, "centres": np.array(centres), "epsilon": np.array(1e-5)}


def planted(head, classes, seed):
    """States that an affine map turns into the head's row for their class."""
    mixing = np.random.default_rng(9).normal(size=(WIDTH, 20))
    noise = np.random.default_rng(seed).normal(0, 0.3, (len(classes), 20))
    return head["rows"][classes] @ mixing + 50 + noise, classes


@pytest.mark.parametrize("centres", [True, False])
def test_lens_names_unseen_classes_through_the_frozen_head(centres):
    head = make_head(centres)
    before = head["rows"].copy()
    lens = TunedLens(head=head, **RECIPE).fit(*planted(head, np.arange(600) % 60, 1))
    X, y = planted(head, np.arange(60, N), 2)
    assert np.mean(lens.predict(X) == y) >= 0.9
    np.testing.assert_array_equal(head["rows"], before)

    norm = torch.nn.functional.layer_norm if centres else torch.nn.functional.rms_norm
    mapped = torch.from_numpy(lens._project(X) + lens._arrays["offset"])
    logits = norm(mapped, [WIDTH], eps=1e-5).numpy() @ head["rows"].T + head["bias"]
    np.testing.assert_allclose(lens.scores(X), logits, atol=1e-4)


def test_another_head_is_not_served_from_the_cache_and_cannot_generalise():
    head = make_head()
    train, (X, y) = planted(head, np.arange(600) % 60, 1), planted(head, np.arange(60, N), 2)
    right = TunedLens(head=head, **RECIPE).fit(*train)
    wrong = TunedLens(head=make_head(seed=5), **RECIPE).fit(*train)
    assert not np.allclose(right.weights, wrong.weights)
    assert np.mean(wrong.predict(X) == y) <= 0.2


def test_the_best_checkpoint_is_kept_and_not_the_last():
    head = make_head()
    train = planted(head, np.arange(600) % 60, 1)
    X, _ = planted(head, np.arange(N), 2)
    slow = {"head": head, "learning_rate": 1e-2}
    early = TunedLens(steps=2, **slow).fit(*train).predict(X)
    lens = TunedLens(steps=40, **slow).fit(*train, validation=(X, early))
    assert tuple(lens.history[0]) == (2, 1.0)
    assert lens.history[-1, 1] < 0.5
    np.testing.assert_array_equal(lens.predict(X), early)


def test_bad_use_is_explained(tmp_path):
    lens = TunedLens(head=make_head())
    with pytest.raises(InputError, match="not been fitted"):
        lens.predict(np.zeros((1, 20)))
    with pytest.raises(InputError, match="from 0 to 79"):
        lens.fit(np.eye(2), [0, N])
    with pytest.raises(InputError, match="is not saved"):
        lens.save(tmp_path / "lens")
    with pytest.raises(InputError, match="at least 1"):
        TunedLens(head=make_head(), steps=0)


def test_over_the_whole_vocabulary_another_token_can_win():
    head, n = make_head(), 60
    X, y = planted(head, np.arange(600) % n, 1)
    lens = TunedLens(head=head, n_classes=n, **RECIPE).fit(X, y)
    assert np.mean(lens.predict(X) == y) >= 0.95
    others, _ = planted(head, np.arange(n, N), 2)
    mapped = torch.from_numpy(lens._project(others) + lens._arrays["offset"])
    logits = torch.nn.functional.layer_norm(mapped, [WIDTH]).numpy() @ head["rows"].T + head["bias"]
    assert (logits.argmax(1) >= n).any()
    np.testing.assert_array_equal(lens.predict(others), logits.argmax(1).clip(max=n))


def test_patience_stops_training_and_keeps_the_best_checkpoint():
    head = make_head()
    train, (X, _) = planted(head, np.arange(600) % 60, 1), planted(head, np.arange(N), 2)
    early = TunedLens(head=head, learning_rate=1e-2, steps=2).fit(*train).predict(X)
    lens = TunedLens(head=head, learning_rate=1e-2, steps=40, patience=3).fit(*train, (X, early))
    assert lens.history[:, 0].tolist() == [2, 4, 6, 8]
    np.testing.assert_array_equal(lens.predict(X), early)
