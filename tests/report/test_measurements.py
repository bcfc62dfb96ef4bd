"""Measuring, resuming and replaying, through the commands, on a chapter with a made-up model."""

import json
import re
import shutil

import nbformat
import pandas as pd
import pytest
from light import LightProject, finish, names, snapshot
from nbformat.v4 import new_code_cell, new_notebook

from numutils._storage import Measurement, read_measurement

PARAMETERS = 'seed: int = 0\nn: int = 4\ndevice: str = "cpu"\nwordings: str = ""'
SETUP = """
import numpy as np
import pandas as pd
from numutils import report

chapter = report.Chapter("first", globals())
"""
MEASURE = """
import os, pathlib, signal
from numutils._provenance import loaded_models

orders = pathlib.Path(os.environ["ORDERS"])
revision = os.environ.get("REVISION", "a")
loaded_models["m"] = {"name": "m", "revision": revision, "device": "cpu", "dtype": "float32"}
chapter.keep("about", pd.DataFrame({"model": ["=m"]}))
for part in chapter.measuring(["draws", "sizes"], [("x", i) for i in np.arange(n)]):
    with (orders / "started").open("a") as log:
        print(part[1], os.getpid(), file=log)
    draws = np.random.default_rng([seed, part[1]]).random(50)
    status = "failed" if os.environ.get("FAIL_AT") == str(part[1]) else "ok"
    chapter.keep("draws", pd.DataFrame({"i": part[1], "draw": draws, "status": status}))
    if os.environ.get("KILL_AT") == str(part[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    chapter.keep("sizes", pd.DataFrame({"size": [50]}))
"""
ANALYSE = """
share = report.estimate(chapter.measured("draws")["draw"] > 0.2)
chapter.table(pd.DataFrame({"share": [share, None]}), "shares")
chapter.claim("most", share)
chapter.finish(f"{chapter.measured('about')['model'][0]} gives {share:.1%}.")
"""
DATA = """
claims:
  - {id: most, statement: s, source: s, paper: p, measure: m, reproduced: 0.5, min_n: 9}
"""


def make_project(folder):
    project = LightProject(folder)
    tagged = {PARAMETERS: ["parameters"], SETUP: [], MEASURE: ["measure"], ANALYSE: []}
    cells = [new_code_cell(x.strip(), metadata={"tags": tags}) for x, tags in tagged.items()]
    kernel = {"name": "x", "display_name": "x", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, project.root / "notebooks/first.ipynb")
    (project.root / "numutils/data/chapters/first.yml").write_text(DATA)
    return project


