import pandas as pd
import pytest
from stand_ins import run_paper, save_stand_in

ITEMS = ["ab", "cd ef", "=gh", "a much longer item", "42"]


def test_a_users_list_joins_the_table_but_not_the_claims(twins, tmp_path):
    other = save_stand_in(twins, "allenai/OLMo-2-0425-1B")
    sizes = {"steps": 10, "n_shuffles": 1}
    claims = run_paper("ordinals", tmp_path, twins, models=[other], items=ITEMS, **sizes)

    table = pd.read_csv(tmp_path / "ordinals" / "table_1.csv").set_index("list")
    assert set(table["model"]) == {"Llama-3.2-1B", other.name}
    assert table["of"].to_dict() == {"your list": 5, "days": 7, "months": 12, "numerals": 10}
    assert (table["param-sin, blind"] <= table["param-sin, best"]).all()
    assert claims["ordinals-decoded"]["n"] == 29
    assert claims["ordinals-decoded"]["measured"] * 2 * 29 == pytest.approx(
        table["param-sin, best"].drop("your list").sum()
    )
    assert claims["order-matters"]["verdict"] != "reproduced"
