"""The `paper` profiles, run on a tiny random-weight twin of each of their models."""

import functools
import itertools
import json
import os
import random
import re
import sys
from collections import Counter
from unittest import mock

import pytest
import tiny
import torch
import transformers

from numutils._runs._profiles import plan
from numutils._runs.planning._estimate import Estimate
from numutils._runs.planning._needs import model_uses, with_defaults
from numutils._sources import DATA
from numutils._storage._settings import cache_dir
from numutils.cli import main

# By the start of the Hub name: the architecture, and how its tokenizer writes numbers.
KINDS = {
    "meta-llama/Llama-3": ("llama", "separate"),
    "allenai/OLMo-2": ("olmo2", "separate"),
    "allenai/Olmo-3": ("olmo3", "separate"),
    "microsoft/phi-4": ("phi3", "separate"),
    "microsoft/Phi-4": ("phi3", "separate"),
    "google/gemma-3": ("gemma3", "digits"),
    "Qwen/Qwen3": ("qwen3", "digits"),
    "bigscience/bloomz": ("bloom", "fused"),
}
# The profiles compare 1,000 numbers with as many words, from the 2,000th on.
WORDS = ["".join(letters) for letters in itertools.product("abcdefghijklmno", repeat=3)]
_MODELS = ("model", "models", "source_model", "target_model")
# All that a test may change besides. Rates, temperatures, tiers and wordings stay the paper's.
_NAMES_AND_DATA = {*_MODELS, "encoders", "vocabularies", "items"}
_SIZES = {
    "steps",
    "sin_steps",
    "patience",
    "probe_steps",
    "figure_9_share",
    "sample_sizes",
    "patch_steps",
    "layers",
    "param_sin_width",
    "min_errors",
}
_SIZES |= {"scripts", "formats", "protocol_scripts", "protocol_formats"}
make_tokenizer = functools.cache(lambda family: tiny.make_tokenizer(family, WORDS))


@functools.cache
def save_stand_in(root, name):
    """Write the twin of the Hub model `name` to a folder of that name, in bfloat16 as most are."""
    [(architecture, family)] = [kind for start, kind in KINDS.items() if name.startswith(start)]
    tokenizer = make_tokenizer(family)
    settings = {
        "vocab_size": len(tokenizer),
        "hidden_size": 32,
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
        "initializer_range": 0.2,
        "bos_token_id": 0,
        "eos_token_id": 1,
        "pad_token_id": 1,
    }
    if architecture != "bloom":
        settings |= {"intermediate_size": 64, "num_key_value_heads": 2}
        settings["max_position_embeddings"] = 4096
    if architecture in ("olmo3", "gemma3"):
        # As in the real ones, a prompt may be longer than Gemma's window but not than Olmo's.
        settings["sliding_window"] = tiny.WINDOW if architecture == "gemma3" else 4096
        settings["layer_types"] = ["sliding_attention", "full_attention", "sliding_attention"]
    if architecture in ("qwen3", "gemma3"):
        settings["head_dim"] = 16  # Wider than the hidden size divided among the heads.
    if architecture == "gemma3":  # The 4B model also reads images, and nests its text model.
        vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
        vision |= {"num_attention_heads": 1, "image_size": 4, "patch_size": 2}
        settings = {"text_config": settings, "vision_config": vision, "mm_tokens_per_image": 4}
    torch.manual_seed(sum(name.encode()))
    config = transformers.AutoConfig.for_model(architecture, **settings)
    network = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    folder = root / name.split("/")[1]
    network.save_pretrained(folder, max_shard_size="200KB")
    tokenizer.save_pretrained(folder)
    if architecture == "bloom" or not any(mark in name for mark in ("nstruct", "-it", "phi-4")):
        (folder / "chat_template.jinja").unlink()
    return folder


