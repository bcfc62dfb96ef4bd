"""What the spectral probe must reach on a real model."""

import os

import numpy as np
import pytest

from numutils import probes
from numutils.models import layer_states, load_model

N = 550
VALUES = probes.split_values(N, 50, 100, seed=1)


@pytest.fixture(scope="module")
def pythia():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMUTILS_NO_CACHE", "1")
        model = load_model("EleutherAI/pythia-160m", device="cpu")
        sentences = probes.split_sentences(probes.load_contexts(), seed=1)
        sizes = {"train": 4800, "validation": 600, "test": 1200}
        samples = probes.draw_samples(sentences, VALUES, sizes, seed=1)
        return model, samples, layer_states(model, model.encode(samples["text"]), range(1, 12))


def accuracy(states, samples):
    probe = probes.fit_on(probes.make_probe("spectral", N), states, samples)
    return probes.score_on(probe, states, samples)["correct"].mean()


def test_most_hidden_layers_are_read(pythia):
    _, samples, states = pythia
    scores = [accuracy(X, samples) for X in states.values()]
    print("Hidden layers:", np.round(scores, 3))
    assert np.median(scores) >= 0.95


def test_shuffled_values_are_not(pythia):
    _, samples, states = pythia
    shuffled = samples.assign(value=np.random.default_rng(1).permutation(N)[samples["value"]])
    score = np.mean([accuracy(X, shuffled) for X in states.values()])
    print("Shuffled:", score)
    assert score < 0.02


@pytest.mark.skipif(
    not os.environ.get("NUMUTILS_PUBLIC_CONTEXTS"),
    reason="NUMUTILS_PUBLIC_CONTEXTS does not name a folder of public sentences",
)
def test_a_probe_from_our_sentences_reads_public_ones(pythia):
    model, samples, states = pythia
    public = probes.load_contexts(os.environ["NUMUTILS_PUBLIC_CONTEXTS"])
    outside = probes.draw_samples({"test": public}, VALUES, {"test": 1000}, per_prefix=5, seed=1)
    probe = probes.fit_on(probes.make_probe("spectral", N), states[6], samples)
    readings = probes.score_on(
        probe, layer_states(model, model.encode(outside["text"]), [6])[6], outside
    )
    print("Public sentences:", readings["correct"].mean(), outside["domain"].value_counts())
    assert readings["correct"].mean() >= 0.9
