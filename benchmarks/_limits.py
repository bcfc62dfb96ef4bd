"""Commands with a time limit: starting up, and building the whole book."""

from collections.abc import Iterator

from benchmarks._harness import Harness
from benchmarks._rows import Limit, Row


def start_up(harness: Harness) -> Iterator[Row]:
    yield Limit("`numutils --help`", harness.measure_python(["-m", "numutils", "--help"]), 0.5)
    statement = "import numutils.numerals"
    yield Limit(f"`{statement}`", harness.measure_python(["-c", statement]), 0.5)


def book(harness: Harness) -> Iterator[Row]:
    command = harness.sizes.book_command
    words = ["-m", "numutils", *command, "--out", str(harness.folder / "book")]
    for state, minutes in {"cold": 20, "cached": 5}.items():
        run = harness.measure_python(words, cache=harness.folder / "book-cache")
        yield Limit(f"`numutils {command[0]}`, {state}", run, 60 * minutes, gb=6)
