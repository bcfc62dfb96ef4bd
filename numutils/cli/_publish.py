"""Results are made in a hidden folder and moved into place whole, so a failure changes nothing."""

import contextlib
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from numutils.errors import InputError


@contextlib.contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A temporary folder inside `out`, on the same disk, so that moving from it is atomic."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    created = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".staging-", dir=out) as folder:
            yield Path(folder).resolve()
    finally:
        if created and not any(out.iterdir()):
            out.rmdir()


def refuse_foreign(out: Path, chapters: Iterable[str]) -> None:
    """Stop before any work if publishing would replace something that we did not write."""
    for chapter in chapters:
        notebook, folder = out / f"{chapter}.ipynb", out / chapter
        if notebook.exists() and "numutils" not in _read(notebook).get("metadata", {}):
            raise in_the_way(notebook)
        is_empty = folder.is_dir() and not any(folder.iterdir())
        if folder.exists() and not is_empty and "files" not in _read(folder / "run.json"):
            raise in_the_way(folder)


def in_the_way(path: Path) -> InputError:
    return InputError(f"{path} was not written by numutils. Move it, or choose another --out.")


def publish_chapter(chapter: str, source: Path, out: Path) -> None:
    """Replace a chapter's results. Files that the user added to its folder are kept."""
    out.mkdir(parents=True, exist_ok=True)
    old, new = out / chapter, source / chapter
    if old.is_dir():
        ours = _read(old / "run.json").get("files", [])
        for path in old.iterdir():
            if path.name not in ours and not (new / path.name).exists():
                (shutil.copytree if path.is_dir() else shutil.copy2)(path, new / path.name)
    replace_folder(new, old)
    (source / f"{chapter}.ipynb").replace(out / f"{chapter}.ipynb")


def replace_folder(new: Path, target: Path) -> None:
    retired = new.with_name(f"{new.name}.old")
    try:
        if target.exists():
            target.replace(retired)
        new.replace(target)
    finally:
        if retired.exists() and not target.exists():
            retired.replace(target)


def _read(path: Path) -> dict:
    with contextlib.suppress(OSError, ValueError):
        if isinstance(content := json.loads(path.read_text("utf-8")), dict):
            return content
    return {}
