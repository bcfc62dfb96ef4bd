"""Execute chapters at their defaults, and save the outputs and values that nbval compares.

    python scripts/save_outputs.py probing cross_layer

Run it after a deliberate change, and read the diff of numutils/data/expected before committing.
"""

import os
import sys
import tempfile
from pathlib import Path

import nbformat

from numutils._sources import notebook_path
from numutils.cli import main


def save(chapter: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if status := main(["run", chapter, "--out", folder]):
            sys.exit(status)
        notebook = nbformat.read(Path(folder, f"{chapter}.ipynb"), as_version=4)
        print(Path(folder, chapter, "run.json").read_text("utf-8"))
    del notebook.metadata["numutils"]  # It marks a result, which a later run may replace.
    nbformat.write(notebook, notebook_path(chapter))


if __name__ == "__main__":
    os.environ["NUMUTILS_UPDATE_EXPECTED"] = "1"
    for name in sys.argv[1:]:
        save(name)
