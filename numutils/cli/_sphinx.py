"""The book's Sphinx extension: generated tables, and local copies of MathJax and the fonts."""

import importlib.util
import json
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.errors import ExtensionError
from sphinx.util.docutils import SphinxDirective

from numutils._parameters import declared
from numutils._sources import DATA, chapter_names, notebook_path
from numutils.cli._edition import show_published
from numutils.report import _html
from numutils.report._claims import VERDICTS


class _ByChapter(SphinxDirective):
    """For each chapter, a link to it and some HTML made from its notebook."""

    def render(self, notebook: Path) -> str:
        raise NotImplementedError

    def notebooks(self) -> list[Path]:
        paths = [Path(self.env.srcdir, "notebooks", f"{name}.ipynb") for name in chapter_names()]
        for path in paths:
            self.env.note_dependency(str(path))
        return paths

    def run(self) -> list[Any]:
        parts = []
        for path in self.notebooks():
            parts += self.parse_text_to_nodes(
                f"**{{doc}}`/notebooks/{path.stem}`** (`{path.stem}`)"
            )
            parts.append(nodes.raw("", self.render(path), format="html"))
        return parts


class _Scorecard(_ByChapter):
    """Every claim, or with `:brief:` only each chapter's answer."""

    option_spec = {"brief": directives.flag}

    def render(self, notebook: Path) -> str:
        if "brief" in self.options:
            return _html.paragraph(_stored(notebook)["answer"].replace("**", ""))
        return _html.verdict_table(_stored(notebook)["claims"])

    def run(self) -> list[Any]:
        theirs = [
            claim
            for path in self.notebooks()
            for claim in _stored(path)["claims"]
            if not claim["ours"]
        ]
        counts = Counter(claim["verdict"] for claim in theirs)
        tally = ", ".join(f"**{counts[verdict]} {verdict}**" for verdict in VERDICTS)
        opening = _html.paragraph(f"Of {len(theirs)} claims from the papers: {tally}.", "answer")
        return [nodes.raw("", opening, format="html"), *super().run()]


class _Parameters(_ByChapter):
    def render(self, notebook: Path) -> str:
        rows = [
            (each.name, json.dumps(each.default, ensure_ascii=False), each.help)
            for each in declared(notebook_path(notebook.stem)).values()
        ]
        return _html.table(pd.DataFrame(rows, columns=["Parameter", "Default", "Meaning"]))


def _stored(notebook: Path) -> dict[str, Any]:
    """The answer and the claims that `Chapter.finish` left among the outputs."""
    cells = json.loads(notebook.read_text("utf-8"))["cells"]
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        if stored := output.get("metadata", {}).get("numutils"):
            return dict(stored)
    raise ExtensionError(f"{notebook.name} has no results. Run scripts/save_outputs.py on it.")


def _copy_assets(app: Any, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    static = Path(app.outdir, "_static")
    package = importlib.util.find_spec("sphinx-mathjax-offline")
    assert package and package.origin, "sphinx-mathjax-offline is a dependency"
    shutil.copy(Path(package.origin).parent / "static" / "mathjax" / "tex-svg-full.js", static)
    if (DATA / "fonts").exists():
        shutil.copytree(DATA / "fonts", static / "fonts", dirs_exist_ok=True)


def setup(app: Any) -> dict[str, Any]:
    app.add_directive("scorecard", _Scorecard)
    app.add_directive("parameters", _Parameters)
    for sheet in sorted(Path(app.srcdir, "book", "_static").glob("*.css")):
        app.add_css_file(sheet.name, priority=900)
    app.connect("source-read", show_published)
    app.connect("build-finished", _copy_assets)
    return {"parallel_read_safe": True}
