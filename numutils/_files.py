"""The one reader of users' files, as people and spreadsheets really save them."""

import codecs
import csv
import gzip
import io
import itertools
import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from numutils.errors import InputError

FilePath = str | os.PathLike[str]
Lines = Iterator[tuple[int, str]]
Records = Iterator[tuple[int, dict[str, Any]]]

MAX_LINE = 10_000_000  # characters: a long book fits on one line of JSONL
MAX_JSON_ARRAY = 100_000_000  # characters: an array, unlike JSONL, is held in memory
_BLOCK = 1 << 18
_MAX_TITLE_ROWS = 20

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",  # first, since it starts with UTF-16's
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or a workbook",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"%PDF-": "a PDF",
    b"PAR1": "a Parquet file",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh91AY": "compressed with bzip2",
}
_JSON = json.JSONDecoder(parse_float=Decimal)  # floats would lose digits
_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([{"\]]|$))')
_JSON_RECORD = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_RECORD_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-+=@－＋＝＠])")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:[.,'\u2009]\d+)*")


def spreadsheet_safe(text: str) -> str:
    """Prefix an apostrophe to a CSV cell that could run as a formula. `read_records` undoes it."""
    return "'" + text if _needs_apostrophe(text) else text


def _needs_apostrophe(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)


def _restore(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_apostrophe(cell[1:]) else cell


def read_blocks(path: FilePath) -> Iterator[str]:
    """Stream a file's text in blocks that end anywhere, with every line ending as "\\n".

    Takes UTF-8, UTF-16, UTF-32 and Windows-1252, gzipped or not. A damaged byte of UTF-8 comes
    through as a lone surrogate, so that the caller can decide whether it matters.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for text in _decode(_read_bytes(path), path):
            yield newlines.decode(text)
    except UnicodeError as error:
        raise InputError(f"{path} has damaged text ({error}); save it again as UTF-8") from None
    yield newlines.decode("", final=True)


def _read_bytes(path: FilePath) -> Iterator[bytes]:
    try:
        with Path(path).expanduser().open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            while block := stream.read(_BLOCK):
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}); fetch it again") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _decode(blocks: Iterator[bytes], path: FilePath) -> Iterator[str]:
    block = next(blocks, b"")
    encoding = _evident_encoding(block, path)
    if encoding is None:
        # ASCII reads the same either way, so the choice can wait for the first other byte.
        while block and block.isascii():
            yield block.decode("ascii")
            block = next(blocks, b"")
        block += next(blocks, b"")
        encoding = _byte_encoding(block, path)
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    yield decoder.decode(block).removeprefix("\ufeff")
    yield from map(decoder.decode, blocks)
    yield decoder.decode(b"", final=True)


def _evident_encoding(head: bytes, path: FilePath) -> str | None:
    """The encoding that a byte-order mark or UTF-16's zero bytes give away."""
    for mark, encoding in _BOMS.items():
        if head.startswith(mark):
            return encoding
    for mark, kind in _NOT_TEXT.items():
        if head.startswith(mark):
            raise InputError(f"{path} is {kind}; unpack it or save it as text, CSV or JSONL")
    if b"\0" not in head:
        return None
    # UTF-16 has a zero byte for every space and line feed; a stray one in UTF-8 is outnumbered.
    if head.count(b" ") + head.count(b"\n") > 4 * head.count(b"\0") and _is_text(head, "utf-8"):
        return None
    readings = {name: head.decode(name, "replace") for name in ("utf-16-le", "utf-16-be")}
    encoding = max(readings, key=lambda name: len(re.findall("[\n -~]", readings[name])))
    if not _is_text(head, encoding):
        raise InputError(f"{path} is not a text file; save it as text, CSV or JSONL in UTF-8")
    return encoding


def _is_text(head: bytes, encoding: str) -> bool:
    text = head.decode(encoding, "replace")
    return len(re.findall("[\0-\x08\ufffd\ue000-\uf8ff]", text)) <= 1 + len(text) // 100


def _byte_encoding(sample: bytes, path: FilePath) -> str:
    """Tell UTF-8, perhaps with a damaged byte, from Windows-1252, and refuse other code pages."""
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(sample)
    valid = text.encode("utf-8", "ignore").decode()
    damaged = len(text) - len(valid)
    if damaged <= len(valid) - len(valid.encode("ascii", "ignore")):
        # A last byte that the decoder held back is an accent unless UTF-8 has been seen.
        return "cp1252" if text.isascii() and not sample.isascii() else "utf-8"
    # Western European words seldom have four accented letters in a row; other alphabets do.
    if 2 * sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample))) > damaged:
        raise InputError(f"{path} is not in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return "cp1252"


def read_lines(path: FilePath) -> Lines:
    """Stream (line number, text without its line ending), blank lines included."""
    return _intact(_split_lines(read_blocks(path), path), path)


def _split_lines(blocks: Iterable[str], path: FilePath) -> Lines:
    number, unfinished = 0, ""
    for block in blocks:
        lines = block.split("\n")
        lines[0] = unfinished + lines[0]
        if len(lines[0]) > MAX_LINE:
            raise _bad(path, number + 1, f"longer than the limit of {MAX_LINE:,} characters")
        unfinished = lines.pop()
        for line in lines:
            number += 1
            yield number, line.removeprefix("\ufeff")  # left inside by joining files
    if unfinished:
        yield number + 1, unfinished


def _intact(lines: Lines, path: FilePath) -> Lines:
    for number, line in lines:
        _check_decoded(line, path, number)
        yield number, line


def _check_decoded(line: str, path: FilePath, number: int) -> None:
    try:
        line.encode()
    except UnicodeEncodeError:
        raise _bad(path, number, "damaged or mixed encoding; save the file as UTF-8") from None


def _bad(path: FilePath, number: int, problem: str) -> InputError:
    return InputError(f"{path}, line {number}: {problem}")


def read_records(
    path: FilePath,
    columns: Sequence[str | tuple[str, ...]],
    on_broken_line: Callable[[InputError], None] | None = None,
) -> Records:
    """Stream (line number, record) from CSV, TSV, JSONL or a JSON array, told apart by content.

    `columns` lists the required columns, each a name or a tuple of alternatives. Keys are stripped
    and lower-cased, and an alternative's value is also given under the tuple's first name. CSV
    values are strings; JSON values keep their types, with fractions as Decimal. A line of JSONL
    that does not parse is an error, which goes to `on_broken_line` if that is given.
    """
    required = [(names,) if isinstance(names, str) else names for names in columns]
    return _records(_split_lines(read_blocks(path), path), required, path, on_broken_line)


def read_documents(path: FilePath, column: tuple[str, ...]) -> Iterator[str]:
    """Stream a corpus in pieces: all of a text file, or one column of JSON, CSV or TSV.

    Pieces of a text file end anywhere, so its lines may be of any length, and damaged bytes in
    it are let through. Each record's text ends with a line feed.
    """
    blocks = read_blocks(path)
    head = next((block for block in blocks if block.strip()), "")
    blocks = itertools.chain([head], blocks)
    suffix = Path(os.fspath(path).lower().removesuffix(".gz")).suffix
    if suffix not in _RECORD_SUFFIXES and not _JSON_RECORD.match(head):
        yield from blocks
    elif head:
        for number, record in _records(_split_lines(blocks, path), [column], path, None):
            text = record[column[0]]
            if not isinstance(text, str | None):
                raise _bad(path, number, f"the {_describe([column])} must hold text")
            yield f"{text or ''}\n"


def _records(
    lines: Lines,
    required: list[tuple[str, ...]],
    path: FilePath,
    on_broken_line: Callable[[InputError], None] | None,
) -> Records:
    lines = itertools.dropwhile(lambda line: not line[1].strip(), lines)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{path} is empty; it needs {_describe(required)}")
    second = list(itertools.islice(lines, 1))
    lines = itertools.chain([first], second, lines)
    start = first[1].strip()
    indented_object = start == "{" and not any(line.startswith("{") for _, line in second)
    if not _JSON_START.match(start):
        records = _table(_intact(lines, path), required, path)
    elif indented_object or start.startswith("["):
        records = _objects(_json_document(_intact(lines, path), path), required, path)
    else:
        records = _objects(_json_lines(lines, path, on_broken_line), required, path)
    for number, record in records:
        for names in required:
            present = [name for name in names if name in record]
            if not present:
                problem = f"no {_describe([names])}; found {', '.join(record):.200}"
                raise _bad(path, number, problem)
            record.setdefault(names[0], record[present[0]])
        yield number, record


def _describe(required: list[tuple[str, ...]]) -> str:
    names = ", ".join(" or ".join(map(repr, names)) for names in required)
    return f"column{'s' * (len(required) > 1)} {names}"


def _key(name: str) -> str:
    return name.strip().lower()


def _json_lines(
    lines: Lines, path: FilePath, on_broken_line: Callable[[InputError], None] | None
) -> Iterator[tuple[int, Any]]:
    for number, line in lines:
        if not line.strip():
            continue
        try:
            _check_decoded(line, path, number)
            value = _JSON.decode(line)
        except (ValueError, ArithmeticError, RecursionError) as error:
            problem = error if isinstance(error, InputError) else _bad_json(path, number, error)
            if on_broken_line is None:
                raise problem from None
            on_broken_line(problem)
        else:
            yield number, value


def _bad_json(path: FilePath, number: int, error: Exception) -> InputError:
    if isinstance(error, json.JSONDecodeError):
        return _bad(path, number, f"not valid JSON ({error.msg}: column {error.colno})")
    return _bad(path, number, "the JSON is nested too deeply, or has a number of over 4,300 digits")


def _json_document(lines: Lines, path: FilePath) -> Iterator[tuple[int, Any]]:
    """The items of an array, or a series of indented objects, each with its first line."""
    first, text = next(lines)
    buffer = io.StringIO()
    for line in itertools.chain([text], (line for _, line in lines)):
        buffer.write(line + "\n")
        if buffer.tell() > MAX_JSON_ARRAY:
            raise InputError(f"{path} is over {MAX_JSON_ARRAY:,} characters; save it as JSONL")
    text = buffer.getvalue().strip()
    if text.startswith("["):
        if not text.endswith("]"):
            raise _bad(path, first + text.count("\n"), "the JSON array has no closing bracket")
        text = f" {text[1:-1]}"
    number, counted, end = first, 0, 0
    item_start = re.compile(r"[^\s,]")
    while item := item_start.search(text, end):
        number += text.count("\n", counted, item.start())
        counted = item.start()
        try:
            value, end = _JSON.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            raise _bad_json(path, first + error.lineno - 1, error) from None
        except (ValueError, ArithmeticError, RecursionError) as error:
            raise _bad_json(path, number, error) from None
        yield number, value


def _objects(
    values: Iterable[tuple[int, Any]], required: list[tuple[str, ...]], path: FilePath
) -> Records:
    for number, value in values:
        if isinstance(value, str) and len(required) == 1:
            value = {required[0][0]: value}
        if not isinstance(value, dict):
            raise _bad(path, number, f"expected a JSON object with {_describe(required)}")
        record = {_key(name): field for name, field in value.items()}
        if len(record) < len(value):
            raise _bad(path, number, "two keys differ only in letter case or spacing; rename one")
        yield number, record


def _table(lines: Lines, required: list[tuple[str, ...]], path: FilePath) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    header_line, header, delimiter = _find_header(lines, required, path)
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise _bad(path, header_line, f"the column {repeated[0]!r} appears twice; rename one")
    if len(header) == 1:
        rows = _single_cells(lines, path)
    else:
        rows = _rows(lines, header_line, delimiter, path)
    needed = {name for names in required for name in names}
    for number, cells in rows:
        if not "".join(cells).strip() or [_key(cell) for cell in cells] == header:
            continue
        if "".join(cells[len(header) :]).strip() or needed.intersection(header[len(cells) :]):
            raise _bad(
                path,
                number,
                f"{len(cells)} cells under {len(header)} columns; give every column a cell, "
                f"and put quotes around any that contains {delimiter!r}",
            )
        pairs = enumerate(itertools.zip_longest(header, cells, fillvalue=""), 1)
        yield (
            number,
            {
                name or f"column {position}": _restore(cell)
                for position, (name, cell) in pairs
                if name or cell.strip()
            },
        )


def _find_header(
    lines: Lines, required: list[tuple[str, ...]], path: FilePath
) -> tuple[int, list[str], str]:
    """Skip title rows. The delimiter is whichever one makes the required columns appear."""
    closest, most = "", -1
    for number, line in itertools.islice((x for x in lines if x[1].strip()), _MAX_TITLE_ROWS + 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            header = [_key(_restore(cell)) for cell in cells]
            found = sum(any(name in header for name in names) for names in required)
            if found == len(required):
                return number, header, delimiter
            if found > most:
                closest, most = f"line {number} has {line!r:.200}", found
    raise InputError(f"{path} needs a header row with the {_describe(required)}; {closest}")


def _rows(
    lines: Lines, header_line: int, delimiter: str, path: FilePath
) -> Iterator[tuple[int, list[str]]]:
    text = (line + "\n" for _, line in lines)
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = header_line + 1
    try:
        for cells in reader:
            yield number, cells
            number = header_line + reader.line_num + 1
    except csv.Error as error:
        problem = f"a quotation mark is unclosed or misplaced ({error}); double those inside a cell"
        raise _bad(path, number, problem) from None


def _single_cells(lines: Lines, path: FilePath) -> Iterator[tuple[int, list[str]]]:
    """With one column, a comma is part of the text, and so are quotes that do not enclose it."""
    for number, line in lines:
        parts, size = [line], len(line)
        unclosed = line.startswith('"') and '"' not in line[1:].replace('""', "")
        while unclosed:
            following = next(lines, None)
            if following is None or size > MAX_LINE:
                raise _bad(path, number, "a quotation mark is never closed")
            parts.append(following[1])
            size += len(following[1]) + 1
            unclosed = '"' not in following[1].replace('""', "")
        cell = "\n".join(parts).rstrip()
        inside = cell[1:-1]
        if cell.startswith('"') and cell.endswith('"') and '"' not in inside.replace('""', ""):
            cell = inside.replace('""', '"')
        elif len(parts) > 1:
            raise _bad(path, number, "a quotation mark is never closed")
        yield number, [cell]
