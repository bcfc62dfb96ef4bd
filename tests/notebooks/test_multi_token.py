import pandas as pd
import pytest
from stand_ins import run_paper, save_stand_in

SMALL = {"n_values": 300, "n_train": 100, "n_test": 48, "steps": 4, "layers": "2"}


@pytest.mark.parametrize(
    ("model", "family"),
    [("meta-llama/Llama-3.2-1B", "separate"), ("Qwen/Qwen3-4B-Instruct-2507", "digits")],
)
def test_other_tokenizers_run_and_an_untrained_model_earns_no_verdict(
    model, family, twins, tmp_path
):
    twin = save_stand_in(twins, model)
    claims = run_paper("multi_token", tmp_path, twins, model=twin, **SMALL).values()

    results = tmp_path / "multi_token"
    figure = pd.read_csv(results / "figure_6.csv")
    assert len(figure) == 2 * 4 * 6  # Parts, methods and offsets.
    assert set(figure["offset"]) == set(range(-5, 1))
    assert set(pd.read_csv(results / "by_layer.csv")["layer"]) == {0, 2}
    assert not {claim["verdict"] for claim in claims} & {"reproduced", "partly"}
    is_excused = [claim["reason"] == "Ten digits leave no value to hold out." for claim in claims]
    assert set(is_excused) == {family == "digits"}
