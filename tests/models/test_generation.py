"""`generate` against transformers' own generation, one prompt at a time."""

import copy
import dataclasses
from collections import Counter

import pytest
import tiny
import torch
import transformers
from scipy.stats import chisquare
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from numutils.errors import InputError
from numutils.models import _attention, _decoders, _generation, generate, load_model

INSTRUCTION = "Work out this sum, and write only the result: "
PROMPTS = [
    *(f"{INSTRUCTION}{7**n} + {n}" for n in range(5)),
    f"{INSTRUCTION}7 + 1",  # a repeat
    f"{INSTRUCTION}7",  # a prefix of another
    "Work out ४२ + ७",
    "x",
    "The result of 12 * 34 is",
]
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "2 + 3?"}]


def replies(model, prompts, **options):
    found = sorted(generate(model, prompts, **options))
    assert [index for index, _, _ in found] == list(range(len(prompts)))
    return [(text, reason) for _, text, reason in found]


def alone(model, ids, count, stop=lambda text: False):
    output = model.network.generate(
        torch.tensor([ids]),
        attention_mask=torch.ones(1, len(ids)),
        max_new_tokens=count,
        do_sample=False,
    )[0, len(ids) :].tolist()
    for size in range(1, len(output) + 1):
        text = model.tokenizer.decode(output[:size], skip_special_tokens=True)
        if output[size - 1] == 1 or (stop(text) and not text.endswith("\ufffd")):
            return text, "stop"
    return text, "length"


def ragged(text):
    """Ends replies at unrelated lengths, so that rows leave and join in mid-flight."""
    return sum(text.encode()) % 4 == 0


def assert_matches_transformers(model):
    expected = [alone(model, model.tokenizer.encode(text), 8, ragged) for text in PROMPTS]
    assert len(set(expected)) > 2
    assert replies(model, PROMPTS, max_new_tokens=8, stop=ragged) == expected


def use(monkeypatch, decoder, *limits):
    monkeypatch.setattr(_generation, "make_decoder", lambda net, ids, _: decoder(net, ids, *limits))


def with_tokenizer(model, **settings):
    other = dataclasses.replace(model, tokenizer=copy.deepcopy(model.tokenizer))
    for name, value in settings.items():
        setattr(other.tokenizer, name, value)
    return other


@pytest.fixture
def reads():
    """`reads(model)` is a list that gains the token ids of each forward pass."""
    hooks = []

    def watch(model):
        seen = []
        embeddings = model.network.get_input_embeddings()
        hooks.append(embeddings.register_forward_pre_hook(lambda _, ids: seen.append(ids[0])))
        return seen

    yield watch
    for hook in hooks:
        hook.remove()


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_greedy_text_equals_transformers(tiny_model, architecture):
    assert_matches_transformers(tiny_model(architecture))


@pytest.mark.parametrize("architecture", sorted(_decoders.PACKABLE))
def test_packing_is_exact_in_every_architecture_that_uses_it(tmp_path, monkeypatch, architecture):
    # The row grows longer than both the context and the window; no single sequence does.
    settings = {"max_position_embeddings": 64, "sliding_window": 64, "head_dim": 8}
    model = load_model(tiny.save_tiny(tmp_path, architecture, "digits", **settings), device="cpu")
    use(monkeypatch, _decoders.Packed, 4, 60)
    assert_matches_transformers(model)


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [("bloom", {}), ("mamba", {}), ("rwkv", {}), ("gpt2", {}), ("mistral", {"sliding_window": 5})],
)
def test_padding_is_exact_with_alibi_recurrence_and_windows(
    tmp_path, monkeypatch, architecture, settings
):
    model = load_model(tiny.save_tiny(tmp_path, architecture, "digits", **settings), device="cpu")
    if architecture == "gpt2":
        use(monkeypatch, _decoders.Padded, 3)
    assert_matches_transformers(model)


def test_each_shared_prefix_is_read_once(tiny_model, reads):
    model = tiny_model("llama")
    prompts = [f"{start}{n} + {n} =" for n in range(100, 160) for start in (INSTRUCTION, "Add ")]
    seen = reads(model)
    replies(model, prompts, max_new_tokens=1)
    prefixes = {tuple(ids[: n + 1]) for ids in model.encode(prompts) for n in range(len(ids))}
    assert sum(ids.numel() for ids in seen) == len(prefixes)


@pytest.mark.parametrize("architecture", ["qwen2", "gemma3_text"])
def test_finished_replies_cost_nothing_more(tiny_model, reads, architecture):
    model = tiny_model(architecture)
    seen, calls = reads(model), []
    replies(model, PROMPTS, max_new_tokens=8, stop=lambda text: calls.append(text) or ragged(text))
    assert seen[-1].numel() < seen[1].numel() <= len(PROMPTS)
    assert not any(text.endswith("\ufffd") for text in calls)


def test_a_digit_split_over_tokens_is_never_cut(tiny_model, monkeypatch):
    model = tiny_model("qwen2")
    script = model.tokenizer.encode("४२!४")
    assert len(model.tokenizer.encode("४")) == 3

    class Scripted:
        def __init__(self, *_):
            self.logits = iter(torch.eye(len(model.tokenizer))[script])

        def step(self, tokens):
            started, self.started = hasattr(self, "started"), True
            return None if started and not tokens else ([0], next(self.logits)[None])

    use(monkeypatch, Scripted)
    assert replies(model, ["x"], stop=lambda text: not text.isdigit()) == [("४२!", "stop")]


