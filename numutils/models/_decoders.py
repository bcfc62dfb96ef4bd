"""Two ways to advance many sequences by one token: packed in one row, or padded in a batch."""

import inspect
from collections import deque
from collections.abc import Sequence
from typing import Any, Protocol

import torch

from numutils.models._attention import attending_to_visible

# These take position from `position_ids` alone and obey a ready-made mask. ALiBi, recurrent
# layers and masks built into the attention do not, so anything unlisted is padded.
PACKABLE = frozenset(
    {"gemma2", "gemma3_text", "gpt2", "gpt_neox", "llama", "mistral"}
    | {"olmo2", "olmo3", "phi3", "qwen2", "qwen3", "smollm3"}
)


class Decoder(Protocol):
    """Feeds prompts to a network. Sequences are named by their position among the prompts."""

    def step(self, tokens: dict[int, int]) -> tuple[list[int], torch.Tensor] | None:
        """Extend the sequences in `tokens`, drop the others, and perhaps start new ones.

        Returns the running sequences and their next-token logits, or None when all are done.
        """


def make_decoder(network: Any, prompts: Sequence[list[int]], max_new_tokens: int) -> Decoder:
    """The fastest decoder that is exact for this network and these prompts."""
    config = network.config
    window = getattr(config, "sliding_window", None)
    # A window that covers every whole sequence hides nothing.
    unwindowed = not window or max(map(len, prompts)) + max_new_tokens <= window
    on_cpu = network.device.type == "cpu"
    if (
        config.model_type in PACKABLE
        and config._attn_implementation in ("sdpa", "eager")
        and unwindowed
    ):
        return Packed(network, prompts, *((32, 768) if on_cpu else (128, 4096)))
    if "position_ids" not in inspect.signature(network.forward).parameters:
        return Padded(network, prompts, 1)  # Such a network may read padding as text.
    return Padded(network, prompts, 16 if on_cpu else 32)


def _cache_name(network: Any) -> str:
    """What the network calls its cache, or "". transformers renamed it during version 5."""
    accepted = inspect.signature(network.forward).parameters
    return next((name for name in ("cache", "past_key_values") if name in accepted), "")


class Packed:
    """All running sequences in one row, as a tree in which a shared prefix appears once.

    Each token has a slot in the cache, and the mask shows it only the slots of its own sequence.
    Prompts start in sorted order, so the best prefix to reuse is always the previous prompt's. A
    new one starts whenever another ends: there is no padding and no waiting for a long reply.
    Attention costs more as the row grows, so prompts also wait while `max_slots` are in use.
    """

    def __init__(
        self, network: Any, prompts: Sequence[list[int]], max_running: int, max_slots: int
    ) -> None:
        from transformers import DynamicCache

        self._network, self._prompts = network, prompts
        self._max_running, self._max_slots = max_running, max_slots
        self._waiting = deque(sorted(range(len(prompts)), key=prompts.__getitem__))
        self._cache = DynamicCache()  # With no config, it never trims to a sliding window.
        self._cache_name = _cache_name(network)
        self._size = 0
        self._slots: dict[int, list[int]] = {}
        self._previous_prompt: list[int] = []
        self._previous_slots: list[int] = []

    def step(self, tokens: dict[int, int]) -> tuple[list[int], torch.Tensor] | None:
        """See `Decoder.step`."""
        if not tokens and not self._waiting:
            return None
        self._keep_only(list(tokens))
        unread = {index: [token] for index, token in tokens.items()}
        for index in tokens:
            self._slots[index] += self._new_slots(1)
        while self._waiting and (not unread or self._has_room()):
            index = self._waiting.popleft()
            unread[index] = self._start(index)
        return list(unread), self._read(unread)

    def _has_room(self) -> bool:
        beside_one_prompt = self._size - len(self._previous_slots)
        return len(self._slots) < self._max_running and beside_one_prompt < self._max_slots

    def _new_slots(self, count: int) -> list[int]:
        self._size += count
        return list(range(self._size - count, self._size))

    def _start(self, index: int) -> list[int]:
        """Give a prompt its slots, and return those of its tokens that have not been read."""
        prompt = self._prompts[index]
        # The last token is always read afresh, for its logits.
        most = min(len(prompt) - 1, len(self._previous_prompt))
        shared = next((i for i in range(most) if prompt[i] != self._previous_prompt[i]), most)
        self._slots[index] = self._previous_slots[:shared] + self._new_slots(len(prompt) - shared)
        self._previous_prompt, self._previous_slots = prompt, list(self._slots[index])
        return prompt[shared:]

    def _keep_only(self, running: list[int]) -> None:
        """Free the slots that neither a running sequence nor the next prompt can use."""
        self._slots = {index: self._slots[index] for index in running}
        used = sorted(set(self._previous_slots).union(*self._slots.values()))
        # Freeing copies the whole cache, so let a few idle slots gather first.
        if len(used) >= 0.85 * self._size:
            return
        kept = torch.tensor(used)
        for layer in self._cache.layers:
            kept = kept.to(layer.keys.device)
            layer.keys = layer.keys.index_select(-2, kept)
            layer.values = layer.values.index_select(-2, kept)
        moved = {old: new for new, old in enumerate(used)}
        for slots in (self._previous_slots, *self._slots.values()):
            slots[:] = [moved[slot] for slot in slots]
        self._size = len(used)

    def _read(self, unread: dict[int, list[int]]) -> torch.Tensor:
        ids: list[int] = []
        positions: list[int] = []
        ends = []
        count = sum(map(len, unread.values()))
        visible = torch.zeros(count, self._size, dtype=torch.bool)
        for index, tokens in unread.items():
            slots = self._slots[index]
            visible[len(ids) : len(ids) + len(tokens), slots] = True
            ids += tokens
            positions += range(len(slots) - len(tokens), len(slots))
            ends.append(len(ids) - 1)
        visible.tril_(self._size - count)  # Slots are in reading order, so this hides the future.
        device, dtype = self._network.device, self._network.dtype
        mask = torch.zeros(visible.shape, dtype=dtype, device=device)
        mask.masked_fill_(~visible.to(device), torch.finfo(dtype).min)
        with attending_to_visible(self._network, mask):
            return self._network(
                input_ids=torch.tensor([ids], device=device),
                position_ids=torch.tensor([positions], device=device),
                attention_mask=mask[None, None],
                use_cache=True,
                logits_to_keep=torch.tensor(ends, device=device),
                **{self._cache_name: self._cache},
            ).logits[0]


