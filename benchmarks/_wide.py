"""Probes on made-up states as wide as a large model's, so that they need no model."""

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks._harness import Clock, Harness
from benchmarks._rows import Check, Limit, Row
from numutils import probes as library
from numutils.probes import make_probe

# A checkout that `--earlier` names may have no other recipe, and no name for this one.
_HAS_RECIPES = "recipe" in inspect.signature(make_probe).parameters
_APPENDIX_B: dict[str, Any] = {"recipe": "appendix-b"} if _HAS_RECIPES else {}


def probes(harness: Harness) -> Iterator[Row]:
    sizes = harness.sizes
    widths = [("spectral", sizes.wide), ("spectral", 2 * sizes.wide), ("param-sin", sizes.wide)]
    for kind, width in widths:
        run = harness.measure(accuracy, kind, width, sizes.n_train, sizes.steps)
        check = Check(run.output >= sizes.wide_accuracy, f"accuracy {run.output:.1%}")
        yield Limit(f"`{kind}`, {width:,} wide", run, check=check)


def layer_fits(harness: Harness) -> Iterator[Row]:
    sizes, steps = harness.sizes, harness.sizes.steps // 10
    run = harness.measure(fit_four_layers, sizes.wide, sizes.n_train, steps)
    yield Limit(f"`param-sin` on four layers, {steps:,} steps each", run)


def fit_four_layers(clock: Clock, width: int, n_train: int, steps: int) -> None:
    """As a chapter fits them, by the checkout's default recipe. No fit can stop early."""
    rng = np.random.default_rng(0)
    samples = pd.DataFrame({"value": rng.integers(850, size=n_train), "part": "train"})
    samples.loc[: n_train // 10, "part"] = "validation"
    states = {x: rng.standard_normal((n_train, width), np.float32) for x in range(4)}
    probe = make_probe("param-sin", 1000, steps=steps)
    if _HAS_RECIPES:
        clock(lambda: library.fit_layers(probe, states, samples))
    else:
        clock(lambda: [library.fit_on(probe, each, samples) for each in states.values()])


def accuracy(clock: Clock, kind: str, width: int, n_train: int, steps: int) -> float:
    """On 100 unseen values. The states are 20 waves under noise."""
    rng = np.random.default_rng(0)
    order, mixing = rng.permutation(1000), rng.standard_normal((40, width))

    def draw(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        labels = rng.choice(values, count)
        angles = 2 * np.pi * labels[:, None] / np.geomspace(8, 2000, 20)
        waves = np.hstack([np.sin(angles), np.cos(angles)]) @ mixing / 4
        return (waves + rng.standard_normal(waves.shape)).astype(np.float32), labels

    train = draw(order[150:], n_train)
    validation, test = draw(order[100:150], n_train // 8), draw(order[:100], n_train // 4)

    def work() -> float:
        reader = make_probe(kind, 1000, steps=steps, **_APPENDIX_B)
        reader.fit(*train, validation=validation)
        return float(np.mean(reader.predict(test[0]) == test[1]))

    return clock(work)
