import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import nbclient
import nbformat
import pytest
from marking import exercises_of
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from numutils._site._edition import code
from numutils._site._students import for_students
from numutils._sources import chapter_names, notebook_path
from numutils.cli import main


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    folder = tmp_path_factory.mktemp("students")
    assert main(["students", "--out", str(folder)]) == 0
    return folder


@pytest.mark.parametrize("chapter", chapter_names())
def test_a_student_gets_the_chapter_and_no_solution(students, chapter):
    notebook = nbformat.read(students / f"{chapter}.ipynb", 4)
    nbformat.validate(notebook)
    assert set(code(nbformat.read(notebook_path(chapter), 4))[:9]) <= set(code(notebook))
    assert not any(cell.get("outputs") for cell in notebook.cells)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not re.search(r"```\{|\{(doc|ref)\}`|^:(label|class):", text, re.M)
    assert text.count("<details>") == len(exercises_of(chapter))
    folded = [cell.source for cell in notebook.cells if "jupyter" in cell.metadata]
    in_book = nbformat.read(notebook_path(chapter), 4).cells
    plain = [x.source for x in in_book if x.metadata.get("tags") in (None, ["measure"])]
    hidden = [x.source for x in in_book[2:] if "hide-input" in x.metadata.get("tags", [])]
    assert {*hidden} <= {*folded} and not {*folded} & {*plain}
    for exercise in exercises_of(chapter).values():
        assert exercise.starter.strip() in text and exercise.check_cell.source in text
        assert exercise.solution.strip() not in text


def test_the_start_page_links_every_notebook_in_the_books_order(students):
    text = nbformat.read(students / "start.ipynb", 4).cells[0].source
    links = re.findall(r"\]\((\S+)\.ipynb\)", text)
    assert {*links, "start"} == {path.stem for path in students.glob("*.ipynb")}
    assert [x for x in links if "stored" not in x] == ["primer", *chapter_names()]


def test_links_lead_to_notebooks_and_the_primer_has_its_pictures(students):
    links = set()
    for path in students.glob("*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            links |= set(re.findall(r"\]\((\S+\.ipynb)\)", cell.source))
    assert {"start.ipynb", "primer.ipynb"} <= links
    assert all((students / each).exists() for each in links)
    [primer] = nbformat.read(students / "primer.ipynb", 4).cells
    pictures = re.findall(r"!\[.*\]\((\S+)\)", primer.source)
    assert pictures and all((students / each).exists() for each in pictures)
    assert not re.search(r"```\{|\{(doc|ref)\}`|^:\w+:|\)=$", primer.source, re.M)


def test_links_stay_on_their_route_and_a_paper_opens_the_paper(students):
    for path in set(students.glob("*.ipynb")) - {students / "start.ipynb"}:
        text = "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
        for link in set(re.findall(r"\]\((\S+)\.ipynb\)", text)) - {"start"}:
            assert link.endswith("-stored") == path.stem.endswith("-stored"), (path.name, link)
        for link in re.findall(r"\[Paper \d\]\((\S+)\)", text):
            assert link.startswith("https://aclanthology.org/")


@pytest.mark.parametrize(("chapter", "name"), [("ordinals", "items"), ("formats", "corpus")])
def test_an_offer_that_needs_a_model_is_withdrawn_on_stored_measurements(students, chapter, name):
    cells = nbformat.read(students / f"{chapter}-stored.ipynb", 4).cells
    offers = [cell.source for cell in cells if f"et `{name}`" in cell.source]
    assert offers and all(f"you cannot set `{name}`" in offer for offer in offers)


