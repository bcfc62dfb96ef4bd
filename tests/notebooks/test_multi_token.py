import json

import pandas as pd
import pytest

from numutils.cli import main

SMALL = {"n_values": 300, "n_train": 100, "n_test": 48, "steps": 4, "band_start": 0, "layers": "2"}


@pytest.mark.parametrize("family", ["separate", "digits"])
def test_other_tokenizers_run_and_an_untrained_model_earns_no_verdict(
    family, tiny_folder, tmp_path
):
    parameters = SMALL | {"model": tiny_folder("llama", family), "device": "cpu"}
    options = [str(word) for pair in parameters.items() for word in ("-p", *pair)]
    assert main(["run", "multi_token", *options, "--out", str(tmp_path / "out")]) == 0

    results = tmp_path / "out" / "multi_token"
    figure = pd.read_csv(results / "figure_6.csv")
    assert len(figure) == 2 * 4 * 6  # Parts, methods and offsets.
    assert set(figure["offset"]) == set(range(-5, 1))
    assert set(pd.read_csv(results / "by_layer.csv")["layer"]) == {0, 2}
    claims = json.loads((results / "claims.json").read_text("utf-8"))
    assert not {claim["verdict"] for claim in claims} & {"reproduced", "partly"}
    is_excused = [claim["reason"] == "Ten digits leave no value to hold out." for claim in claims]
    assert set(is_excused) == {family == "digits"}
