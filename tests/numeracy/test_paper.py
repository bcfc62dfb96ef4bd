import numpy as np
import pandas as pd
import pytest

from numutils.errors import InputError
from numutils.numeracy import (
    FORMAT_STRATEGIES,
    SCRIPT_STRATEGIES,
    expressions,
    fit_mixed,
    format_requests,
    paper_table,
    script_requests,
)
from numutils.numerals import SCRIPTS, render


def test_table_3_gives_the_correlation_in_the_papers_text():
    pairs = paper_table("large_models").dropna()
    assert len(pairs) == 80
    assert pairs["identification"].corr(pairs["translation"]) == pytest.approx(0.7022, abs=5e-5)


def test_tables_8_and_9_give_the_papers_averages():
    means = paper_table("small_models").groupby("model", sort=False).mean(numeric_only=True)
    assert list(means["identification"]) == pytest.approx([0.62, 0.02, 0.11, 0.01, 0.38], abs=0.01)
    assert list(means["translation"]) == pytest.approx([0.62, 0.01, 0.04, 0.01, 0.33], abs=0.01)


def test_table_2_adds_up_and_describes_our_formats():
    formats = paper_table("formats")
    assert formats["share"].sum() == pytest.approx(100)
    signs = {"period": ".", "comma": ",", "thin space": "\u2009", "apostrophe": "'"}
    for row in formats.itertuples():
        assert (
            render("1234.5", row.format)
            == f"1{signs[row.separator]}234{signs[row.decimal_marker]}5"
        )


def test_names_join_across_tables():
    scores = pd.concat([paper_table("large_models"), paper_table("small_models")])
    assert set(scores["script"]) == set(paper_table("languages")["script"]) == set(SCRIPTS)
    assert set(scores["model"]) == set(paper_table("models")["model"])


@pytest.mark.parametrize(
    ("name", "task", "strategies"),
    [
        ("script_effects", script_requests, SCRIPT_STRATEGIES[:4]),
        ("format_effects", format_requests, FORMAT_STRATEGIES[1:]),
    ],
)
def test_the_papers_terms_are_those_of_a_fit_to_our_requests(name, task, strategies):
    frame = task(expressions(n=12), strategies=strategies)
    random = np.random.default_rng(0)
    frame["correct"], frame["tokens_per_digit"] = random.random((2, len(frame))).round()
    formula = (
        "correct ~ total_digits + operation + system + tokens_per_digit + strategy + (1|index)"
    )
    ours, theirs = set(fit_mixed(frame, formula).fixed["term"]), set(paper_table(name)["term"])
    omitted = {f"system{script}" for script in ("Adlam", "Osmanya", "N’ko", "Balinese", "Javanese")}
    assert ours - omitted == theirs


def test_a_table_says_where_it_comes_from_and_what_we_changed():
    effects = paper_table("format_effects")
    assert effects.attrs["source"] == "Table 6"
    assert list(effects["term"][effects["p"].isna()]) == ["operationdivision"]
    assert any("Division" in note for note in effects.attrs["notes"])
    with pytest.raises(InputError, match="script_effects"):
        paper_table("table 4")
