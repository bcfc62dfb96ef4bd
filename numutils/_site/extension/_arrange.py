"""A notebook in a reader's order, which is not the order in which it has to run."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from numutils.report import claim_box

_SOLUTION_END = re.compile(r"\s*```\{solution-end\}\s*```\s*\Z")
_MOST_OPEN_ROWS = 14


def arrange(notebook: NotebookNode, beside: Mapping[int, list[dict[str, Any]]]) -> None:
    """The answer goes first, claims go `beside` cells, and long tables and solutions fold."""
    opening = []
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            opening += [each for each in cell.outputs if _is(each, "answer")]
            kept = [x for x in cell.outputs if not (_is(x, "answer") or _is(x, "claim"))]
            boxes = [_html(claim_box(claim)) for claim in beside.get(index, [])]
            cell.outputs = [*map(_folded, kept), *boxes]
    first, *rest = _with_results_in_solutions(_with_folds_joined(notebook.cells))
    title, _, lead = first.source.partition("\n")
    # MyST-NB drops a cell that has no source, with its outputs.
    answer = new_code_cell("# The answer", outputs=opening, metadata={"tags": ["remove-input"]})
    front = [new_markdown_cell(title), answer, new_markdown_cell(lead)] if opening else [first]
    notebook.cells = [*front, *rest]
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"


def _with_folds_joined(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Folded code with no result between becomes one fold."""
    joined: list[NotebookNode] = []
    for cell in cells:
        folded = [each.metadata.get("tags") == ["hide-input"] for each in [*joined[-1:], cell]]
        if folded == [True, True] and not joined[-1].outputs:
            cell.source = f"{joined.pop().source}\n\n{cell.source}"
        joined.append(cell)
    return joined


def _with_results_in_solutions(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    """The cell after a solution shows its result, which would spoil the reader's guess."""
    closing = None
    for cell in cells:
        if cell.cell_type == "markdown" and (end := _SOLUTION_END.search(cell.source)):
            cell.source, closing = cell.source[: end.start()], new_markdown_cell(end[0].strip())
            yield cell
        else:
            yield from [cell, closing] if closing else [cell]
            closing = None
    yield from [closing] if closing else []


def _text(output: NotebookNode) -> str:
    return str(output.get("data", {}).get("text/html", ""))


def _is(output: NotebookNode, kind: str) -> bool:
    return bool(re.match(rf'<(p|div) class="numutils [^"]* {kind}"', _text(output)))


def _html(text: str) -> NotebookNode:
    return new_output("display_data", {"text/html": text})


def _folded(output: NotebookNode) -> NotebookNode:
    if _is(output, "results") and (rows := _text(output).count("<tr>") - 1) > _MOST_OPEN_ROWS:
        label = f"<summary>Show the table, of {rows} rows</summary>"
        output.data["text/html"] = f'<details class="long">{label}{_text(output)}</details>'
    return output
