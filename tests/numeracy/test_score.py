import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from numutils.cli import main

CASES = Path(__file__).parents[1] / "data" / "grading.jsonl"


def logged(key, reply, **changes):
    record = {
        "version": 1,
        "key": key,
        "status": "ok",
        "reply": reply,
        "prompt": [{"role": "user", "content": "४० plus २"}],
        "settings": {"temperature": 0.7},
        "task": "arithmetic",
        "expected": "42",
        "system": "Devanagari",
        "places": 0,
        "any_format": False,
    }
    return json.dumps(record | changes, ensure_ascii=False).encode() + b"\n"


@pytest.fixture
def score(tmp_path, capsys):
    def run(content):
        path = tmp_path / "replies"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        status = main(["score", str(path)])
        out, err = capsys.readouterr()
        assert status == (0 if out else 2)
        return list(csv.DictReader(io.StringIO(out))), err

    return run


def outcomes(rows):
    return [row["outcome"] for row in rows]


def test_reference_cases(score):
    cases = [json.loads(line) for line in CASES.read_bytes().splitlines()]
    rows, _ = score("\n".join(json.dumps(case | {"outcome": "stale"}) for case in cases))
    assert outcomes(rows) == outcomes(cases)


def test_failures_are_missing_data_and_a_retry_replaces_them(score):
    failed = {"reply": None, "status": "failed"}
    rows, err = score(
        logged("a", **failed)
        + logged("b", **failed)
        + logged("c", None)
        + logged("a", "Answer: ४२")
        + logged("a", **failed)
    )
    assert [(row["key"], row["outcome"], row["strict"]) for row in rows] == [
        ("a", "correct", "True"),
        ("b", "", ""),
        ("c", "no_output", "False"),
    ]
    assert json.loads(rows[0]["settings"]) == {"temperature": 0.7}
    assert "1 failed" in err


def test_a_line_cut_anywhere_is_reported_and_skipped(score):
    line = logged("b", "४२")
    for cut in (1, 20, line.index("४".encode()) + 1, len(line) - 2):
        for log, number in ((logged("a", "४२") + line[:cut], 2), (line[:cut] + b"\n" + line, 1)):
            rows, err = score(log)
            assert outcomes(rows) == ["correct"]
            assert f"line {number}" in err


def test_identification(score):
    replies = ["Hindi", "Bengali", ""]
    log = [logged(r + "!", r, task="identification", expected="Devanagari") for r in replies]
    assert outcomes(score(b"".join(log))[0]) == ["correct", "wrong_script", "no_output"]


def test_a_spreadsheets_csv(score):
    table = (
        "Run 3;;\r\n\r\nKey;Reply;Expected;System;Places;Any format\r\n"
        "k;Answer: 1.234,5;1234,5;f2;3,0;FALSE\r\n;;;;;\r\nk;1234.5;1234.5;F2;;TRUE\r\n"
    )
    assert outcomes(score(table.encode("utf-16"))[0]) == ["correct", "correct"]


@pytest.mark.parametrize(
    ("witness", "cell", "value"),
    [
        ("0,5", "214,691", "214.691"),
        ("1.234.567", "1.500", "1500"),
        ("1,234.5", "1,500", "1500"),
        ("7", "1.500", "1.5"),
    ],
)
def test_other_rows_settle_the_decimal_sign(score, witness, cell, value):
    rows, _ = score(f"reply;expected;system\n{value};{cell};Hindu-Arabic\n0;{witness};F1\n")
    assert rows[0]["outcome"] == "correct"


def test_a_column_with_both_decimal_signs_settles_nothing(score):
    _, err = score("reply;expected;system\n1;0,5;F1\n1;0.5;F1\n1;1.500;F1\n")
    assert "line 4: expected is '1.500', which could be 1.500 or 1500" in err


def test_exponents_that_lose_nothing_and_missing_places(score):
    rows, _ = score(
        '{"reply": "1234.5", "expected": "1.2345E+03", "system": "Thai", "places": NaN}'
    )
    assert outcomes(rows) == ["format_error"]


def test_replies_stay_text_and_scoring_twice_changes_nothing(score):
    replies = ["=1+1", "-४२", "x\r=A1", "\x1b[2J", "\ud83d"]
    lines = [json.dumps({"reply": r, "expected": -42, "system": "Devanagari"}) for r in replies]
    rows, _ = score("\n".join(lines))
    assert [row["reply"] for row in rows] == ["'=1+1", "-४२", "x\n=A1", r"\x1b[2J", r"\ud83d"]
    saved = io.StringIO()
    csv.writer(saved).writerows([rows[0].keys(), *(row.values() for row in rows)])
    assert score(saved.getvalue())[0] == rows


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("7;1,234;F1;", "could be 1.234 or 1234"),
        ("7;1.23457E+15;F1;", "dropped digits"),
        ("7;seven;F1;", "not a plain number"),
        ("7;;F1;", "expected is empty"),
        ("7;7;F7;", "choose from"),
        ("7;7;F1;two", "places is 'two'"),
        pytest.param(f"7;{'9' * 5000};F1;", "limit is 1,000 digits", id="long"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_printed(score, row, reason):
    rows, err = score(f"reply;expected;system;places\n7;7;F1;0\n{row}\n")
    assert not rows
    assert "line 3" in err
    assert reason in err


def test_refusals(score):
    assert "version 2" in score(logged("a", "४२", version=2))[1]
    assert "no replies" in score("reply,expected,system\n")[1]
    rows, err = score('{"reply": "7", "expected": 7, "system": "F1"}\n{"reply": \n')
    assert not rows
    assert "line 2" in err


def test_output_is_utf8_in_any_locale():
    command = [sys.executable, "-m", "numutils", "score", CASES]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "४२" in out.decode()
