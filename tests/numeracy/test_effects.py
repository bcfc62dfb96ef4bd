"""Our coefficients joined to the paper's."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from numutils.numeracy import beside_paper, fit_mixed, paper_table


def effects(accuracies):
    rows = [
        {"system": system, "correct": trial < right}
        for system, right in accuracies.items()
        for trial in range(100)
    ]
    fit = fit_mixed(pd.DataFrame(rows), "correct ~ system")
    return beside_paper({"ours": fit}, "script_effects").set_index("term")


def test_a_term_has_its_log_odds_ratio_and_the_papers_figure():
    table = effects({"Hindu-Arabic": 80, "Thai": 50, "Adlam": 20})
    se = np.sqrt(1 / 80 + 1 / 20 + 1 / 50 + 1 / 50)
    thai = table.loc["systemThai", ["low", "high", "paper"]].to_list()
    assert thai == pytest.approx([*norm.interval(0.95, -np.log(4), se), -2.233], abs=1e-3)
    assert table.loc["systemAdlam", "label"] == "Adlam"
    assert np.isnan([table.loc["systemAdlam", "paper"], table.loc["systemLao", "estimate"]]).all()


def test_terms_with_another_reference_are_never_set_beside_the_papers():
    table = effects({"Hindu-Arabic": 100, "Lao": 80, "Thai": 50})
    assert np.isnan(table.loc["systemThai", "estimate"])
    moved = table[table["label"] == "Thai (against Lao)"].iloc[0]
    assert moved["estimate"] == pytest.approx(-np.log(4), abs=1e-3)
    assert np.isnan(moved["paper"])


def test_an_empty_fit_leaves_the_papers_table():
    table = effects({"Hindu-Arabic": 0, "Thai": 0})
    assert list(table["paper"]) == list(paper_table("script_effects")["estimate"])
    assert table["estimate"].isna().all()