def test_the_end_token_ends_a_reply_and_is_left_out(tiny_model):
    model = dataclasses.replace(tiny_model("llama"))
    ids = torch.tensor(model.encode(["x"]))
    first, second = model.network.generate(ids, max_new_tokens=2, do_sample=False)[0, -2:].tolist()
    model.network.generation_config.eos_token_id = [1, second]
    assert replies(model, ["x"]) == [(model.tokenizer.decode([first]), "stop")]


def test_a_chat_has_one_start_token_and_continues_its_prefill(tiny_model):
    model = tiny_model("llama")
    ids = model.tokenizer.encode("system: Be brief.\nuser: 2 + 3?\nassistant:\nAnswer:")
    assert ids.count(model.tokenizer.bos_token_id) == 1
    text, reason = alone(model, ids, 6)
    found = replies(model, [CHAT], prefills=["Answer:"], max_new_tokens=6)
    assert found == [("Answer:" + text, reason)]


def test_a_model_without_a_chat_template_reads_the_messages_as_text(tiny_model):
    model = with_tokenizer(tiny_model("llama"), chat_template=None)
    expected = alone(model, model.tokenizer.encode("Be brief.\n\n2 + 3?\n"), 6)
    assert replies(model, [CHAT], max_new_tokens=6) == [expected]


def test_a_refused_system_message_opens_the_users_turn(tiny_model):
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}"
    model = with_tokenizer(tiny_model("qwen2"), chat_template=refusal + "{{ messages[0].content }}")
    expected = alone(model, model.tokenizer.encode("Be brief.\n2 + 3?"), 6)
    assert replies(model, [CHAT], max_new_tokens=6) == [expected]


def test_a_reasoning_block_that_the_template_opens_is_shown_or_closed(tiny_model, reads):
    model = with_tokenizer(tiny_model("qwen2"), chat_template="{{ messages[-1].content }}<think>")
    assert replies(model, [CHAT], max_new_tokens=1)[0][0].startswith("<think>")
    seen = reads(model)
    replies(model, [CHAT], prefills=["Answer:"], max_new_tokens=1)
    assert model.tokenizer.decode(seen[0][0]).endswith("</think>\n\nAnswer:")


def test_sentencepiece_keeps_the_space_before_a_reply():
    backend = Tokenizer(models.WordLevel({"▁a": 0, "▁42": 1}, unk_token="▁a"))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend)
    assert tokenizer.decode([1]) == "42"
    assert _generation._continuation_decoder(tokenizer)([1]) == " 42"


@pytest.mark.parametrize("architecture", ["llama", "gemma3_text"])
def test_samples_depend_on_the_seed_and_not_on_the_batch(tiny_model, architecture):
    model, options = tiny_model(architecture), {"temperature": 0.7, "max_new_tokens": 5}
    together = replies(model, PROMPTS, **options)
    assert together == [replies(model, [prompt], **options)[0] for prompt in PROMPTS]
    assert together != replies(model, PROMPTS, seed=1, **options)


def test_samples_follow_the_tempered_distribution():
    weights = torch.tensor([0.0, 1, 2, 3, 0])
    drawn = _generation._sample(weights.log().expand(2800, -1), 0.5, [*map(str, range(2800))])
    counts = Counter(drawn)
    assert set(counts) == {1, 2, 3}
    assert chisquare([counts[1], counts[2], counts[3]], [200, 800, 1800]).pvalue > 0.001


def test_a_reply_ends_with_the_context(tmp_path):
    model = load_model(tiny.save_tiny(tmp_path, "gpt2", max_position_embeddings=8), device="cpu")
    assert replies(model, ["?" * 6]) == [alone(model, model.tokenizer.encode("?" * 6), 2)]
    with pytest.raises(InputError, match="Prompt 1 has 8 tokens"):
        replies(model, ["?", "?" * 8])


def test_nan_is_refused(tiny_model):
    model = dataclasses.replace(tiny_model("llama"))
    model.network.get_output_embeddings().weight[5] = torch.nan
    with pytest.raises(InputError, match="NaN"):
        replies(model, ["x"])


@pytest.mark.parametrize(
    ("prompts", "options", "message"),
    [
        ("x", {}, "list of prompts"),
        ([""], {}, "is empty"),
        (["x"], {"prefills": []}, "1 prompts but 0 prefills"),
        (["x"], {"max_new_tokens": 0}, "at least 1"),
        (["x"], {"temperature": -1}, "at least 0"),
    ],
)
def test_bad_input(tiny_model, prompts, options, message):
    with pytest.raises(InputError, match=message):
        replies(tiny_model("gpt2"), prompts, **options)


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "gpt_neox"])
def test_grouped_attention_gives_each_prompt_its_own_logits(tiny_model, architecture):
    model = tiny_model(architecture)
    prompts = model.encode([f"{i % 3} + {i} + {i * 7} - {i * 3} =" for i in range(30)])
    decoder = _decoders.make_decoder(model.network, prompts, 1)
    with torch.inference_mode():
        running, logits = decoder.step({})
        alone = [model.network(torch.tensor([prompts[i]])).logits[0, -1] for i in running]
    assert decoder._size > 2 * _attention._GROUP_ROWS
    torch.testing.assert_close(logits, torch.stack(alone), atol=1e-4, rtol=1e-4)
    assert model.network.config._attn_implementation == "sdpa"
