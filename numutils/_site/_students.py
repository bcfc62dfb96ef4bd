"""The chapters as notebooks to work in, without solutions or outputs."""

import copy
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from numutils._sources import (
    CHECK_TAG,
    DATA,
    MEASURE_TAG,
    PUBLISHED,
    ROOT,
    chapter_names,
    notebook_path,
)
from numutils._storage import MEASUREMENTS
from numutils.errors import InputError

START, _PRIMER, _STORED = "start.ipynb", "primer.ipynb", "-stored.ipynb"
_WORKSHOP = ROOT / "book" / "workshop"
_LABEL = re.compile(r"^\([\w-]+\)=\n", re.M)
_IMAGE = re.compile(r"^```\{image\} (\S+)\n:alt: ([^\n]*)\n.*?^```$", re.M | re.S)
_SOLUTION_START = re.compile(r"^```\{solution-start\}.*?^```$", re.M | re.S)
_SOLUTION_END = re.compile(r"^```\{solution-end\}\s*^```$", re.M)
_DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,})\{(?P<kind>[\w-]+)\} *(?P<title>[^\n]*)\n(?::\w+:[^\n]*\n)*"
    r"(?P<body>.*?)^(?P=fence)$",
    re.M | re.S,
)
_START_THE_LAB = re.compile(r"\s+To\s+work\s+on\s+them,\s+run\s+`make lab`[^.]*\.")
_ROLE = re.compile(r"\{(?P<kind>doc|ref)\}`(?:(?P<text>[^`<]*?)\s*<)?(?P<target>[^`<>]*)>?`")


def write_missing(folder: Path) -> None:
    """A notebook that is already there may hold a student's work, so it is never replaced."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Choose another place with --out.")
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "pictures").exists():
        shutil.copytree(_WORKSHOP / "pictures", folder / "pictures")
    kept = []
    for name, notebook in _notebooks().items():
        path, text = folder / name, nbformat.writes(notebook) + "\n"
        try:
            file = path.open("x", encoding="utf-8")
        except FileExistsError:
            kept.append(name)
            continue
        try:
            with file:
                file.write(text)
        except BaseException:
            path.unlink()  # Half a notebook would pass for a student's work the next time.
            raise
    if kept:
        print(f"Kept {', '.join(kept)}. Rename one to get a fresh copy.", file=sys.stderr)


def _notebooks() -> dict[str, NotebookNode]:
    found, rows = {}, []
    for chapter in chapter_names():
        notebook, name = nbformat.read(notebook_path(chapter), 4), f"{chapter}.ipynb"
        found[name], stored = for_students(notebook), ""
        title = notebook.cells[0].source.partition("\n")[0].removeprefix("# ")
        if (PUBLISHED / chapter / MEASUREMENTS).is_dir():
            found[chapter + _STORED] = for_students(_on_stored_measurements(notebook))
            stored = f"[{chapter}]({chapter}{_STORED})"
        rows.append(f"| {title} | [{chapter}]({name}) | {stored} |")
    text = (DATA / "start.md").read_text("utf-8") + "\n".join(rows)
    primer = _IMAGE.sub(r"![\2](\1)", _LABEL.sub("", (_WORKSHOP / "primer.md").read_text("utf-8")))
    for page, source in {START: text, _PRIMER: _plain_markdown(primer)}.items():
        cells = [nbformat.v4.new_markdown_cell(source)]
        found[page] = nbformat.v4.new_notebook(cells=cells, metadata=found[name].metadata)
    return found


def _on_stored_measurements(notebook: NotebookNode) -> NotebookNode:
    """The cells that measure can be read and not run, and the parameters are the published ones."""
    cells = []
    for cell in copy.deepcopy(notebook.cells):
        tags = cell.metadata.get("tags", [])
        if MEASURE_TAG in tags:
            code = f"~~~python\n{cell.source}\n~~~"
            cell = nbformat.v4.new_markdown_cell(f"*This was run for you:*\n\n{code}")
        elif cell.cell_type == "code":
            cell.source = cell.source.replace("globals())", "globals(), report.PUBLISHED)")
        cells += [] if {"parameters", CHECK_TAG} & set(tags) else [cell]
    return nbformat.v4.new_notebook(cells=cells, metadata=notebook.metadata)


def for_students(notebook: NotebookNode) -> NotebookNode:
    cells = []
    for cell in split_solutions(notebook.cells)[0]:
        if cell.cell_type == "code":
            cells.append(nbformat.v4.new_code_cell(cell.source, metadata=_in_the_lab(cell)))
        else:
            cells.append(nbformat.v4.new_markdown_cell(_plain_markdown(cell.source)))
        cells[-1].id = f"cell-{len(cells)}"
    metadata = {key: notebook.metadata[key] for key in ("kernelspec", "language_info")}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _in_the_lab(cell: NotebookNode) -> dict[str, Any]:
    """A code cell's metadata. What the book folds is folded, bar the parameters."""
    tags = cell.metadata.get("tags", [])
    if "parameters" in tags:
        return {"tags": ["parameters"]}
    return {"jupyter": {"source_hidden": True}} if {"hide-input", "hide-cell"} & set(tags) else {}


def split_solutions(cells: list[NotebookNode]) -> tuple[list[NotebookNode], list[NotebookNode]]:
    """The cells outside the solutions and those inside. A solution may begin or end mid-cell."""
    outside: list[NotebookNode] = []
    inside: list[NotebookNode] = []
    solving = False
    for cell in cells:
        if cell.cell_type == "code":
            (inside if solving else outside).append(cell)
            continue
        rest = cell.source
        while rest:
            text, *after = (_SOLUTION_END if solving else _SOLUTION_START).split(rest, maxsplit=1)
            if text.strip():
                (inside if solving else outside).append(nbformat.v4.new_markdown_cell(text.strip()))
            solving ^= bool(after)
            rest = "".join(after)
    return outside, inside


def _plain_markdown(source: str) -> str:
    """JupyterLab shows the book's directives and cross-references as code, so translate them."""
    return _ROLE.sub(_link, _DIRECTIVE.sub(_block, _START_THE_LAB.sub("", source)))


def _block(match: re.Match[str]) -> str:
    kind, title, body = match["kind"], match["title"], match["body"].strip()
    if kind == "exercise":
        return f"### {title}\n\n{body}"
    if kind == "hint":
        return f"<details><summary><b>Hint</b> (click to open)</summary>\n\n{body}\n\n</details>"
    if ":class: dropdown" in match[0]:
        return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
    return f"**{title or kind.capitalize()}.** {body}"


def _link(match: re.Match[str]) -> str:
    name = match["target"].rpartition("/")[2]
    text = match["text"] or name
    if match["kind"] == "doc" and name in chapter_names():
        return f"[{text}]({name}.ipynb)"
    if name == "papers" or name.startswith("primer"):
        return f"[{text}]({START if name == 'papers' else _PRIMER})"
    return f"{text} (in the book)"
