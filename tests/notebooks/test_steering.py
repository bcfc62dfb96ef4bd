"""The steering chapter on tiny models that have learnt chosen answers by heart."""

import json

import pandas as pd
import tiny
import torch
from stand_ins import assert_replays, run_paper

from numutils.cli import main
from numutils.models import load_model
from numutils.probes import split_values
from numutils.steering import answer_form, draw_problems

SIZES = {"train": 60, "validation": 12, "test": 24}
SETTINGS = {f"n_{part}": size for part, size in SIZES.items()} | {
    "probe_steps": 20,
    "patch_steps": 20,
    "blocks_above": "0,1",
    "alphas": "0.3,0.9",
    "min_errors": 4,
    "device": "cpu",
}


def model_that_knows(folder, architecture, every, shares=(0.15, 0.3)):
    """It knows the answer to every nth validation and test problem of each operation."""
    model = load_model(tiny.save_tiny(folder / "start", architecture), device="cpu")
    form = answer_form(model)
    count = len(form.results)
    split = split_values(count, *(round(share * count) for share in shares))
    results = {part: values + form.results.start for part, values in split.items()}
    known = [
        draw_problems(operation, results, SIZES).query("part != 'train'")[::n]
        for operation, n in every.items()
    ]
    rows = [torch.tensor([*ids, 1]) for ids in form.encode(pd.concat(known))]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    labels = torch.full_like(ids, -100)
    for label, row in zip(labels, rows, strict=True):
        label[len(row) - form.length - 1 : len(row)] = row[-form.length - 1 :]
    network = model.network.requires_grad_(True)
    optimiser = torch.optim.Adam(network.parameters(), 1e-2)
    places = torch.arange(min(map(len, rows)) - form.length - 2, ids.shape[1] - 1)
    for _ in range(400):
        logits = network(ids, logits_to_keep=places, use_cache=False).logits
        loss = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), labels[:, places + 1].ravel()
        )
        if loss < 0.005:
            break
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    network.save_pretrained(folder / "taught")
    model.tokenizer.save_pretrained(folder / "taught")
    return folder / "taught"


def run(out, **settings):
    pairs = [word for pair in (SETTINGS | settings).items() for word in ("-p", *map(str, pair))]
    assert not main(["run", "steering", *pairs, "--out", str(out)])
    claims = json.loads((out / "steering" / "claims.json").read_text())
    return {claim["id"]: claim for claim in claims}, tables_in(out)


def tables_in(out):
    tables = {path.stem: pd.read_csv(path) for path in (out / "steering").glob("*.csv")}
    assert not any(table.empty for table in tables.values())
    return tables


def test_the_paper_profiles_four_operations_with_one_token_results(tmp_path, twins):
    every = {"addition": 1, "multiplication": 2, "division": 2}
    model = model_that_knows(tmp_path, "llama", every, shares=(0.1, 0.15))
    sizes = {f"n_{part}": size for part, size in SIZES.items()}
    sizes |= {"n_sums": 10, "probe_steps": 5, "patch_steps": 5, "param_sin_width": 32}
    sizes |= {"figure_9_share": 0.0001}
    claims = run_paper("steering", tmp_path, twins, model=model, min_errors=4, **sizes)
    tables = tables_in(tmp_path)
    assert tables["figure_7"]["operation"].nunique() == 4
    for name in ("figure_9", "controls", "dropped_layers"):
        assert set(tables[name]["operation"]) == {"multiplication", "division"}
    assert tables["accuracy"]["accuracy"].tolist() == [1, 0, 0.5, 0.5]
    assert tables["controls"].groupby("patch").size().tolist() == [2] * 11
    assert "No early layer" in claims.pop("dropping-helps")["reason"]  # The model is too shallow.
    assert all(claim["measured"] is not None for claim in claims.values())
    page = (tmp_path / "steering.ipynb").read_text()
    assert "In addition, the model makes no errors" in page
    assert "In subtraction, the model cannot do" in page
    assert_replays("steering", tmp_path, tmp_path / "again")


def test_one_probe_serves_the_harder_operations_and_the_recipes_read_and_steer(tmp_path):
    every = {"multiplication": 1, "three terms": 2, "long division": 2}
    settings = {"one_probe": "true", "n_top_layers": 2}
    settings |= {"figure_7_share": 0.0002, "figure_9_share": 0.0001}
    settings |= {"constrain_patches": "false", "patch_stride": 10, "operations": ",".join(every)}
    model = model_that_knows(tmp_path, "llama", every)
    claims, tables = run(tmp_path, model=model, **settings)
    assert tables["accuracy"]["accuracy"].tolist() == [1, 0.5, 0.5]
    assert set(tables["controls"]["operation"]) == {"three terms", "long division"}
    assert tables["patch_probes"]["probe"].tolist() == ["param-sin", "sin"]
    assert tables["figure_7"].groupby("recipe")["probe"].nunique().to_dict() == {
        "figure-7": 3,
        "short": 6,
    }
    answers = pd.read_parquet(tmp_path / "steering/measurements/answers.parquet")
    products = answers.query("operation == 'multiplication' and part == 'test'")
    assert claims["result-is-readable"]["n"] == products["result"].nunique()
    offered = pd.read_parquet(tmp_path / "steering/measurements/unaided_tuning.parquet")
    untouched = offered.query("alpha == 0")
    assert len(untouched) == 2 * SIZES["validation"]
    assert untouched["after"].equals(untouched["correct"])


def test_a_model_that_cannot_do_the_arithmetic_decides_nothing(tmp_path, tiny_folder):
    claims, tables = run(tmp_path, model=tiny_folder("llama"), layers=1, blocks_above=0)
    assert {claim["verdict"] for claim in claims.values()} == {"inconclusive"}
    assert all("cannot do this arithmetic" in claim["reason"] for claim in claims.values())
    assert "figure_7" in tables
    assert not {"figure_9", "figure_19"} & set(tables)
    assert_replays("steering", tmp_path, tmp_path / "again")


def test_a_model_that_makes_no_errors_leaves_nothing_to_fix(tmp_path):
    claims, tables = run(tmp_path, model=model_that_knows(tmp_path, "qwen2", {"multiplication": 1}))
    for name in ("hidden-results", "steering-fixes-errors", "dropping-helps"):
        assert claims[name]["verdict"] == "inconclusive"
        assert "no errors to fix" in claims[name]["reason"]
    assert "no errors" not in claims["result-is-readable"]["reason"]
    assert "figure_9" not in tables
