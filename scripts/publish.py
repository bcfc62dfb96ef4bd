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
from pathlib import Path

from numutils._runs import plan, stored_run
from numutils._sources import PUBLISHED, ROOT
from numutils._storage import MEASUREMENTS, replacing, unfinished_folder
from numutils.cli import main
from numutils.errors import InputError
from numutils.report import source_commit


def unpack_replies(logs: Path) -> None:
    """The published replies took hours, so no run generates them again."""
    for archive in (PUBLISHED / "replies").glob("*.jsonl.gz"):
        if not (logs / archive.stem).exists():
            with replacing(logs / archive.stem) as log:
                log.write(gzip.decompress(archive.read_bytes()))


def pack_replies(logs: Path) -> None:
    for log in logs.glob("*.jsonl"):
        archive, lines = PUBLISHED / "replies" / f"{log.name}.gz", log.read_bytes()
        if not archive.exists() or gzip.decompress(archive.read_bytes()) != lines:
            with replacing(archive) as file:
                file.write(gzip.compress(lines, mtime=0))


def reopen(chapter: str, profile: str) -> None:
    """Make the published measurements those of an unfinished run."""
    folder, record = stored_run(chapter)
    for name, value in plan([chapter], profile, [])[chapter].items():
        if record["parameters"].get(name) != value:
            raise InputError(f"`{name}` has changed since {chapter} was measured. Drop --extend.")
    target = unfinished_folder(PUBLISHED, chapter, record["parameters"])
    if not target.exists():
        shutil.copytree(folder / MEASUREMENTS, target)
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
    unpack_replies(cache / "replies")
    for each in arguments.chapters if arguments.extend else []:
        reopen(each, arguments.profile)
    options = ["--replay"] if arguments.replay else ["--profile", arguments.profile]
    options += [word for pair in arguments.p for word in ("-p", *pair)]
    try:
        sys.exit(main(["run", *arguments.chapters, *options, "--out", str(PUBLISHED)]))
    finally:
        pack_replies(cache / "replies")