def run(project, *words, out=None, **variables):
    command = ["-m", "numutils", "run", "first", *words, "--out", out or project.out]
    return finish(project.start(*command, env=project.environment(project.root) | variables))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The results of a run that nothing interrupted."""
    with make_project(tmp_path_factory.mktemp("whole")) as project:
        assert (result := run(project, "-p", "seed", 3)).returncode == 0, result.stderr
    return project.out


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path) as made:
        yield made


def results(out):
    return [(out / "first" / name).read_text() for name in ("claims.json", "shares.csv")]


def record(out):
    return json.loads((out / "first/run.json").read_text())


def test_pandas_opens_a_measurement_and_learns_what_made_it(whole):
    rows = pd.read_parquet(whole / "first/measurements/draws.parquet")
    assert rows["i"].tolist() == [i for i in range(4) for _ in range(50)]
    made = rows.attrs["run"]
    assert (rows.attrs["format_version"], made["parameters"]["seed"]) == (1, 3)
    assert (made["models"][0]["revision"], made["models"][0]["dtype"]) == ("a", "float32")
    assert names(whole) == ["first", "first.ipynb"]
    table = pd.read_csv(whole / "first/shares.csv")
    assert list(table) == ["share", "share_low", "share_high", "share_n"]
    assert table["share"][0] == pytest.approx((rows["draw"] > 0.2).mean())


def test_a_killed_run_resumes_elsewhere_and_asks_again_for_what_failed(project, whole, tmp_path):
    assert run(project, "-p", "seed", 3, FAIL_AT="1", KILL_AT="3").returncode == 2
    elsewhere = shutil.copytree(project.out, tmp_path / "elsewhere")
    refused = run(project, "-p", "seed", 3, out=elsewhere, REVISION="b")
    assert refused.returncode == 2 and "m at revision a in float32" in refused.stderr
    assert run(project, "-p", "seed", 3, "-p", "device", "auto", out=elsewhere).returncode == 0
    assert project.started() == [*"0123", *"13"]
    assert results(elsewhere) == results(whole)
    assert names(elsewhere) == ["first", "first.ipynb"]


def test_a_resumed_run_records_what_its_earlier_part_cost(project):
    run(project, KILL_AT="2")
    costs = {"peak_memory_gb": 99.0, "reused_results": 7}
    for path in project.out.glob("unfinished/*/*.parquet"):
        rows = pd.read_parquet(path)
        rows.attrs["run"] |= costs
        rows.to_parquet(path)
    assert run(project).returncode == 0
    assert costs.items() <= record(project.out).items()


def test_another_experiment_never_takes_up_the_parts(project):
    run(project, KILL_AT="2")
    assert run(project, "-p", "seed", 1, FAIL_AT="0").returncode == 0
    assert project.started() == [*"012", *"0123"]
    assert record(project.out)["missing_replies"] == 50
    assert "50 requests got no reply" in (project.out / "first.ipynb").read_text()
    project.edit("notebooks/first.ipynb", "random(50)", "random(60)")
    assert "cells that measure have changed" in run(project).stderr


def test_a_run_resumes_only_with_the_files_and_the_code_that_began_it(project):
    (wordings := project.root / "mine.yml").write_text("old")
    options = ("-p", "wordings", "mine.yml", "-p", "n", 2)
    run(project, *options, KILL_AT="1")
    wordings.write_text("new")
    run(project, *options, KILL_AT="1")
    assert project.started() == [*"01", *"01"]
    project.edit("numutils/_kernels.py", "_BLOCK = 192", "_BLOCK = 96")
    assert "The code or the cells that measure have changed" in run(project, *options).stderr
    project.edit("numutils/_kernels.py", "_BLOCK = 96", "_BLOCK = 192")
    project.edit("notebooks/first.ipynb", "> 0.2", "> 0.3")  # Analysis, after the last measurement.
    assert run(project, *options).returncode == 0
    assert project.started()[4:] == ["1"]


@pytest.mark.parametrize("command", [["run", "first"], ["book"]])
def test_a_replay_never_takes_the_place_of_another_run(project, whole, command):
    results = project.out / "results" if command == ["book"] else project.out
    mine = shutil.copytree(whole, results) / "first/run.json"
    mine.write_text(json.dumps(record(whole) | {"seconds": -1}))  # Even with equal parameters.
    before = snapshot(project.out)
    refused = project.numutils(*command, "--replay", whole)
    assert refused.returncode == 2 and "holds another run" in refused.stderr
    assert snapshot(project.out) == before


def test_a_replay_in_place_keeps_a_measurement_that_is_retired(project, whole):
    shutil.copytree(whole, project.out)
    retired = "measurements: {sizes: {version: 2}}\nclaims:"
    project.edit("numutils/data/chapters/first.yml", "claims:", retired)
    assert run(project, "--replay", project.out).returncode == 0
    assert snapshot(project.out / "first/measurements") == snapshot(whole / "first/measurements")


def test_a_replay_measures_nothing_and_follows_todays_criteria(project, whole, tmp_path):
    assert run(project, "--replay", whole).returncode == 0
    assert results(project.out) == results(whole)
    assert record(project.out)["seconds"] == record(whole)["seconds"]
    project.edit("numutils/data/chapters/first.yml", "reproduced: 0.5", "reproduced: 0.99")
    assert run(project, "--replay", project.out).returncode == 0
    assert json.loads(results(project.out)[0])[0]["verdict"] == "not reproduced"
    assert project.started() == []


def test_a_replay_refuses_what_does_not_fit(project, whole, tmp_path):
    def refusal(*words, source=whole):
        result = run(project, "--replay", source, *words)
        assert result.returncode == 2 and not project.out.exists()
        return result.stderr

    assert "measured with `seed` 3" in refusal("-p", "seed", 4)
    assert "measured with `--profile` 'quick'" in refusal("--profile", "full")
    assert "holds no finished run" in refusal(source=tmp_path)
    mixed = shutil.copytree(whole, tmp_path / "mixed")
    found = read_measurement(path := mixed / "first/measurements/draws.parquet")
    found.about["run"]["parameters"]["seed"] = 4
    path.write_bytes(found.to_bytes())
    assert "does not belong to the run" in refusal(source=mixed)
    record = json.loads((path := mixed / "first/run.json").read_bytes())
    path.write_text(json.dumps(record | {"parameters": {"dropped_since": 1}}))
    assert "another version of the experiment" in refusal(source=mixed)
    project.edit(
        "numutils/data/chapters/first.yml",
        "claims:",
        "measurements: {draws: {version: 2}}\nclaims:",
    )
    assert "another version of the experiment" in refusal()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[:-9], "damaged"),
        (lambda content: content[:200] + bytes(20) + content[220:], "damaged"),
        (lambda _: pd.DataFrame({"x": [1]}).to_parquet(), "not a measurement"),
        (lambda _: Measurement(pd.DataFrame(), {"format_version": 2}).to_bytes(), "newer"),
    ],
)
def test_a_spoilt_file_is_named(whole, tmp_path, spoil, message):
    content = (whole / "first/measurements/draws.parquet").read_bytes()
    (tmp_path / "x.parquet").write_bytes(spoil(content))
    with pytest.raises(ValueError, match=f"x.parquet .*{message}"):
        read_measurement(tmp_path / "x.parquet")


BY_HAND = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell, sys.stderr = InteractiveShell.instance(), sys.stdout
for cell in json.loads(sys.argv[1]):
    print("CELL", shell.run_cell(cell, store_history=True).success)
"""


