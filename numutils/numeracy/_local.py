"""Replies from a model that runs in this process."""

from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from numutils.numeracy._backend import Deliver, Reply, Request, digest
from numutils.numeracy._stopping import answer_is_complete

if TYPE_CHECKING:
    from numutils.models import LanguageModel

# A change to any of these may change a reply, so it retires the logged ones.
_SOURCES = (
    "models/_generation.py",
    "models/_decoders.py",
    "models/_attention.py",
    "numeracy/_stopping.py",
)


class Local:
    """A transformers model. Its weights load only if there is something to answer."""

    def __init__(
        self, model: "LanguageModel", *, temperature: float, seed: int, max_new_tokens: int
    ) -> None:
        self.name = model.name
        self._model = model
        self._sampling: dict[str, Any] = {
            "temperature": temperature,
            "seed": seed if temperature else 0,  # Greedy replies serve every seed.
            "max_new_tokens": max_new_tokens,
        }
        sources = [files("numutils").joinpath(name).read_text("utf-8") for name in _SOURCES]
        self.settings: dict[str, Any] = {
            "weights": model._random or "trained",  # A randomised control keeps its name.
            "revision": model.revision,
            "dtype": model.dtype,
            **self._sampling,
            "prefill": "continued",
            "code": digest(sources)[:12],
        }

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        """Generate a reply to each request, stopping at the end of its answer."""
        from numutils.models import generate

        for position, text, reason in generate(
            self._model,
            [request.prompt for request in requests],
            prefills=[request.prefill for request in requests],
            stop=answer_is_complete,
            **self._sampling,
        ):
            deliver(position, Reply(text, reason))
