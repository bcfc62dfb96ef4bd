"""Put chapters into the published edition, book/chapters.

    python scripts/publish.py probing             # measure it afresh
    python scripts/publish.py probing --replay    # after a change to its analysis or its prose
    python scripts/publish.py probing --extend    # measure only what the edition lacks

It can be stopped at any time. Commit book/chapters/unfinished to go on from another machine.
"""

import argparse
import gzip
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from numutils._runs import declared, input_digests, plan, stored_run
from numutils._sources import PUBLISHED, ROOT, chapter_data, notebook_path
from numutils._storage import MEASUREMENTS, replacing, unfinished_folder
from numutils.cli import main
from numutils.errors import InputError
from numutils.report import source_commit


def share_replies(archives: Path, logs: Path) -> None:
    """Give the edition and the cache each other's replies. They took hours, so none is dropped."""
    names = {path.stem for path in archives.glob("*.jsonl.gz")}
    for name in names | {path.name for path in logs.glob("*.jsonl")}:
        archive, log = archives / f"{name}.gz", logs / name
        published = gzip.decompress(archive.read_bytes()) if archive.exists() else b""
        cached = log.read_bytes() if log.exists() else b""
        lines = dict.fromkeys([*published.splitlines(), *cached.splitlines()])
        both = b"".join(line + b"\n" for line in lines)
        if both != published:
            with replacing(archive) as file:
                file.write(gzip.compress(both, mtime=0))
        if both != cached:
            with replacing(log) as file:
                file.write(both)


def reopen(chapter: str, profile: str, settings: Sequence[Sequence[str]]) -> None:
    """Make the published measurements those of an unfinished run."""
    folder, record = stored_run(chapter)
    defaults = {name: each.default for name, each in declared(notebook_path(chapter)).items()}
    parameters = defaults | plan([chapter], profile, settings)[chapter]
    for name, value in parameters.items():
        if record["parameters"].get(name, value) != value:
            raise InputError(f"`{name}` has changed since {chapter} was measured. Drop --extend.")
    inputs = input_digests(chapter, parameters)
    if record.get("inputs", inputs) != inputs:
        raise InputError(f"A file has changed since {chapter} was measured. Drop --extend.")
    target = unfinished_folder(PUBLISHED, record | {"parameters": parameters, "inputs": inputs})
    if not target.exists():
        target.mkdir(parents=True)
        for name in record["measurements"].keys() & chapter_data(chapter)["measurements"].keys():
            shutil.copy(folder / MEASUREMENTS / f"{name}.parquet", target)
    os.environ["NUMUTILS_RESUME_ANYWAY"] = "1"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("chapters", nargs="+")
    parser.add_argument("--profile", default="large")
    parser.add_argument("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"))
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--replay", action="store_true")
    how.add_argument("--extend", action="store_true")
    arguments = parser.parse_args()
    if (source_commit() or "").endswith("dirty"):
        sys.exit("Commit your changes first, so that each page can name the code that made it.")
    cache = ROOT / "_build" / "edition"
    os.environ["NUMUTILS_CACHE_DIR"] = str(cache)
    share_replies(PUBLISHED / "replies", cache / "replies")
    for each in arguments.chapters if arguments.extend else []:
        reopen(each, arguments.profile, arguments.p)
    options = ["--replay"] if arguments.replay else ["--profile", arguments.profile]
    options += [word for pair in arguments.p for word in ("-p", *pair)]
    try:
        sys.exit(main(["run", *arguments.chapters, *options, "--out", str(PUBLISHED)]))
    finally:
        share_replies(PUBLISHED / "replies", cache / "replies")