def test_a_class_can_work_on_the_published_measurements_with_no_model(
    students, tmp_path, monkeypatch
):
    (tmp_path / "transformers.py").write_text("raise ImportError('No models here.')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    notebook = nbformat.read(students / "causal-stored.ipynb", 4)
    notebook.cells.insert(0, new_code_cell("seed = 42"))
    ran = json.dumps([cell.get("outputs") for cell in nbclient.execute(notebook).cells])
    assert "SmolLM3-3B" in ran and ran.count("Not tried yet") == len(exercises_of("causal"))
    assert ran.count("is a parameter") == 1 and "so it is 0 again. The stored measurements" in ran


def test_a_solution_may_begin_and_end_inside_a_cell():
    start, end = "```{solution-start} a\n:class: dropdown\n```", "```{solution-end}\n```"
    cells = [
        new_markdown_cell(f"See {{doc}}`this <probing>`.\n\n{start}\nsecret"),
        new_code_cell("secret"),
        new_markdown_cell(f"secret\n{end}\nBetween.\n{start}\nsecret\n{end}\nAfter."),
        new_code_cell("kept"),
    ]
    notebook = new_notebook(
        cells=cells, metadata=nbformat.read(notebook_path("probing"), 4).metadata
    )
    sources = [cell.source for cell in for_students(notebook).cells]
    assert sources == ["See [this](probing.ipynb).", "Between.", "After.", "kept"]


def test_work_is_never_replaced_and_what_is_missing_is_written(tmp_path, capsys):
    (tmp_path / "probing.ipynb").write_text("my work")
    assert main(["students", "--out", str(tmp_path)]) == 0
    assert (tmp_path / "probing.ipynb").read_text() == "my work"
    assert {path.stem for path in tmp_path.iterdir()} > set(chapter_names())
    assert "Kept probing.ipynb" in capsys.readouterr().err


def test_inside_the_folder_no_second_one_is_made(tmp_path, monkeypatch):
    (tmp_path / "students").mkdir()
    monkeypatch.chdir(tmp_path / "students")
    assert main(["students"]) == 0
    assert {path.stem for path in (tmp_path / "students").iterdir()} > set(chapter_names())
    assert not (tmp_path / "students/students").exists()


def test_a_file_in_place_of_the_folder_is_refused(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["students", "--out", str(tmp_path / "notes")]) == 2
    assert "is not a folder" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A running lab, on a machine where other kernels are registered."""
    tmp_path = tmp_path_factory.mktemp("lab")
    for name in ("python3", "other"):
        decoy = tmp_path / "data" / "kernels" / name / "kernel.json"
        decoy.parent.mkdir(parents=True)
        decoy.write_text(json.dumps({"argv": ["elsewhere"], "display_name": name, "language": "c"}))
    folders = {"PATH": "data", "DATA_DIR": "data", "CONFIG_DIR": "config", "RUNTIME_DIR": "run"}
    environment = {f"JUPYTER_{key}": str(tmp_path / name) for key, name in folders.items()}
    options = ["--no-browser", "--allow-root", "--port", "0"]
    command = [sys.executable, "-m", "numutils", "lab", "--", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | environment) as lab:
        try:
            yield _listening(lab, tmp_path / "run")
        finally:
            lab.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                lab.wait(60)
            lab.kill()  # A lab that hangs fails below, and does not stall the suite.
    assert lab.returncode == 0


def test_the_lab_starts_on_loopback_with_this_python_whatever_is_registered(server):
    assert server["url"].startswith("http://127.0.0.1:") and server["token"]

    def get(path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{server['url']}{path}?token={server['token']}") as reply:
            return reply.read().decode()

    kernels = json.loads(get("api/kernelspecs"))["kernelspecs"]
    assert {name: k["spec"]["argv"][0] for name, k in kernels.items()} == {
        "python3": sys.executable
    }
    assert "probing.ipynb" in get("api/contents")
    assert "<title>JupyterLab</title>" in get("lab")


# Last, since no test can run a notebook once the browser is open.
def test_the_lab_shows_no_news_prompt_and_has_the_books_verdicts_and_digits(server, browser):
    html = '<p class="numutils"><span class="verdict reproduced">reproduced</span> ߁߂߃</p>'
    outputs = [
        new_output("display_data", {"text/html": html}),
        new_output("stream", name="stderr", text="\r    \r"),
    ]
    shown = new_notebook(cells=[new_code_cell(outputs=outputs)])
    nbformat.write(shown, Path(server["root_dir"], "shown.ipynb"))
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{server['url']}lab/tree/start.ipynb?token={server['token']}")
        page.locator("a[href*='primer-stored.ipynb']").click()
        page.locator("a[href*='probing-stored.ipynb']").wait_for(state="attached")
        assert "Jupyter news" not in page.content()

        page.goto(f"{server['url']}lab/tree/shown.ipynb?reset")
        style = "(element, name) => getComputedStyle(element)[name]"
        verdict, bar = page.locator(".verdict"), page.locator("[data-mime-type$=stderr]")
        assert verdict.evaluate(style, "backgroundColor") == "rgb(11, 106, 162)"
        assert bar.evaluate(style, "backgroundColor") == "rgba(0, 0, 0, 0)"
        assert "Numutils Digits" in verdict.evaluate(style, "fontFamily")
        assert page.evaluate("""async () => (await document.fonts.load(
            '1em "Numutils Digits"', '१')).length""")
        assert all(url.startswith(server["url"]) for url in asked)


def _listening(lab, runtime):
    """The server's record of itself, which it writes a moment before it takes connections."""
    while lab.poll() is None:
        for record in runtime.glob("jpserver-*.json"):
            with contextlib.suppress(json.JSONDecodeError, ConnectionRefusedError):
                server = json.loads(record.read_text())
                socket.create_connection(("127.0.0.1", server["port"])).close()
                return server
        time.sleep(0.1)
    pytest.fail("JupyterLab did not start.")
