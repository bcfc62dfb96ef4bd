import json

import pandas as pd
import pytest

from numutils.cli import main

ITEMS = ["ab", "cd ef", "=gh", "a much longer item", "42"]


def test_a_users_list_joins_the_table_but_not_the_claims(tiny_folder, tmp_path):
    parameters = {"model": tiny_folder("gpt2"), "models": "[]", "items": ",".join(ITEMS)}
    parameters |= {"steps": 20, "n_shuffles": 1}
    options = [str(word) for pair in parameters.items() for word in ("-p", *pair)]
    assert main(["run", "ordinals", *options, "--out", str(tmp_path / "out")]) == 0

    results = tmp_path / "out" / "ordinals"
    table = pd.read_csv(results / "table_1.csv").set_index("list")
    assert table["of"].to_dict() == {"your list": 5, "days": 7, "months": 12, "numerals": 10}
    assert (table["param-sin, blind"] <= table["param-sin, best"]).all()
    claims = {c["id"]: c for c in json.loads((results / "claims.json").read_text("utf-8"))}
    assert claims["ordinals-decoded"]["n"] == 29
    assert claims["ordinals-decoded"]["measured"] * 29 == pytest.approx(
        table["param-sin, best"].drop("your list").sum()
    )
    assert claims["order-matters"]["verdict"] != "reproduced"
