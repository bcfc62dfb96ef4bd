"""Text generation: prompts to tokens, the choice of each next token, and when a reply ends."""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from jinja2 import TemplateError

from numutils.errors import InputError
from numutils.models._decoders import make_decoder
from numutils.models._loading import LanguageModel

Prompt = str | Sequence[Mapping[str, str]]


def generate(
    model: LanguageModel,
    prompts: Sequence[Prompt],
    *,
    prefills: Sequence[str] | None = None,
    max_new_tokens: int = 32,
    temperature: float = 0.0,
    seed: int = 0,
    stop: Callable[[str], bool] | None = None,
) -> Iterator[tuple[int, str, str]]:
    """Yield (position in `prompts`, text, finish reason) for each reply, in order of finishing.

    A prompt is plain text to continue, or a list of chat messages. The reply's text starts with
    its entry in `prefills`, if any. It ends at the model's end token or once `stop(text)` is true
    (finish reason "stop"), or else at `max_new_tokens` or the end of the context ("length").

    Temperature 0 is greedy. Above it, tokens are drawn from the whole distribution, with draws
    that depend only on `seed` and the prompt. The checkpoint's own top-k, top-p and repetition
    penalty are ignored, so that every model is decoded alike.
    """
    if isinstance(prompts, str):
        raise InputError("`prompts` must be a list of prompts. Put a single one in brackets.")
    prefills = [""] * len(prompts) if prefills is None else list(prefills)
    if len(prefills) != len(prompts):
        raise InputError(f"There are {len(prompts)} prompts but {len(prefills)} prefills.")
    if max_new_tokens < 1 or not 0 <= temperature < math.inf:
        raise InputError("`max_new_tokens` must be at least 1, and `temperature` at least 0.")
    if not prefills:
        return
    encoded = [_encode(model, *pair) for pair in zip(prompts, prefills, strict=True)]
    ids = [tokens for tokens, _ in encoded]
    limits = _token_limits(model, ids, max_new_tokens)
    end_tokens = _end_tokens(model)
    decode = _continuation_decoder(model.tokenizer)
    decoder = make_decoder(model.network, ids, max_new_tokens)

    replies: list[list[int]] = [[] for _ in ids]
    tokens: dict[int, int] = {}
    while True:
        # Not around the loop, where it would also cover the caller's code between replies.
        with torch.inference_mode():
            step = decoder.step(tokens)
            if step is None:
                return
            running, logits = step
            if logits.isnan().any():
                raise InputError(f"{model.name} gives NaN in {model.dtype}. Use dtype float32.")
            if temperature:
                seeds = [f"{seed} {ids[index]} {len(replies[index])}" for index in running]
                chosen = _sample(logits, temperature, seeds)
            else:
                chosen = logits.argmax(-1).tolist()
        tokens = {}
        for index, token in zip(running, chosen, strict=True):
            ended = token in end_tokens
            if not ended:
                replies[index].append(token)
            text = encoded[index][1] + decode(replies[index])
            # U+FFFD is a character whose bytes are still arriving, perhaps one more digit.
            if ended or (stop is not None and not text.endswith("\ufffd") and stop(text)):
                yield index, text, "stop"
            elif len(replies[index]) == limits[index]:
                yield index, text, "length"
            else:
                tokens[index] = token


def _encode(model: LanguageModel, prompt: Prompt, prefill: str) -> tuple[list[int], str]:
    """The tokens that the model reads, and the text that its reply has started with."""
    if isinstance(prompt, str):
        return model.encode([prompt + prefill])[0], prefill
    tokenizer = model.tokenizer
    if not tokenizer.chat_template:
        # A base model reads the messages as a document, each answer on the line after its question.
        text = "".join(
            message["content"] + ("\n" if message["role"] == "user" else "\n\n")
            for message in prompt
        )
        return model.encode([text + prefill])[0], prefill
    text = _chat_text(model, prompt)
    start = prefill
    if text.rstrip().endswith("<think>"):
        # The template has opened a reasoning block: close it, or show it as part of the reply.
        text, start = (text + "\n</think>\n\n", prefill) if prefill else (text, "<think>")
    # The template writes its own BOS token.
    return tokenizer.encode(text + prefill, add_special_tokens=False), start


def _chat_text(model: LanguageModel, messages: Sequence[Mapping[str, str]]) -> str:
    """If the template refuses a system message, as Gemma 2's does, it opens the user's turn."""
    try:
        return model.tokenizer.apply_chat_template(
            list(messages),
            add_generation_prompt=True,
            tokenize=False,
            date_string="26 Jul 2024",  # Llama 3.2's template would otherwise write today's date.
        )
    except TemplateError as error:
        if [message["role"] for message in messages[:2]] != ["system", "user"]:
            raise InputError(
                f"The chat template of {model.label} refuses a prompt ({error}). "
                "Change the prompt's messages, or the template."
            ) from None
    system, user, *rest = messages
    merged = {"role": "user", "content": f"{system['content']}\n{user['content']}"}
    return _chat_text(model, [merged, *rest])


def _token_limits(model: LanguageModel, ids: list[list[int]], max_new_tokens: int) -> list[int]:
    """How many tokens each reply may have."""
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    for position, tokens in enumerate(ids):
        if not tokens:
            raise InputError(f"Prompt {position} is empty.")
        if context and len(tokens) >= context:
            raise InputError(
                f"Prompt {position} has {len(tokens):,} tokens, and {model.name} holds "
                f"{context:,} including the reply. Shorten it or choose another model."
            )
    return [min(max_new_tokens, context - len(each)) if context else max_new_tokens for each in ids]


def _end_tokens(model: LanguageModel) -> set[int]:
    listed = model.network.generation_config.eos_token_id
    tokens = {model.tokenizer.eos_token_id, *(listed if isinstance(listed, list) else [listed])}
    return tokens - {None}


def _continuation_decoder(tokenizer: Any) -> Callable[[list[int]], str]:
    """Decodes tokens that follow other text. Alone, SentencePiece drops their leading space."""
    options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
    anchor = tokenizer.encode("a", add_special_tokens=False)
    skipped = len(tokenizer.decode(anchor, **options))
    return lambda tokens: tokenizer.decode(anchor + tokens, **options)[skipped:]


def _sample(logits: torch.Tensor, temperature: float, seeds: list[str]) -> list[int]:
    """One token a row, by inverting the cumulative distribution at that row's own draw."""
    cumulative = (logits.cpu().double() / temperature).softmax(-1).cumsum(-1)
    draws = torch.tensor([[random.Random(seed).random()] for seed in seeds], dtype=torch.double)
    return torch.searchsorted(cumulative, draws * cumulative[:, -1:], right=True)[:, 0].tolist()
