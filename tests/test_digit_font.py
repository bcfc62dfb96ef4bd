"""The font that lets pages and figures show every digit."""

import re
import warnings
from pathlib import Path

import matplotlib as mpl
import pytest
from fontTools.ttLib import TTFont
from matplotlib.figure import Figure

from numutils._sources import DATA
from numutils.numerals import SCRIPTS, digits, render
from numutils.report._export import as_png
from numutils.report._plots import use_style

FONT = TTFont(DATA / "fonts" / "NumutilsDigits.ttf")


@pytest.mark.parametrize("script", SCRIPTS[1:])
def test_every_digit_has_an_outline_of_its_own(script):
    # Chinese needs its place words, its zero, its point and its minus as well.
    characters = set(digits(script) + render("-1234567089012.5", script)) - set("-.")
    table, names = FONT["glyf"], FONT.getBestCmap()
    outlines = {tuple(table[names[ord(c)]].getCoordinates(table)[0]) for c in characters}
    assert len(outlines - {()}) == len(characters)


def test_the_thin_space_is_thin_and_western_digits_are_left_alone():
    names = FONT.getBestCmap()
    assert 0 < FONT["hmtx"][names[0x2009]][0] < FONT["head"].unitsPerEm / 4
    assert min(names) > 127


def test_the_style_sheet_covers_exactly_the_font():
    sheet = (Path(__file__).parents[1] / "book/_static/digits.css").read_text("utf-8")
    covered = {
        point
        for first, last in re.findall(r"U\+(\w+)(?:-(\w+))?", sheet)
        for point in range(int(first, 16), int(last or first, 16) + 1)
    }
    assert covered == set(FONT.getBestCmap())


def test_figures_lack_a_glyph_only_without_the_font():
    def draw():
        figure = Figure()
        figure.text(0, 0, "\n".join(map(digits, SCRIPTS)))
        as_png(figure)

    with mpl.rc_context({"font.family": "DejaVu Sans"}):
        with pytest.warns(UserWarning, match="missing from"):
            draw()
        use_style()
        with warnings.catch_warnings(action="error"):
            draw()
