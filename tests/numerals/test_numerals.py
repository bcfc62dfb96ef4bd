import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numutils.errors import InputError
from numutils.numerals import FORMATS, SCRIPTS, digits, parse, render

DATA = Path(__file__).parents[1] / "data" / "numerals"
ICU_SCRIPTS = {s["name"]: s for s in json.loads((DATA / "scripts.json").read_bytes())["scripts"]}
ICU_FORMATS = {f["id"]: f for f in json.loads((DATA / "formats.json").read_bytes())["formats"]}
ICU = ICU_SCRIPTS | ICU_FORMATS


def test_names_and_digits_are_icus():
    assert tuple(ICU) == SCRIPTS + FORMATS
    for name, script in ICU_SCRIPTS.items():
        assert list(digits(name)) == script["digits"]
        for other in script["other_names_in_paper"]:
            assert digits(other) == digits(name)


@pytest.mark.parametrize("system", [name for name in ICU if name != "Chinese"])
def test_agrees_with_icu(system):
    # Where a locale groups with ".", its spelling collides with our decimal point.
    collides = (ICU[system].get("locale_symbols") or {}).get("group") == "U+002E"
    for sample in ICU[system]["samples"]:
        assert render(sample["value"], system) == sample["text"]
        assert str(parse(sample["text"], system)) == sample["value"]
        if "locale_text" in sample and not collides:
            assert parse(sample["locale_text"], system) == Decimal(sample["value"])


def test_chinese_agrees_with_icu_and_cn2an():
    for sample in ICU["Chinese"]["samples"]:
        assert render(sample["value"], "Chinese") in (sample["text"], sample["second_opinion"])
        for spelling in ("text", "second_opinion", "positional"):
            assert parse(sample[spelling], "Chinese") == Decimal(sample["value"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(["", "-"]),
    st.text("0000123456789", min_size=1, max_size=32),
    st.text("0123456789", max_size=12),
)
def test_round_trip_keeps_every_digit(sign, whole, fraction):
    value = Decimal(f"{sign}{whole}.{fraction}")
    for system in SCRIPTS + FORMATS:
        back = parse(render(value, system), system)
        assert back == value
        assert back.as_tuple().exponent == -len(fraction)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text("零一二九十百千万亿兆点负", max_size=8))
def test_any_chinese_string_is_read_or_refused(text):
    try:
        value = parse(text, "Chinese")
    except InputError as error:
        assert "Chinese" in str(error)
    else:
        assert parse(render(value, "Chinese"), "Chinese") == value


@pytest.mark.parametrize(
    ("text", "system", "value"),
    [
        ("1234.5", "F1", "1234.5"),
        ("1 234,5", "f3", "1234.5"),
        ("1’234,5", "F5", "1234.5"),
        ("1‘234,5", "F5", "1234.5"),
        ("\u200f−߄߂ ", "N'Ko", "-42"),
        ("兩萬零五", "Chinese", "20005"),
        ("一百〇五", "Chinese", "105"),
        ("一百十", "Chinese", "110"),
    ],
)
def test_reads_other_spellings(text, system, value):
    assert parse(text, system) == Decimal(value)


@pytest.mark.parametrize(
    ("text", "system", "reason"),
    [
        ("१2", "Devanagari", "mixes scripts .Devanagari and Hindu-Arabic"),
        ("3万", "Chinese", "mixes scripts"),
        ("৪২", "Devanagari", "are Bengali"),
        ("١٩", "Perso-Arabic", "are Arabic-Indic"),
        ("४२", "F1", "are Devanagari"),
        ("12,34", "F1", "impossible grouping"),
        ("0,123", "F1", "impossible grouping"),
        (",123", "F1", "impossible grouping"),
        ("922,436.38", "F6", "group as 9,22,436"),
        ("9,22,436.38", "F1", "group as 922,436"),
        ("1.234,5", "F1", "after the decimal sign"),
        ("1.2.3", "Hindu-Arabic", "more than one decimal"),
        ("1e5", "Hindu-Arabic", "unexpected 'e'"),
        ("1_000", "F1", "unexpected '_'"),
        ("--1", "F1", "unexpected '-'"),
        ("5.", "F1", "no digit follows"),
        ("", "F1", "no digits"),
        ("NaN", "F1", "no digits"),
        ("一百五", "Chinese", "ambiguous"),
        ("一百二百", "Chinese", "out of order"),
        ("一万亿零一亿", "Chinese", "out of order"),
        ("二十三百", "Chinese", "out of order"),
        ("二三十", "Chinese", "one digit"),
        ("百", "Chinese", "one digit"),
        ("一点十", "Chinese", "digits alone"),
        pytest.param("1" * 1001, "F1", "1,000 digits", id="long"),
        pytest.param("一万" * 10**6, "Chinese", "1,000 digits", id="absurd"),
        ("1", "Roman", "choose from Hindu-Arabic"),
        (1, "F1", "pass a string"),
    ],
)
def test_parse_says_what_is_wrong(text, system, reason):
    with pytest.raises(ValueError, match=reason):
        parse(text, system)


def test_render_refuses_inexact_and_absurd_values():
    for value in (0.1, True, None, "1,000", "inf", Decimal("NaN"), "1e999999999", 1 << 10**7):
        with pytest.raises(InputError):
            render(value, "F1")
    with pytest.raises(InputError, match="32 digits"):
        render(10**32, "Chinese")
    with pytest.raises(InputError, match="not a script"):
        digits("F1")


def test_exponents_are_written_out_and_zero_has_no_sign():
    assert render(Decimal("1E+4"), "F1") == "10,000"
    assert render(Decimal("1E-7"), "F2") == "0,0000001"
    assert render("-0.0", "F1") == "0.0"


def test_imports_nothing_heavy():
    code = "import sys, numutils.numerals; print({'torch', 'pandas', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
