"""Listening to a forward pass, and leaving the model as it was."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from numutils.models._anatomy import Site


@contextlib.contextmanager
def listening(
    sites: Mapping[str, Site], hear: Callable[[str, torch.Tensor], None]
) -> Iterator[None]:
    """Call `hear(name, tensor)` whenever the forward pass crosses one of the sites."""

    def before(name: str, _: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        hear(name, sites[name].select(args[0] if args else kwargs["hidden_states"]))

    def after(name: str, _: Any, __: Any, output: Any) -> None:
        # Depending on the module and the release, the output is a tensor or leads a tuple.
        hear(name, sites[name].select(output if isinstance(output, torch.Tensor) else output[0]))

    with contextlib.ExitStack() as hooks:
        for name, site in sites.items():
            if site.is_input:
                hook = functools.partial(before, name)
                handle = site.module.register_forward_pre_hook(hook, with_kwargs=True)
            else:
                handle = site.module.register_forward_hook(functools.partial(after, name))
            hooks.callback(handle.remove)
        yield
