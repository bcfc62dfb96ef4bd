"""Splices against a plain run of transformers, one trial at a time."""

import numpy as np
import pytest
import tiny
import torch

from numutils.errors import InputError
from numutils.models import Splice, generate, prompt_tokens, spliced_answers
from numutils.models._anatomy import blocks


def likeliest(model, donor, host, cut, layer):
    """The next token after a splice, with every block run and one hook."""
    network = model.network

    def hidden(ids):
        return network(torch.tensor([ids]), output_hidden_states=True).hidden_states[layer]

    start = torch.cat([hidden(donor), hidden(host)[:, cut:]], dim=1)
    if layer == model.n_layers:
        return int(network.get_output_embeddings()(start[0, -1]).argmax())
    with blocks(network)[layer].register_forward_pre_hook(lambda _, args: (start, *args[1:])):
        return int(network(torch.tensor([donor + host[cut:]])).logits[0, -1].argmax())


@pytest.mark.parametrize("architecture", ["gpt2", "gpt_neox", "llama", "gemma3_text"])
def test_a_splice_writes_what_a_plain_run_writes(tiny_model, architecture):
    model = tiny_model(architecture)
    rng = np.random.default_rng(0)
    donors = [[5, 6, *rng.integers(2, 200, size).tolist()] for size in (1, 4)]
    # The hosts end alike, and the last is longer than Gemma's window.
    hosts = [[5, 6, *rng.integers(2, 200, size).tolist(), 7, 8] for size in (2, 3, tiny.WINDOW)]
    splices, expected = [], []
    for layer in range(4):
        for donor, host in zip(donors * 2, hosts, strict=False):
            cut, written = len(host) - 2, []
            for _ in range(3):
                written.append(likeliest(model, donor, host + written, cut, layer))
            ends = model.tokenizer.convert_ids_to_tokens(written[2])[0] not in "0123456789"
            splices += [Splice(donor, host, cut, written[:2])]
            splices += [Splice(donor, host, cut, [written[0], written[1] ^ 1])]
            expected += [ends, False]
    result = spliced_answers(model, splices)
    own_layer = np.concatenate([result[layer][6 * layer : 6 * layer + 6] for layer in range(4)])
    assert own_layer.tolist() == expected and any(expected)
    assert (result[0] != result[3]).any()


def test_prompt_tokens_are_what_generation_reads(tiny_model):
    model = tiny_model("llama")
    chat = [{"role": "user", "content": "3 plus 4"}]
    ids = prompt_tokens(model, chat, "Answer:")
    assert model.tokenizer.decode(ids) == "<s>user: 3 plus 4\nassistant:\nAnswer:"
    [(_, reply, _)] = generate(model, [chat], prefills=["Answer:"], max_new_tokens=1)
    first = model.network(torch.tensor([ids])).logits[0, -1].argmax()
    assert reply == "Answer:" + model.tokenizer.decode([first])


def test_no_splices_give_no_rows_and_a_bad_one_is_refused(tiny_model):
    model = tiny_model("llama")
    assert spliced_answers(model, [], [1])[1].shape == (0,)
    for bad in (Splice([], [3, 4], 1, [5]), Splice([2], [3, 4], 2, [5]), Splice([2], [3], 0, [])):
        with pytest.raises(InputError, match="A splice needs"):
            spliced_answers(model, [bad])
