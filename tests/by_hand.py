"""Interventions done the slow, obvious way: one sequence, one full forward pass for each token."""

import contextlib

import torch

from numutils.models._anatomy import blocks


@contextlib.contextmanager
def changed(network, layer=None, patches=None, strength=0.0, without=None):
    """Mix `patches` (position: vector) into a layer, or undo the work of block `without`."""

    def mix(states):
        for position, vector in patches.items():
            if position < states.shape[1]:
                vector = torch.as_tensor(vector, dtype=states.dtype)
                states[0, position] = (1 - strength) * states[0, position] + strength * vector

    def undo(_, args, output):
        return args[0] if isinstance(output, torch.Tensor) else (args[0], *output[1:])

    stack = blocks(network)
    with contextlib.ExitStack() as hooks:
        if patches:
            module = stack[layer] if layer < len(stack) else network.get_output_embeddings()
            hooks.enter_context(module.register_forward_pre_hook(lambda _, args: mix(args[0])))
        if without:
            hooks.enter_context(stack[without - 1].register_forward_hook(undo))
        yield


@torch.no_grad()
def logits(network, tokens):
    return network(torch.tensor([tokens]), use_cache=False).logits[0]


def greedy(network, prompt, count):
    tokens = list(prompt)
    for _ in range(count):
        tokens.append(int(logits(network, tokens)[-1].argmax()))
    return tokens[len(prompt) :]
