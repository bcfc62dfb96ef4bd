"""`python -m benchmarks`: run the chosen benchmarks and print their tables."""

import argparse
import dataclasses
import importlib.metadata
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import psutil
import torch

from benchmarks import (
    _limits,
    _llama,
    _precision,
    _probing,
    _replies,
    _rsa,
    _scale,
    _steering,
    _tracing,
    _wide,
)
from benchmarks._harness import Harness
from benchmarks._rows import Check, Missing, Row, compared, has_failed, line, tables
from benchmarks._sizes import WHOLE, Sizes, tiny_sizes
from numutils._storage import cache_dir
from numutils.report import machine_facts

BENCHMARKS: dict[str, Callable[[Harness], Iterator[Row]]] = {
    "ceiling": _precision.ceiling,
    "small": _precision.small,
    "large": _precision.large,
    "large-probes": _precision.large_probes,
    "activations": _probing.activations,
    "nnsight": _probing.nnsight,
    "probe": _probing.probe,
    "every-layer": _probing.every_layer,
    "wide-probes": _wide.probes,
    "layer-fits": _wide.layer_fits,
    "replies": _replies.replies,
    "llama": _llama.replies,
    "bfloat16": _precision.bfloat16,
    "steering": _steering.steering,
    "trace": _tracing.tracing,
    "rsa": _rsa.rsa,
    "start-up": _limits.start_up,
    "scale-samples": _scale.samples,
    "scale-prompts": _scale.prompts,
    "scale-corpus": _scale.corpus,
    "book": _limits.book,
}
_ON_REQUEST = {"book", "large", "large-probes", "wide-probes", "layer-fits"}


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status is 1 if two sides disagree or one crashes."""
    arguments = _parse(argv)
    # Mapped states belong on a disk, and the system's temporary folder may be in memory.
    cache_dir().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=cache_dir()) as scratch:
        sizes = WHOLE if arguments.whole else Sizes()
        harness = Harness(sizes, Path(scratch), arguments.threads, arguments.cpu_time)
        harness.llama_server, harness.gguf = arguments.llama_server, arguments.gguf
        if arguments.tiny:
            harness.sizes, harness.repeat_for = tiny_sizes(harness.folder), 0
        rows = [row for name in arguments.names for row in _run(name, harness)]
        if arguments.earlier:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            other = dataclasses.replace(
                harness, folder=folder, checkout=arguments.earlier.resolve()
            )
            earlier = [row for name in arguments.names for row in _run(name, other)]
            rows = [*rows, *compared(rows, earlier)]
    print(_describe(harness, arguments.tiny), tables(rows), sep="\n\n")
    return int(any(map(has_failed, rows)))


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    choices = ", ".join(BENCHMARKS)
    parser.add_argument("names", nargs="*", help=f"any of {choices} (default: the quick ones)")
    parser.add_argument("--threads", type=int, default=min(2, machine_facts()["cores"]))
    parser.add_argument(
        "--cpu-time",
        action="store_true",
        help="time the processor, for one thread of a busy machine",
    )
    parser.add_argument(
        "--earlier", type=Path, help="repeat with the numutils of this other checkout"
    )
    parser.add_argument("--llama-server", type=Path, help="llama.cpp's server, built natively")
    parser.add_argument("--gguf", type=Path, help="SmolLM2-360M-Instruct, converted to bfloat16")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--tiny", action="store_true", help="random-weight models, for debugging")
    size.add_argument(
        "--whole",
        action="store_true",
        help="train on every layer, and use all the inputs",
    )
    arguments = parser.parse_args(argv)
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"There is no benchmark {unknown[0]!r}. Choose from {choices}.")
    if arguments.earlier and not (arguments.earlier / "numutils").is_dir():
        parser.error(f"{arguments.earlier} is not a checkout. Make one with `git worktree add`.")
    if arguments.threads < 1:
        parser.error("--threads must be at least 1.")
    arguments.names = arguments.names or [name for name in BENCHMARKS if name not in _ON_REQUEST]
    return arguments


def _run(name: str, harness: Harness) -> Iterator[Row]:
    """Rows also go to standard error as they come, and one failure costs no other benchmark."""
    start = time.perf_counter()
    try:
        for row in BENCHMARKS[name](harness):
            print(line(row.cells()), file=sys.stderr, flush=True)
            yield row
    except Exception as error:
        traceback.print_exc()
        yield Missing(name, Check(False, str(error).partition("\n")[0]))
    print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr, flush=True)


def _describe(harness: Harness, is_tiny: bool) -> str:
    hardware = machine_facts()
    packages = ("torch", "transformers", "numpy")
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages)
    return (
        f"{'Processor' if harness.cpu_time else 'Wall-clock'} time with {harness.threads} "
        f"thread{'s' * (harness.threads > 1)} on {hardware['processor']} "
        f"({torch.backends.cpu.get_cpu_capability()}, {hardware['system']}, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB), with {versions}."
        + (" **Tiny random-weight models: these timings mean nothing.**" if is_tiny else "")
    )
