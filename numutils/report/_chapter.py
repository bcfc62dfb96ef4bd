"""What every notebook shares: checked parameters, measurements, figures, verdicts and a record."""

import base64
import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from numutils._identity import code_identity
from numutils._provenance import loaded_models, reused_results
from numutils._runs import declared, input_digests, refuse_to_replace, run_to_replay
from numutils._sources import DATA, MEASURE_TAG, code_cells, notebook_path
from numutils._storage import MEASUREMENTS, bypassed, listed_files, set_aside, unfinished_folder
from numutils.errors import InputError
from numutils.report import _by_hand, _export, _html
from numutils.report._claims import load_claims
from numutils.report._expected import compare
from numutils.report._intervals import NOTHING, Estimate
from numutils.report._layout import fit_to_phone
from numutils.report._ledger import Ledger, failures
from numutils.report._outputs import stating
from numutils.report._plots import use_style
from numutils.report._record import describe_run, run_record, source_commit

T = TypeVar("T")
_UNSEEN = {"text/html": ""}


class _Verdict(str):
    def _ipython_display_(self) -> None:
        """`claim` has shown it already."""


class Chapter:
    """Made as `Chapter("probing", globals())`, just after the notebook's parameters cell.

    It checks the parameters and gives each its declared type, in place. Files are written only
    if NUMUTILS_RESULTS_DIR names a folder, as it does under `numutils run`. Given a folder of
    results to `replay`, it takes its parameters and its measurements from there.
    """

    def __init__(
        self, name: str, namespace: dict[str, Any], replay: str | Path | None = None
    ) -> None:
        self._name, self._namespace = name, namespace
        self._started, self._commit = time.monotonic(), source_commit()
        source = replay or os.environ.get("NUMUTILS_REPLAY")
        self._stored = run_to_replay(name, Path(source)) if source else None
        self._read_parameters()
        self._inputs = {} if self._stored else input_digests(name, self._values)
        loaded_models.clear()
        reused_results.clear()
        self._ledger = self._open_ledger()
        self._claims = load_claims(name)
        self._verdicts: dict[str, dict[str, Any]] = {}
        self._files: set[str] = set()
        self._record: dict[str, Any] | None = None
        folder = os.environ.get("NUMUTILS_RESULTS_DIR")
        self._folder = Path(folder) if folder else None
        if self._folder and self._stored:
            refuse_to_replace(self._folder, self._stored.record)
        record = Path(folder or "", "run.json")
        self._earlier_files = listed_files(record, "format_version", "chapter") if folder else []
        use_style()
        waiting = _html.paragraph("The answer appears here once the chapter has run.", "answer")
        self._opening = display(
            {"text/html": waiting}, metadata=stating("answer"), raw=True, display_id=True
        )

    def measuring(self, names: str | Sequence[str], parts: Iterable[T]) -> Iterator[T]:
        """The `parts` of one or more measurements that an earlier, unfinished run did not store.

        A part is a text, a number or a tuple of them. What the loop's body gives to `keep` is
        stored when the body ends. Each measurement has one such loop.
        """
        return self._ledger.each_missing([names] if isinstance(names, str) else names, parts)

    def keep(self, name: str, rows: pd.DataFrame) -> None:
        """Store raw observations: a whole measurement, or inside `measuring` some of its rows."""
        self._ledger.keep(name, rows)

    def measured(self, name: str) -> pd.DataFrame:
        """All the rows of a measurement, whether they were made just now or are being replayed."""
        return self._ledger.rows(name)

    def say(self, text: str) -> None:
        """Show a paragraph of computed prose. `**bold**` is the only mark-up."""
        self._show({"text/html": _html.paragraph(text)}, stating("prose"))

    def table(
        self, frame: pd.DataFrame, name: str | None = None, formats: Mapping[str, str] | str = ".3g"
    ) -> None:
        """Show a frame, saved too if it has a `name`. `formats` is one spec, or one by column."""
        if name:
            self._write_csv(name, frame)
        about = stating("table", name=name, rows=len(frame))
        self._show({"text/html": _html.html_table(frame, formats)}, about)

    def figure(self, name: str, figure: Figure, data: pd.DataFrame, alt: str) -> None:
        """Show a figure with its alternative text, and save NAME.svg and the `data` it draws.

        Legends move below the plot, and it is narrowed for phones unless wider than 7.5 inches.
        """
        self._write_csv(name, data)
        fit_to_phone(figure)
        png, width = _export.as_png(figure)
        svg = _export.as_svg(figure)
        self._write(f"{name}.svg", svg)
        metadata = {
            "image/png": {"width": width, "alt": alt},
            _export.METADATA_KEY: _export.describe(name, figure, svg),
        }
        plt.close(figure)
        bundle = {"image/png": base64.b64encode(png).decode(), "text/plain": f"<Figure {name}>"}
        self._show(bundle, metadata | stating("figure", name=name))

    def save(self, name: str, frame: pd.DataFrame) -> None:
        """Write NAME.csv, in which no cell can act as a spreadsheet formula.

        A column X of estimates becomes four of numbers: X, X_low, X_high and X_n.
        """
        self._write_csv(name, frame)
        self._show(_UNSEEN, stating("data", name=name))

    def claim(
        self,
        id: str,
        result: Estimate | None,
        inconclusive: str | None = None,
        at_best_partly: str | None = None,
        understated: str | None = None,
        not_tested: str | None = None,
        control: str | None = None,
    ) -> str:
        """Judge a claim of the chapter's data file, show the verdict, and return it.

        `inconclusive` is a reason why this run cannot decide it, such as an untrained probe.
        `at_best_partly` is a reason why this run tests only a part of it.
        `understated` is a reason why the result may fall short through our own economy, such as
        a short training schedule. A shortfall is then inconclusive, and not a refutation.
        `not_tested` is a reason why this run cannot stand in for the paper's, such as a model of
        another kind. The result is then shown as description.
        `control` says what a null scores by the same measure. It is shown with any verdict.
        """
        if id not in self._claims:
            raise InputError(f"There is no claim {id!r}. Choose from {', '.join(self._claims)}.")
        caveats = inconclusive, at_best_partly, understated, not_tested, control
        entry = self._claims[id].judge(result or NOTHING, *caveats)
        self._show({"text/html": _html.claim_box(entry)}, stating("claim"))
        self._verdicts[id] = entry
        return _Verdict(entry["verdict"])

    def finish(self, answer: str, headline: tuple[str, str, str] | None = None) -> None:
        """Show the verdicts, put `answer` at the top of the page, and write the record.

        A `headline` is for the front page: a plain answer, one number, and what it is a number of.
        """
        if missing := [id for id in self._claims if id not in self._verdicts]:
            raise InputError(f"The claim {missing[0]} has no result. Run the cells above first.")
        claims = [self._verdicts[id] for id in self._claims]
        record = self._final_record()
        # The scorecard reads the claims from here, so a notebook alone is enough to render it.
        stored = {"answer": answer, "headline": headline, "claims": claims, "run": record}
        about = {"numutils": stored} | stating("verdicts")
        self._show({"text/html": _html.verdict_table(claims)}, about)
        for name, content in self._ledger.files.items():
            self._write(f"{MEASUREMENTS}/{name}.parquet", content)
        self._write("claims.json", _json(claims))
        self._write_record(record)
        if self._opening is not None:
            run = _html.paragraph(describe_run(record), "run")
            opening = {"text/html": _html.paragraph(answer, "answer") + run}
            self._opening.update(opening, metadata=stating("answer"), raw=True)

    def check(self, measurements: Mapping[str, tuple[float, float]]) -> None:
        """Print whether each `name: (value, tolerance)` still matches its committed value."""
        tolerances = {name: float(tolerance) for name, (_, tolerance) in measurements.items()}
        self._show(_UNSEEN, stating("checks", tolerances=tolerances))
        if self._changed:
            print(f"Not compared, since these are not the defaults: {', '.join(self._changed)}.")
        else:
            print("\n".join(compare(DATA / "expected" / f"{self._name}.json", measurements)))

    def _read_parameters(self) -> None:
        parameters = declared(notebook_path(self._name))
        _by_hand.refuse_misspelt(self._namespace, parameters)
        given = self._stored.record["parameters"] if self._stored else self._namespace
        self._values = {
            key: each.read(given.get(key, each.default)) for key, each in parameters.items()
        }
        self._changed = [
            key
            for key, each in parameters.items()
            if key != "device" and self._values[key] != each.default
        ]
        remedy = "To change it, edit the parameters cell and run all cells."
        if self._stored:
            remedy = "The stored measurements fix it: to change it, run the chapter on a model."
            _by_hand.note_overruled(self._namespace, self._values, remedy)
        _by_hand.Guard(self._namespace, self._values, code_cells(self._name), remedy)

    def _open_ledger(self) -> Ledger:
        if self._stored:
            ledger = Ledger(self._name, self._run)
            ledger.replay(self._stored)
            return ledger
        out = os.environ.get("NUMUTILS_OUT_DIR")
        experiment = {"chapter": self._name, "parameters": self._values, "inputs": self._inputs}
        folder = unfinished_folder(Path(out), experiment) if out else None
        code = code_identity(code_cells(self._name, up_to=MEASURE_TAG))
        ledger = Ledger(self._name, self._run, code, folder)
        if not bypassed():
            ledger.resume()
        return ledger

    def _run(self) -> dict[str, Any]:
        """This run so far, with the costs and the models of any that it resumes."""
        earlier = self._ledger.earlier_runs
        before = max((run["seconds"] for run in earlier), default=0)
        seconds = before + time.monotonic() - self._started
        record = run_record(self._name, self._values, self._inputs, seconds, self._commit)
        models = [model for run in (*earlier, record) for model in run["models"]]
        for cost in ("reused_results", "peak_memory_gb"):
            record[cost] = max(run[cost] or 0 for run in (*earlier, record)) or record[cost]
        return record | {"models": list({(x["name"], x["revision"]): x for x in models}.values())}

    def _final_record(self) -> dict[str, Any]:
        run = self._run()
        if self._stored:
            own = {key: run[key] for key in ("commit", "versions", "seconds")}
            run = {key: x for key, x in self._stored.record.items() if key != "files"}
            return run | {"replay": own}
        frames = {name: self._ledger.rows(name) for name in self._ledger.files}
        return run | {
            "measurements": {name: len(rows) for name, rows in frames.items()},
            "missing_replies": sum(map(failures, frames.values())),
        }

    def _show(self, bundle: dict[str, str], metadata: dict[str, Any]) -> None:
        display(bundle, metadata=metadata, raw=True)

    def _write_csv(self, name: str, frame: pd.DataFrame) -> None:
        self._write(f"{name}.csv", _export.as_csv(frame))

    def _write(self, filename: str, content: str | bytes) -> None:
        is_new = filename not in self._files
        self._files.add(filename)
        if self._folder is not None:
            path = self._folder / filename
            if is_new and filename not in self._earlier_files:
                set_aside(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        # An exercise may save a figure after `finish`, and an unlisted file counts as the user's.
        if self._record is not None and filename != "run.json":
            self._write_record(self._record)

    def _write_record(self, record: dict[str, Any]) -> None:
        self._record = record
        self._write("run.json", _json(record | {"files": sorted({*self._files, "run.json"})}))


def _json(content: Any) -> str:
    return json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
