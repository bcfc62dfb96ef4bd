"""The universality chapter's RSA of number embeddings, with and without its intervals."""

import importlib.util
from collections.abc import Iterator

import numpy as np

from benchmarks import _baselines
from benchmarks._agreement import close_scores
from benchmarks._harness import Clock, Harness
from benchmarks._rows import Pair, Row, skipped
from benchmarks._workloads import on_cpu
from numutils.geometry import rsa_pairs
from numutils.models import embedding_rows

_WARM_UP_TOKENS = 20


def rsa(harness: Harness) -> Iterator[Row]:
    if not importlib.util.find_spec("rsatoolbox"):
        yield skipped("RSA, against rsatoolbox", "rsatoolbox")
        return
    models = [on_cpu(name) for name in harness.sizes.compared_models]
    n = min(model.numbers.usable(100, bare=True) for model in models) // 100 * 100
    embeddings = [embedding_rows(model, model.numbers.bare_ids[:n]) for model in models]
    work = f"RSA: {len(models)} models, {n} numbers"
    # `rsa_pairs` always resamples, so one draw is the least that both sides can be given.
    for count in (harness.sizes.n_resamples, 1):
        ours = harness.measure(our_scores, embeddings, count)
        theirs = harness.measure(their_scores, embeddings, count)
        check = close_scores(ours.output, theirs.output)
        draws = f"{count} resample{'s' * (count > 1)}"
        yield Pair(f"{work}, {draws}", "rsatoolbox", ours, theirs, 2, check)


def our_scores(clock: Clock, embeddings: list[np.ndarray], n_resamples: int) -> np.ndarray:
    named = {str(index): rows for index, rows in enumerate(embeddings)}
    rsa_pairs({name: rows[:_WARM_UP_TOKENS] for name, rows in named.items()}, 1)
    frame, resampled = clock(lambda: rsa_pairs(named, n_resamples))
    return np.column_stack([frame["rsa"], resampled])


def their_scores(clock: Clock, embeddings: list[np.ndarray], n_resamples: int) -> np.ndarray:
    _baselines.toolbox_rsa([rows[:_WARM_UP_TOKENS] for rows in embeddings], 1)
    return clock(lambda: _baselines.toolbox_rsa(embeddings, n_resamples))