def run_paper(chapter, out, twins, server=None, **changes):
    """Run the profile with twins from the folder `twins`, and hold its plan to what happened.

    Served models are asked through the mock `server`. Returns the claims by their ids.
    """
    assert all(x in _NAMES_AND_DATA | _SIZES or x.startswith(("n_", "max_")) for x in changes)
    settings = _stand_in_settings(chapter, twins, server) | changes
    pairs = [
        (name, json.dumps(value, default=str) if isinstance(value, list | dict) else str(value))
        for name, value in settings.items()
    ]
    values = with_defaults(plan([chapter], "paper", pairs))[chapter]

    options = [word for pair in pairs for word in ("-p", *pair)]
    # At the paper's sizes every set of states is mapped from a file, so map these too.
    with mock.patch.dict(os.environ, NUMUTILS_IN_MEMORY_GB="0"):
        assert main(["run", chapter, "--profile", "paper", *options, "--out", str(out)]) == 0

    record = json.loads((out / chapter / "run.json").read_text("utf-8"))
    files = (path for path in (out / chapter).rglob("*") if path.is_file())
    assert record["files"] == sorted(x.relative_to(out / chapter).as_posix() for x in files)
    planned = {source.name for source in model_uses({chapter: values})}
    assert {model["name"] for model in record["models"]} == planned
    check_plan(chapter, values, server)
    claims = json.loads((out / chapter / "claims.json").read_text("utf-8"))
    return {claim["id"]: claim for claim in claims}


def assert_replays(chapter, out, again):
    """With no model, no network and an empty cache, the run in `out` gives the same files."""
    empty = {"HF_HOME": again / "hub", "NUMUTILS_CACHE_DIR": again / "cache", "HF_HUB_OFFLINE": 1}
    # A folder of this name comes before the installed package, so no model can be loaded.
    (again / "path/transformers").mkdir(parents=True)
    (again / "path/transformers/__init__.py").write_text("raise ImportError('No models here.')")
    empty["PYTHONPATH"] = os.pathsep.join([str(again / "path"), *sys.path])
    with mock.patch.dict(os.environ, {name: str(value) for name, value in empty.items()}):
        assert main(["run", chapter, "--replay", str(out), "--out", str(again)]) == 0
    for path in [out / chapter / "claims.json", *(out / chapter).glob("*.csv")]:
        assert (again / chapter / path.name).read_text("utf-8") == path.read_text("utf-8"), (
            path.name
        )
        assert (
            not re.search(r"\d%? (points? )?\([-−+]?[\d.]+%? to ", path.read_text("utf-8"))
            or path.suffix == ".json"
        )


def _stand_in_settings(chapter, twins, server):
    profile = plan([chapter], "paper", [])[chapter]
    served = profile.get("endpoint", {})

    def twin(name):
        return name if name in served else str(save_stand_in(twins, name))

    settings = {"device": "cpu"} if "device" in with_defaults({chapter: {}})[chapter] else {}
    for name in profile.keys() & _MODELS:
        value = profile[name]
        settings[name] = list(map(twin, value)) if isinstance(value, list) else twin(value)
    if served:
        settings["endpoint"] = dict.fromkeys(served, server.url)
        lent = profile["tokenizer_of"].items()
        settings["tokenizer_of"] = {model: save_stand_in(twins, name) for model, name in lent}
    if "running_text" in profile:
        settings["running_text"] = [_running_text(twins)]
    if "contexts" in profile:
        settings["contexts"] = [DATA / "contexts" / "arithmetic.txt"]
    return settings


def _running_text(folder):
    """Lines of words that the twins know, drawn at random."""
    draws = random.Random(0)
    lines = (" ".join(draws.choices(WORDS[:330], k=12)) for _ in range(150))
    (folder / "words.txt").write_text("\n".join(lines))
    return folder / "words.txt"


def check_plan(chapter, values, server):
    """Hold the chapter's coarse `needs` to the states that it wrote and the requests it sent."""
    with mock.patch.dict(os.environ, NUMUTILS_IN_MEMORY_GB="0"):
        plan = Estimate({chapter: values})
    written = [path.stat().st_size for path in (cache_dir() / "arrays").glob("*.rows")]
    disk = max(cost.disk for cost in plan.costs)
    # A replay keeps every token, and the twins' tokenizers spell most words letter by letter.
    assert max(written, default=0) / 5 <= disk <= 1.5 * sum(written)
    received = Counter(body["model"] for body in server.bodies) if server else {}
    planned = {cost.use.source.name: cost.replies for cost in plan.costs if cost.use.url}
    assert planned == pytest.approx(received, rel=0.5)
