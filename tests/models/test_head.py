import numpy as np
import pytest
import tiny
import torch

from numutils.errors import InputError
from numutils.models import load_model, output_head
from numutils.models._anatomy import blocks


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_head_turns_the_last_block_into_the_models_logits(architecture, tiny_folder):
    model = load_model(tiny_folder(architecture), device="cpu")
    torch.manual_seed(0)
    for parameter in model.network.parameters():
        if parameter.ndim == 1:  # Norms start as the identity, which would hide a lost gain.
            parameter.add_(0.3 * torch.randn_like(parameter))
    outputs = []
    blocks(model.network)[-1].register_forward_hook(lambda *call: outputs.append(call[2]))
    logits = model.network(torch.tensor(model.encode(["ab cd 12"]))).logits[0].numpy()
    states = outputs[0][0].reshape(len(logits), -1).numpy()

    ids = [70, 5, 300, 5]
    head = output_head(model, ids)
    assert head["centres"] == (architecture in ("gpt2", "gpt_neox"))
    states = states - head["centres"] * states.mean(axis=1, keepdims=True)
    states = states / np.sqrt((states**2).mean(axis=1, keepdims=True) + head["epsilon"])
    np.testing.assert_allclose(states @ head["rows"].T + head["bias"], logits[:, ids], atol=1e-4)


@pytest.mark.parametrize("ids", [[], [-1], [10**6], [[1, 2]]])
def test_head_refuses_ids_outside_the_vocabulary(ids, tiny_model):
    with pytest.raises(InputError, match="has tokens 0 to"):
        output_head(tiny_model("gpt2"), ids)
