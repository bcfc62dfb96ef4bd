"""The first three chapters on the papers' kind of tokenizer. Random weights must earn nothing."""

import json

import pandas as pd
import pytest
import tiny
import transformers

from numutils.cli import main

SMALL = {"steps": 10, "n_train": 1200, "n_test": 200}


def run(chapter, out, **parameters):
    settings = [word for item in parameters.items() for word in ("-p", item[0], str(item[1]))]
    return main(["run", chapter, *settings, "--out", str(out)])


def verdicts(folder):
    return {c["id"]: c["verdict"] for c in json.loads((folder / "claims.json").read_text())}


def test_unrelated_models_share_no_geometry_and_the_first_may_be_an_encoder(tiny_folder, tmp_path):
    tokenizer, encoder = tiny.make_tokenizer("separate"), tmp_path / "encoder"
    sizes = {"vocab_size": len(tokenizer), "hidden_size": 24, "num_hidden_layers": 1}
    transformers.set_seed(0)
    transformers.BertForMaskedLM(transformers.BertConfig(**sizes)).save_pretrained(encoder)
    tokenizer.save_pretrained(encoder)
    others = f"{tiny_folder('gpt2')},{tiny_folder('gpt_neox')}"
    assert run("universality", tmp_path, model=encoder, models=others, n_resamples=20) == 0
    assert verdicts(tmp_path / "universality")["shared-structure"] == "not reproduced"
    assert pd.read_csv(tmp_path / "universality/figure_1.csv")["n"].eq(300).all()


@pytest.mark.parametrize(
    ("chapter", "claim"),
    [("probing", "spectral-inside"), ("cross_layer", "held-out-layer-spectral")],
)
def test_an_untrained_model_cannot_be_read(tiny_folder, tmp_path, chapter, claim):
    assert run(chapter, tmp_path, model=tiny_folder("olmo2"), models="[]", **SMALL) == 0
    assert verdicts(tmp_path / chapter)[claim] == "not reproduced"


@pytest.mark.parametrize(
    ("architecture", "parameters", "message"),
    [
        ("qwen2", {}, "writes numbers digit by digit"),
        ("llama", {"layers": "[1, 9]"}, "Layer 9 is out of range"),
        ("llama", {"contexts": "words.txt"}, "words.txt has no usable number"),
    ],
)
def test_bad_input_stops_a_chapter(
    tiny_folder, tmp_path, monkeypatch, capsys, architecture, parameters, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("There is no digit here.")
    assert run("probing", "out", model=tiny_folder(architecture), models="[]", **parameters) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out").exists()