def by_hand(project, *cells):
    """Whether each cell succeeded, and what the last one showed."""
    printed = finish(project.start("-c", BY_HAND, json.dumps(cells))).stdout
    *_, last, _ = printed.split("CELL ")
    return [part.startswith("True") for part in printed.split("CELL ")[1:]], last


FIRST_PASS = [PARAMETERS, SETUP, MEASURE, ANALYSE]
RESEEDED = PARAMETERS.replace("= 0", "= 1")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*FIRST_PASS, RESEEDED, SETUP, ANALYSE], "`draws` has not been measured.* Run all"),
        ([f"{PARAMETERS}\nsead = 1", SETUP], "no parameter `sead`. Did you mean `seed`"),
    ],
)
def test_a_stale_mix_is_refused_without_a_traceback(project, cells, message):
    succeeded, shown = by_hand(project, *cells)
    assert succeeded == [True] * (len(cells) - 1) + [False]
    assert re.search(message, shown) and "Traceback" not in shown


@pytest.mark.parametrize(
    "cells",
    [
        [RESEEDED],
        [RESEEDED, "share = seed", PARAMETERS],
        [RESEEDED, *FIRST_PASS[1:], PARAMETERS],
        [PARAMETERS, "seed = 1"],
        [f"seed = 1\n{SETUP}", "# Parameters\nseed = 2"],
    ],
)
def test_a_changed_parameter_clears_the_chapters_results_and_not_the_users(project, cells):
    check = "assert mine and not {'share', 'chapter'} & set(globals())"
    assert all(by_hand(project, *FIRST_PASS, "mine = share", *cells, check)[0])


def test_only_a_change_clears_the_results(project):
    cells = [PARAMETERS, SETUP, "share", f"seed = 1\n{SETUP}", "share"]
    assert by_hand(project, *FIRST_PASS, *cells)[0] == [True] * 8 + [False]


def test_a_students_variable_neither_blocks_the_result_nor_changes_it(project):
    own = "for n in np.eye(2): pass"
    succeeded, shown = by_hand(project, *FIRST_PASS, own, "assert n == 4", MEASURE, ANALYSE, own)
    assert all(succeeded) and "`n` is a parameter of this chapter, so it is 4 again" in shown


def test_a_cell_that_is_run_again_replaces_its_rows(project):
    count = 'assert len(chapter.measured("draws")) == 100'
    fewer = MEASURE.replace("arange(n)", "arange(2)")
    assert all(by_hand(project, *FIRST_PASS, fewer, count, RESEEDED, *FIRST_PASS[1:])[0])
