"""A run's downloads, memory, disk, replies and time, from each chapter's coarse formulas."""

import functools
from collections.abc import Mapping
from typing import NamedTuple

from numutils._runs.planning import _machine
from numutils._runs.planning._facts import (
    BYTES,
    Facts,
    find_facts,
    holds,
    model_folder,
    weight_paths,
)
from numutils._runs.planning._needs import Part, Source, Use, Values, evaluate, model_uses, uses
from numutils._storage import in_memory_bytes

_KERNEL_BYTES = 0.6e9  # Python and its libraries.
_BYTES_PER_TOKEN = 700  # A loaded tokenizer, for each entry in its vocabulary.
_LARGE = 1e9  # Parameters. Smaller models run in float32 on a CPU, and fit on any GPU.
_FLOPS = {"float32": 350e9, "float16": 350e9, "bfloat16": 700e9}  # On two cores.
_STEP_SECONDS = 4e-6  # For each feature that a probe reads.


class Cost(NamedTuple):
    """What one use of a model takes. Sizes are in bytes."""

    use: Use
    dtype: str = ""
    weights: float = 0
    floor: float = 0  # Main memory without which it cannot finish.
    peak: float = 0  # Main memory that it is likely to take.
    disk: float = 0  # States mapped from files.
    replies: int = 0
    seconds: float = 0


class Footprint(NamedTuple):
    gpus: list[_machine.Gpu] | None  # None if the models run in main memory.
    costs: list[Cost]
    overhead: float
    unknown: list[Source]  # Models whose size is left out.

    def most(self, size: str) -> float:
        """The most of one of `Cost`'s sizes that the chapter holds at once."""
        staying = sum(getattr(cost, size) for cost in self.costs if cost.use.need.stays)
        passing = (getattr(cost, size) for cost in self.costs if not cost.use.need.stays)
        return staying + max(passing, default=0) + self.overhead * (size == "peak")

    @property
    def dtypes(self) -> str:
        return " and ".join(dict.fromkeys(cost.dtype for cost in self.costs if cost.dtype))


class Estimate:
    """`thorough` also asks the Hub and the GPUs about things that cannot stop a run."""

    def __init__(self, chapters: Mapping[str, Values], thorough: bool = True) -> None:
        self.chapters, self._thorough, self.parts = chapters, thorough, model_uses(chapters)
        self.facts = {x: find_facts(x, thorough or bool(part)) for x, part in self.parts.items()}
        self.absent = [x for x, part in self.parts.items() if not holds(model_folder(x), part)]
        self.footprints = {name: self._footprint(name) for name in chapters}

    @property
    def download(self) -> int:
        """Bytes still to be stored. Embedding rows are read, and not stored whole."""
        wanted = [x for x in self.absent if self.parts[x] == Part.WEIGHTS and not x.folder]
        begun = (path for x in wanted for path in weight_paths(model_folder(x)) if path.is_file())
        whole = sum(self.facts[x].bytes_of(Part.WEIGHTS) for x in wanted)
        return max(whole - sum(path.stat().st_size for path in begun), 0)

    @functools.cached_property
    def _gpus(self) -> list[_machine.Gpu]:
        return _machine.gpus()

    def _footprint(self, chapter: str) -> Footprint:
        values = self.chapters[chapter]
        own = list(uses(chapter, values))
        facts = {x.source: Facts() if x.url else self.facts[x.source] for x in own}
        device, gpus = values.get("device", "cpu"), None  # Apple's GPUs share main memory.
        if device == "auto" or device.startswith("cuda"):
            matters = self._thorough or any(each.parameters > _LARGE for each in facts.values())
            found = self._gpus if matters else []
            found = [x for i, x in enumerate(found) if device in ("auto", "cuda", f"cuda:{i}")]
            gpus = found if found or device != "auto" else None
        costs = [_cost(use, values, facts[use.source], gpus) for use in own]
        overhead = _KERNEL_BYTES + _BYTES_PER_TOKEN * sum(x.vocabulary for x in facts.values())
        unknown = [cost.use.source for cost in costs if cost.dtype and not cost.weights]
        return Footprint(gpus, costs, overhead, unknown)


def _cost(use: Use, values: Values, model: Facts, gpus: list[_machine.Gpu] | None) -> Cost:
    known = {**values, "m": model}
    if not evaluate(use.need.when, known):
        return Cost(use)
    for name in ("samples", "states", "memory", "replies", "tokens", "training"):
        known[name] = evaluate(getattr(use.need, name), known)
    replies, training = round(known["replies"]), _STEP_SECONDS * known["training"]
    if use.url or use.part < Part.WEIGHTS:
        memory = known["memory"]
        return Cost(use, floor=memory, peak=memory, replies=replies, seconds=training)
    dtype = values.get("dtype", "auto")
    if dtype == "auto":
        is_kept = model.stored == "bfloat16" and model.parameters > _LARGE
        halves = is_kept if gpus is None else all(gpu.has_bfloat16 for gpu in gpus)
        dtype = "bfloat16" if halves else "float32"
    weights, state = BYTES[dtype] * model.parameters, BYTES["float32"] * model.width
    layer, states = state * known["samples"], state * known["states"]
    disk = states if states > in_memory_bytes() else 0
    copies, rest = (weights * (gpus is None), known["memory"]), states - disk + layer
    # A checkpoint is mapped while its weights are converted, and counts until it is closed.
    reading = model.bytes_of(Part.WEIGHTS) * (gpus is None and dtype != model.stored)
    seconds = 2 * model.parameters * known["tokens"] / _FLOPS[dtype] + training
    floor, peak = max(copies) + rest, sum(copies) + rest + layer + reading
    return Cost(use, dtype, weights, floor, peak, disk, replies, seconds)
