"""The published edition: a `full` run's outputs under today's prose and exercises."""

from pathlib import Path

import nbformat


def page(root: Path, chapter: str) -> nbformat.NotebookNode:
    """The notebook that a build from `root` shows for a chapter."""
    return nbformat.read(root / "notebooks" / f"{chapter}.ipynb", as_version=4)
