"""Changing a forward pass, and leaving the model as it was.

These stay private because the result cache cannot see that a model is being changed.
"""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch

from numutils.models._anatomy import blocks, layer_site

# Depending on the architecture and the release, a block returns its state bare or in a tuple.
_returns_tuple: dict[type, bool] = {}


@contextlib.contextmanager
def patching(
    network: Any, layer: int, vectors: torch.Tensor, strengths: torch.Tensor
) -> Iterator[None]:
    """Turn each state h at `layer` into (1 - strength) h + strength vector.

    `strengths` has one entry for each row and position; where it is zero, nothing changes.
    """

    def mix(states: torch.Tensor) -> torch.Tensor:
        return torch.lerp(states, vectors.to(states), strengths.to(states)[..., None])

    def before(_: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if args:
            return (mix(args[0]), *args[1:]), kwargs
        return args, kwargs | {"hidden_states": mix(kwargs["hidden_states"])}

    def after(_: Any, __: Any, output: Any) -> Any:
        output.last_hidden_state = mix(output.last_hidden_state)
        return output

    site = layer_site(network, layer)
    if site.is_input:
        handle = site.module.register_forward_pre_hook(before, with_kwargs=True)
    else:
        handle = site.module.register_forward_hook(after)
    with handle:
        yield


@contextlib.contextmanager
def skipping(network: Any, numbers: Iterable[int]) -> Iterator[None]:
    """These blocks, counted from 1, hand on their input and compute nothing, not even a cache.

    They keep their places in the list, since a block's place can decide its kind of attention.
    """
    stack = blocks(network)
    with contextlib.ExitStack() as undo:
        for block in (stack[number - 1] for number in numbers):
            if "forward" in vars(block):
                undo.callback(setattr, block, "forward", block.forward)
            else:
                undo.callback(delattr, block, "forward")
            block.forward = functools.partial(_hand_on, type(block), block.forward)
        yield


def _hand_on(kind: type, forward: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if kind not in _returns_tuple:
        _returns_tuple[kind] = not isinstance(forward(*args, **kwargs), torch.Tensor)
    states = args[0] if args else kwargs["hidden_states"]
    return (states, None) if _returns_tuple[kind] else states
