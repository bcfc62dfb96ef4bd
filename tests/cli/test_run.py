import json
import shutil
import signal

import nbformat
import psutil
import pytest

FORMULA = "=HYPERLINK(<b>x</b>)"


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def first_run(project, tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    settings = ["-p", "flag", "false", "-p", "layers", "[1,2]", "-p", "text", FORMULA]
    result = project.numutils("run", "toy", "--profile", "full", *settings, "--out", out)
    assert result.returncode == 0, result.stderr
    return out


@pytest.fixture
def earlier(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "earlier")


def test_a_run_writes_its_tables_claims_and_record(first_run):
    record = json.loads((first_run / "toy/run.json").read_text())
    expected = {"flag": False, "layers": [1, 2], "text": FORMULA, "fault": "", "seed": 5}
    assert record["parameters"] == expected | {"model": "decoder"}
    assert (record["format_version"], record["profile"], record["seed"]) == (1, "full", 5)
    assert record["files"] == sorted(path.name for path in (first_run / "toy").iterdir())
    assert "from_an_exercise.csv" in record["files"]
    (claim,) = json.loads((first_run / "toy/claims.json").read_text())
    assert (claim["measured"], claim["n"], claim["verdict"]) == (0.98, 200, "reproduced")
    assert claim["interval"][0] < 0.98 < claim["interval"][1]
    assert (first_run / "toy/figure_1.csv").read_text() == f"reply,x\n'{FORMULA},-0.5\n"


def test_the_notebook_opens_with_its_answer_and_holds_no_noise(project, first_run):
    notebook = nbformat.read(first_run / "toy.ipynb", 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "<strong>computed</strong>" in outputs[0].data["text/html"]
    assert "Not compared" in outputs[-1].text
    assert not any(output.get("name") == "stderr" for output in outputs)
    assert str(project.root) not in json.dumps(notebook)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["toy", "tyo"], 2, "no chapter 'tyo'. Choose from toy"),
        (["toy", "-p", "layer", "1"], 2, "Did you mean `layers`?"),
        (["toy", "-p", "seed", "1.5"], 2, "takes a whole number"),
        (["toy", "--profile", "fast"], 2, "Choose from quick, full"),
        (["toy", "-p", "fault", "input"], 2, "toy: No such thing. Choose another."),
        (["toy", "-p", "model", "encoder"], 2, "toy: It is not causal."),
        (["toy", "-p", "fault", "killed"], 2, "lack of memory"),
        (["toy", "-p", "fault", "exit"], 1, "has no results"),
        (["toy", "-p", "fault", "bug"], 1, "failed in code cell"),
    ],
)
def test_a_failure_is_explained_and_changes_nothing(project, earlier, words, status, message):
    before = contents(earlier)
    result = project.numutils("run", *words, "--out", earlier)
    assert result.returncode == status
    assert message in result.stderr.splitlines()[-1]
    assert ("Traceback" in result.stderr) == ("bug" in words)
    assert contents(earlier) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_changes_nothing_and_leaves_no_kernel(project, earlier, stop):
    before = contents(earlier)
    with project.start(
        "-m", "numutils", "run", "toy", "-p", "fault", "hang", "--out", earlier
    ) as run:
        line = next(line for line in run.stderr if line.startswith("hanging"))
        kernel = psutil.Process(int(line.split()[1]))
        run.send_signal(stop)
        assert run.communicate(timeout=60)[1].splitlines()[-1] == "numutils: interrupted"
    assert run.returncode == 130
    assert not kernel.is_running() or kernel.status() == psutil.STATUS_ZOMBIE
    assert contents(earlier) == before


def test_a_second_run_replaces_our_files_and_keeps_the_users(project, earlier):
    (earlier / "toy/notes.txt").write_text("mine")
    assert project.numutils("run", "toy", "--out", earlier).returncode == 0
    assert "plain" in (earlier / "toy/figure_1.csv").read_text()
    assert (earlier / "toy/notes.txt").read_text() == "mine"


def test_a_source_notebook_is_never_overwritten(project):
    result = project.numutils("run", "toy", "--out", "notebooks")
    assert result.returncode == 2
    assert "was not written by numutils" in result.stderr


def test_plain_papermill_gets_the_same_checks(project, tmp_path):
    command = ["-m", "papermill", "notebooks/toy.ipynb", tmp_path / "out.ipynb"]
    assert project.python(*command, "-p", "flag", "false", "-p", "layers", "[1,2]").returncode == 0
    assert "(False, [1, 2], 'plain')" in (tmp_path / "out.ipynb").read_text()
    misspelt = project.python(*command, "-p", "flga", "false")
    assert misspelt.returncode != 0
    assert "Did you mean `flag`?" in misspelt.stderr
