"""Results as files: a CSV of numbers, a small PNG for the page, and an SVG for slides."""

import base64
import gzip
import io
import re
from collections.abc import Mapping
from typing import IO, Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from PIL import Image

from numutils._storage.files import spreadsheet_safe
from numutils.report._intervals import Estimate

# Where an output keeps its SVG, so that a notebook alone can offer it on a page.
METADATA_KEY = "numutils_figure"
_PIXELS_ACROSS = 1080
_PAGE_DPI = 110
_MOST_SHAPES = 1000
_MOST_BYTES = 500_000
_SAVING: dict[Any, Any] = {
    "figure.constrained_layout.use": False,
    "svg.fonttype": "path",
    "svg.hashsalt": "numutils",
}


def as_csv(frame: pd.DataFrame) -> str:
    flat = frame.reset_index() if any(frame.index.names) else frame
    columns = []
    for name, column in flat.astype(object).items():
        if not any(isinstance(cell, Estimate) for cell in column):
            columns.append(column)
            continue
        parts = [
            cell if isinstance(cell, Estimate) else (cell, None, None, None) for cell in column
        ]
        names = [name, *(f"{name}_{field}" for field in Estimate._fields[1:])]
        columns.append(pd.DataFrame(parts, column.index, names, dtype=object))
    table = pd.concat(columns, axis=1) if columns else flat
    return str(table.map(_cell).rename(columns=_cell).to_csv(index=False, lineterminator="\n"))


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.6g}")
    if isinstance(value, str):  # The writer leaves a bare carriage return unquoted, as a new row.
        return spreadsheet_safe(value.replace("\r\n", "\n").replace("\r", "\n"))
    return value


def as_png(figure: Figure) -> tuple[bytes, int]:
    """The figure with a 256-colour palette, a third of the size, and its width on a page."""
    dpi = max(140, _PIXELS_ACROSS // max(5, figure.get_figwidth()))
    full, small = io.BytesIO(), io.BytesIO()
    _save(figure, full, format="png", dpi=dpi)
    image = Image.open(full).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(small, "png")
    return small.getvalue(), round(image.width * _PAGE_DPI / dpi)


def as_svg(figure: Figure) -> str:
    """The same bytes on every run. Text is in outlines, so rare digits need no font.

    Thousands of dots or cells become an embedded picture, under axes and labels that stay sharp.
    """
    for ax in figure.axes:
        for shapes in ax.collections:
            places = (
                shapes.get_coordinates() if isinstance(shapes, QuadMesh) else shapes.get_offsets()
            )
            if np.size(places) // 2 > _MOST_SHAPES:
                shapes.set_rasterized(True)
    if len(svg := _svg(figure)) > _MOST_BYTES:
        for ax in figure.axes:
            for artist in [*ax.lines, *ax.collections, *ax.patches]:
                artist.set_rasterized(True)
        svg = min(svg, _svg(figure), key=len)
    return svg


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    blank = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    _save(figure, text, format="svg", dpi=200, metadata=blank)
    # Comments repeat each label, which may be a model's text. A hundredth of a point is enough.
    svg = re.sub(r"<!--.*?-->|<!DOCTYPE.*?>", "", text.getvalue(), flags=re.DOTALL)
    svg = re.sub(r' [dxy]="[^"]*"', lambda m: re.sub(r"(\.\d\d)\d+", r"\1", m[0]), svg)
    return re.sub(r"\s+", " ", svg).replace("> <", "><").strip() + "\n"


def _save(figure: Figure, file: IO[Any], **options: Any) -> None:
    """The figure is laid out already. With no engine and a known box, it is drawn only once."""
    with mpl.rc_context(_SAVING):
        figure.set_layout_engine(None)
        box = figure.get_tightbbox().padded(0.08)
        figure.savefig(file, bbox_inches=box, facecolor="white", **options)


def describe(name: str, figure: Figure, svg: str) -> dict[str, Any]:
    """What a page needs besides the PNG. Dark mode must not invert colours that are values."""
    mapped = [each.get_array() for ax in figure.axes for each in [*ax.collections, *ax.images]]
    return {
        "format_version": 1,
        "name": name,
        "colour_scale": any(values is not None for values in mapped),
        "svgz": base64.b64encode(gzip.compress(svg.encode(), mtime=0)).decode(),
    }


def stored_svg(description: Mapping[str, Any]) -> bytes:
    return gzip.decompress(base64.b64decode(description["svgz"]))
