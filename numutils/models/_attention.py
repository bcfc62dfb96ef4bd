"""Attention over a packed row, which skips the parts that its mask would hide."""

import contextlib
import functools
from collections.abc import Iterator
from contextvars import ContextVar
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch
from transformers import AttentionInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward

_NAME = "numutils_grouped"
# Fewer would gather the same keys again and again. More would bring back the hidden ones.
_GROUP_ROWS = 48


class _Group(NamedTuple):
    rows: slice
    columns: torch.Tensor  # The slots that any of these rows sees
    mask: torch.Tensor


_groups: ContextVar[list[_Group]] = ContextVar("groups")


@contextlib.contextmanager
def attending_to_visible(network: Any, mask: torch.Tensor) -> Iterator[None]:
    """For one pass under this additive mask (rows by slots). The results do not change."""
    config = network.config
    if config._attn_implementation != "sdpa" or network.device.type != "cpu":
        yield  # On a GPU, one large product is faster than several small ones.
        return
    groups = []
    for start in range(0, len(mask), _GROUP_ROWS):
        rows = slice(start, start + _GROUP_ROWS)
        columns = (mask[rows] == 0).any(dim=0).nonzero()[:, 0]
        groups.append(_Group(rows, columns, mask[rows][:, columns]))
    _register()
    token = _groups.set(groups)
    config._attn_implementation = _NAME
    try:
        yield
    finally:
        config._attn_implementation = "sdpa"
        _groups.reset(token)


@functools.cache
def _register() -> None:
    AttentionInterface.register(_NAME, _attend)


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    n_heads, n_shared = query.shape[1], query.shape[1] // key.shape[1]
    parts = []
    for rows, columns, mask in _groups.get():
        # Heads that share their keys are stacked as extra rows, which saves copying the keys.
        stacked = query[:, :, rows].reshape(1, key.shape[1], -1, query.shape[-1])
        visible = key.index_select(2, columns), value.index_select(2, columns)
        output, _ = sdpa_attention_forward(
            SimpleNamespace(), stacked, *visible, mask.repeat(n_shared, 1)[None, None], **options
        )
        by_head = output[0].unflatten(0, (n_shared, -1)).permute(1, 2, 0, 3)
        parts.append(by_head.reshape(1, len(mask), n_heads, -1))
    return torch.cat(parts, dim=1), None
