"""Many sequences in one row, with every shared prefix written once.

A causal model's state at a token depends only on the tokens before it. So sequences can be laid
out as a tree: each token keeps its own position and attends to its ancestors alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch


@dataclass
class Pack:
    """`paths[i]` lists where in the row the tokens of sequence `members[i]` are."""

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    members: list[int] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)

    def inputs(self, device: str, dtype: torch.dtype) -> dict[str, Any]:
        """The arguments of a forward pass."""
        tokens = torch.tensor([self.tokens], device=device)
        if self.positions == list(range(len(self.tokens))):
            return {"input_ids": tokens, "use_cache": False}  # One branch needs no special mask.
        sees = np.eye(len(self.tokens), dtype=bool)
        parents = {
            child: parent
            for path in self.paths
            for parent, child in zip(path, path[1:], strict=False)
        }
        for child in sorted(parents):
            sees[child] |= sees[parents[child]]
        mask = torch.zeros(sees.shape, dtype=dtype)
        mask.masked_fill_(torch.from_numpy(~sees), torch.finfo(dtype).min)
        return {
            "input_ids": tokens,
            "position_ids": torch.tensor([self.positions], device=device),
            "attention_mask": mask[None, None].to(device),
            "use_cache": False,
        }


def pack(sequences: Sequence[Sequence[int]], size: int) -> list[Pack]:
    """Rows of at most `size` tokens. A longer sequence gets its own row, so 0 packs nothing."""
    return list(each_pack(sequences, size))


def each_pack(sequences: Sequence[Sequence[int]], size: int) -> Iterator[Pack]:
    """The same rows, made one at a time."""
    row = Pack()
    previous: Sequence[int] = []
    for member in sorted(range(len(sequences)), key=lambda index: tuple(sequences[index])):
        sequence = [int(token) for token in sequences[member]]
        shared = 0
        while shared < min(len(previous), len(sequence)) and previous[shared] == sequence[shared]:
            shared += 1
        if row.members and len(row.tokens) + len(sequence) - shared > size:
            yield row
            row, shared = Pack(), 0
        path = row.paths[-1][:shared] if shared else []
        path += range(len(row.tokens), len(row.tokens) + len(sequence) - shared)
        row.tokens += sequence[shared:]
        row.positions += range(shared, len(sequence))
        row.members.append(member)
        row.paths.append(path)
        previous = sequence
    if row.members:
        yield row