class Padded:
    """Left-padded batches of prompts of similar length, which shrink as replies finish."""

    def __init__(self, network: Any, prompts: Sequence[list[int]], batch_size: int) -> None:
        self._network, self._prompts = network, prompts
        order = sorted(range(len(prompts)), key=lambda index: len(prompts[index]))
        self._waiting = deque(order[i : i + batch_size] for i in range(0, len(order), batch_size))
        self._accepted = inspect.signature(network.forward).parameters
        self._cache_name = _cache_name(network)
        self._running: list[int] = []
        self._cache: Any = None

    def step(self, tokens: dict[int, int]) -> tuple[list[int], torch.Tensor] | None:
        """See `Decoder.step`."""
        if tokens:
            self._extend(tokens)
        elif self._waiting:
            self._start(self._waiting.popleft())
        else:
            return None
        unread = slice(None) if self._cache is None else slice(-1, None)
        optional = {
            "position_ids": (self._mask.cumsum(1) - 1).clamp(min=0)[:, unread],
            "logits_to_keep": 1,
            self._cache_name: self._cache,
        }
        output = self._network(
            input_ids=self._ids[:, unread],
            attention_mask=self._mask,
            use_cache=bool(self._cache_name),
            **{name: value for name, value in optional.items() if name in self._accepted},
        )
        self._cache = output.get(self._cache_name)  # Without one, each step reads everything.
        return self._running, output.logits[:, -1]

    def _start(self, batch: list[int]) -> None:
        prompts = [self._prompts[index] for index in batch]
        width, device = max(map(len, prompts)), self._network.device
        ids = torch.tensor([[-1] * (width - len(each)) + each for each in prompts], device=device)
        self._ids, self._mask = ids.clamp(min=0), (ids >= 0).long()
        self._running, self._cache = batch, None

    def _extend(self, tokens: dict[int, int]) -> None:
        device = self._ids.device
        kept = torch.tensor([self._running.index(index) for index in tokens], device=device)
        if self._cache is not None and list(tokens) != self._running:
            self._cache.reorder_cache(kept)
        column = torch.tensor(list(tokens.values()), device=device)[:, None]
        self._ids = torch.cat([self._ids[kept], column], dim=1)
        self._mask = torch.cat([self._mask[kept], torch.ones_like(column)], dim=1)
        self._running = list(tokens)
