import pandas as pd
import pytest
from clockwork import save_clockwork
from stand_ins import WORDS, assert_replays, run_paper, save_stand_in

SMALL = {"n_train": 100, "n_test": 48, "n_words": 200, "layers": "1"}


def test_an_untrained_model_cannot_be_read_by_tools_that_read_planted_waves(twins, tmp_path):
    def last_piece(out, **model):
        sizes = {"n_values": 300, "n_slow_layers": 1, "steps": 300, "n_train": 1500}
        sizes |= {"patience": 20}  # Checkpoints this close would stop a fit before it starts.
        claims = run_paper("multi_token", out, twins, **SMALL | sizes | model)
        figure = pd.read_csv(out / "multi_token/figure_6.csv")
        # Words have no unseen classes, and the whole vocabulary gets one offset.
        assert len(figure) == (2 * 3 + 1) * 6 + 2
        return claims, figure.query("offset == 0 and part == 'test'").set_index("method")["correct"]

    clockwork = save_clockwork(tmp_path / "model", words=WORDS)
    _, planted = last_piece(tmp_path / "planted", model=clockwork)
    # A model this narrow gives sin too few fixed waves to match the clockwork's.
    assert planted[["lens, numbers", "spectral (ours)"]].min() > 0.15, planted

    claims, untrained = last_piece(tmp_path / "run")
    assert untrained.max() < 0.08
    assert not {claim["verdict"] for claim in claims.values()} & {"reproduced", "partly"}
    assert claims["pieces-fade"]["reason"] == "Neither tool reads even the previous piece."
    assert_replays("multi_token", tmp_path / "run", tmp_path / "again")


def test_digits_decide_no_claim_and_layers_are_chosen_on_validation(twins, tmp_path):
    twin = save_stand_in(twins, "Qwen/Qwen3-4B-Instruct-2507")
    sizes = SMALL | {"steps": 4, "sample_sizes": [50, 300]}
    claims = run_paper("multi_token", tmp_path, twins, model=twin, **sizes)
    assert {x["reason"] for x in claims.values()} == {"Ten digits leave no value to hold out."}

    results = tmp_path / "multi_token"
    more = pd.read_parquet(results / "measurements/more_samples.parquet").query("part == 'test'")
    shares = (more["read"] == more["value"]).groupby(more["samples"]).mean()
    assert list(shares.index) == [50, 300]
    assert claims["previous-piece"]["measured"] == pytest.approx(shares[300])
    assert set(pd.read_csv(results / "by_layer.csv")["layer"]) == {0, 1}
    contest = pd.read_parquet(results / "measurements/contest.parquet")
    right = contest["read"] == contest["value"]
    share = right.groupby([contest[key] for key in ("part", "method", "offset", "layer")]).mean()
    figure = pd.read_csv(results / "figure_6.csv").query("method != 'spectral (ours)'")
    assert set(figure["layer"]) == {0, 1}
    for row in figure.itertuples():
        assert row.layer == share["validation", row.method, row.offset].idxmax()
        assert row.correct == pytest.approx(
            share[row.part, row.method, row.offset, row.layer], 1e-5
        )
