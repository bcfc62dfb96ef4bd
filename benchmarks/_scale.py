"""Time and memory at ten times the samples, the prompts and the corpus."""

import io
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks._agreement import identical
from benchmarks._harness import Clock, Harness
from benchmarks._probing import our_sweep
from benchmarks._replies import new_log, our_replies
from benchmarks._rows import Check, Growth, Row
from benchmarks._workloads import format_prompts, label, on_cpu, probing_samples, script_prompts
from numutils.numeracy import ask
from tests.mock_endpoint import MockEndpoint, sums

_TIMES = (1, 10)
_ACCURACY_SLACK = 0.02  # The two runs have different test samples.


def samples(harness: Harness) -> Iterator[Row]:
    name = harness.sizes.scaled_model
    model = on_cpu(name)
    runs, counts = [], []
    for times in _TIMES:
        drawn, n_values = probing_samples(model, harness.sizes, times)
        runs.append(harness.measure(accuracies, name, model.encode(drawn["text"]), drawn, n_values))
        counts.append(len(drawn))
    small, large = runs
    before, after = (sum(run.output) / len(run.output) for run in runs)
    gb = [4 * count * len(small.output) * model.config.hidden_size / 1e9 for count in counts]
    yield Growth(
        f"States and a probe for every layer of {label(name)}",
        f"{counts[0]:,} → {counts[1]:,} samples ({gb[0]:.2f} → {gb[1]:.2f} GB of states)",
        small,
        large,
        Check(after >= before - _ACCURACY_SLACK, f"mean accuracy {before:.1%} → {after:.1%}"),
    )


def accuracies(clock: Clock, *inputs: Any) -> list[float]:
    return our_sweep(clock, *inputs)[0]


def prompts(harness: Harness) -> Iterator[Row]:
    name, count = harness.sizes.scaled_chat_model, harness.sizes.n_prompts
    pool = script_prompts(20).sample(frac=1, random_state=0)
    small, large = (
        harness.measure(our_replies, name, [(pool.head(times * count), 12)], harness.folder)
        for times in _TIMES
    )
    size = f"{len(small.output):,} → {len(large.output):,} prompts"
    check = identical(small.output, large.output[:count], "shared replies")
    yield Growth(f"`ask`, {label(name)}", size, small, large, check)

    count = harness.sizes.n_requests
    with MockEndpoint() as server:
        small, large = (
            harness.measure(served_replies, server.url, sums(times * count), harness.folder)
            for times in _TIMES
        )
    expected = [f"Answer: {answer}" for answer in sums(10 * count)["expected"]]
    check = identical(large.output, expected, "replies")
    size = f"{count:,} → {10 * count:,} requests"
    yield Growth("`ask`, a mock endpoint on this machine", size, small, large, check)


def served_replies(clock: Clock, url: str, requests: pd.DataFrame, folder: Path) -> list[str]:
    def work(chosen: pd.DataFrame) -> list[str]:
        table = ask(chosen, "mock", endpoint=url, max_requests=len(chosen), log=new_log(folder))
        return list(table["reply"])

    work(requests.head(1))
    return clock(lambda: work(requests))


def corpus(harness: Harness) -> Iterator[Row]:
    """Copies of the book's sentences and prompts, which are far denser in numbers than prose."""
    sources = sorted(Path(str(files("numutils") / "data" / "contexts")).glob("*.txt"))
    asked = pd.concat([script_prompts(20), format_prompts(21)])["prompt"]
    lines = [path.read_text("utf-8") for path in sources] + [each[-1]["content"] for each in asked]
    text = "".join(f"{line}\n" for line in lines).encode()
    path = harness.folder / "corpus.txt"
    runs, megabytes = [], []
    for times in _TIMES:
        megabytes.append(path.write_bytes(text * harness.sizes.corpus_copies * times) / 1e6)
        runs.append(harness.measure_python(["-m", "numutils", "corpus", str(path)]))
    small, large = runs
    before, after = (pd.read_csv(io.StringIO(run.output))["count"] for run in runs)
    is_tenfold = bool(before.any() and after.equals(10 * before))
    check = Check(is_tenfold, f"{before.sum():,} → {after.sum():,} counted")
    size = f"{megabytes[0]:.3g} → {megabytes[1]:.3g} MB"
    yield Growth("`numutils corpus`", size, small, large, check)
