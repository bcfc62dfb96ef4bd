"""The steering chapter's sweep over strengths and upper layers, with one kind of patch."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch

from benchmarks import _baselines
from benchmarks._agreement import identical
from benchmarks._baselines import Tokens
from benchmarks._harness import Clock, Harness
from benchmarks._rows import Check, Pair, Row
from benchmarks._workloads import WARM_UP, label, on_cpu
from numutils.models import Replay, unembedding_rows
from numutils.probes import split_values
from numutils.steering import answer_form, draw_problems, row_patches, steer

_ALPHAS = (0.2, 0.5, 0.8)
_BLOCKS_ABOVE = (2, 4, 6)

Patches = dict[int, np.ndarray]  # For each layer: problem, token, feature.


def steering(harness: Harness) -> Iterator[Row]:
    name = harness.sizes.chat_model
    inputs = harness.measure(prepare, name, harness.sizes.n_problems).output
    ours = harness.measure(our_sweep, name, *inputs)
    theirs = harness.measure(their_sweep, name, *inputs)
    sequences, patches = inputs
    passed, evidence = identical(ours.output, theirs.output, "verdicts")
    yield Pair(
        f"Steering: {label(name)}, {len(sequences)} problems, "
        f"{len(_ALPHAS)} strengths at {len(patches)} layers",
        "a full forward pass per setting",
        ours,
        theirs,
        5,
        Check(passed, f"{evidence} ({sum(theirs.output)} answers right)"),
    )


def prepare(_: Clock, name: str, n_problems: int) -> tuple[Tokens, Patches]:
    """The chapter's first validation problems, and its "unembedding" patches for them."""
    model = on_cpu(name)
    form = answer_form(model)
    count = len(form.results)
    split = split_values(count, round(0.15 * count), round(0.3 * count))
    results = {part: form.results.start + values for part, values in split.items()}
    problems = draw_problems("multiplication", results, {"validation": n_problems})
    layers = model.pick_layers([max(model.n_layers - above, 0) for above in _BLOCKS_ABOVE])
    head, truth = unembedding_rows(model, form.token_ids), form.values(problems["result"])
    patches = {
        layer: row_patches(head, states.reshape(-1, states.shape[-1]))[truth]
        for layer, states in form.states(problems, layers).items()
    }
    return form.encode(problems), patches


def our_sweep(clock: Clock, name: str, sequences: Tokens, patches: Patches) -> list[bool]:
    """The time includes the one full pass that records the states to replay."""
    model = on_cpu(name)
    layers, settings = list(patches), [("patch", alpha) for alpha in _ALPHAS]

    def work(chosen: Tokens) -> list[bool]:
        replay = Replay(model, chosen, patches[layers[0]].shape[1], layers, layers)
        problems = pd.DataFrame(index=range(len(chosen)))
        trials = pd.concat(
            steer(replay, problems, layer, {"patch": patches[layer]}, settings) for layer in layers
        )
        return list(trials.sort_values(["layer", "alpha", "problem"])["after"])

    work(sequences[:WARM_UP])
    return clock(lambda: work(sequences))


def their_sweep(clock: Clock, name: str, sequences: Tokens, patches: Patches) -> list[bool]:
    network, tokenizer = _baselines.load(name)
    vocabulary = tokenizer.get_vocab().items()
    digits = torch.tensor([token for piece, token in vocabulary if piece[0] in "0123456789"])

    def run(chosen: Tokens, layer: int, alpha: float) -> np.ndarray:
        return _baselines.steered_verdicts(network, chosen, patches[layer], layer, alpha, digits)

    run(sequences[:WARM_UP], min(patches), _ALPHAS[0])
    verdicts = clock(lambda: [run(sequences, layer, a) for layer in patches for a in _ALPHAS])
    return np.concatenate(verdicts).tolist()
