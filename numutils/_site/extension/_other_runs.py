"""The same claims under other models and seeds, read from ordinary folders of results."""

import json
from collections import Counter
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from numutils._site.extension._directive import BookDirective, raw
from numutils._site.extension._results import Results
from numutils._sources import PUBLISHED
from numutils.report import Claim, Estimate, grid, load_claims, paragraph

OTHERS = PUBLISHED / "others"


class Run(NamedTuple):
    """A run's record, and its verdicts on the claims whose criteria are still today's."""

    record: dict[str, Any]
    claims: dict[str, dict[str, Any]]

    @property
    def label(self) -> str:
        name, profile = Path(self.record["parameters"]["model"]).name, self.record["profile"]
        return f"{name}, {profile}" if profile else name

    @property
    def experiment(self) -> dict[str, Any]:
        return self.record["parameters"] | {"seed": None, "device": None}

    def cell(self, id: str, label: str) -> str:
        if not (claim := self.claims.get(id)):
            return f'<span data-run="{escape(label)}">–</span>'
        verdict = claim.get("label", claim["verdict"])
        return (
            f'<span data-run="{escape(label)}"><i class="mark {claim["verdict"].replace(" ", "-")}"'
            f' role="img" aria-label="{verdict}" title="{escape(claim["reason"] or verdict)}"></i> '
            f"{escape(claim['summary'])} <small>n&nbsp;=&nbsp;{claim['n']}</small></span>"
        )


def experiments(chapter: Results, folders: list[Path] | None = None) -> list[list[Run]]:
    """Runs that differ only in their seed share a list. This build's own run comes first."""
    named, found = load_claims(chapter.name), []
    if chapter.run:
        found.append(_run(chapter.run, chapter.claims, named))
    for folder in [PUBLISHED, *sorted(OTHERS.glob("*"))] if folders is None else folders:
        files = [folder / chapter.name / name for name in ("run.json", "claims.json")]
        if all(map(Path.exists, files)):
            record, claims = (json.loads(file.read_bytes()) for file in files)
            found.append(_run(record, claims, named))
    groups: dict[str, dict[int, Run]] = {}
    for run in found:
        seeds = groups.setdefault(json.dumps(run.experiment, sort_keys=True), {})
        seeds.setdefault(run.record["seed"], run)
    return [list(seeds.values()) for seeds in groups.values()]


def _run(record: dict[str, Any], claims: list[dict[str, Any]], named: dict[str, Claim]) -> Run:
    current = {}
    for claim in claims:
        if (today := named.get(claim["id"])) and today.criterion == claim["criterion"]:
            # Runs from before the label "at most partly" called that inconclusive.
            if claim["reason"] == "The interval spans the threshold.":
                low, high = claim["interval"]
                claim = today.judge(Estimate(claim["measured"], low, high, claim["n"]))
            current[claim["id"]] = claim
    return Run(record, current)


def summary(groups: list[list[Run]]) -> str:
    """An inconclusive run contradicts no other."""
    counts: Counter[str] = Counter()
    for runs in groups:
        for id in runs[0].claims:
            verdicts = {run.claims[id]["verdict"] for run in runs if id in run.claims}
            decided = verdicts - {"inconclusive"}
            counts["differ" if len(decided) > 1 else "same" if len(verdicts) == 1 else "some"] += 1
            counts["undecided"] += not decided
    total = counts["same"] + counts["some"] + counts["differ"]
    return (
        f"**Across seeds, {counts['same']} of {total} claims keep their verdict**, of which "
        f"{counts['undecided']} stay inconclusive. For {counts['some']}, some runs decide and "
        f"others do not. For {counts['differ']}, the runs that decide differ."
    )


class Repeats(BookDirective):
    def run(self) -> list[Any]:
        chapters = self.chapters()
        found = [(x, runs) for x in chapters for runs in experiments(x) if len(runs) > 1]
        single = [x.name for x in chapters if all(x is not other for other, _ in found)]
        overview = summary([runs for _, runs in found])
        overview += f" These chapters have one seed: {', '.join(single)}." * bool(single)
        sections = [
            self.section(x.name, x.title, [raw(_table(x, runs)) for y, runs in found if y is x])
            for x in chapters
            if x.name not in single
        ]
        return [raw(paragraph(overview, "answer")), *sections]


def _table(chapter: Results, runs: list[Run]) -> str:
    labels = [f"Seed {run.record['seed']}" for run in runs]
    rows = [
        [
            escape(claim.statement) + "<br><small>Our own test.</small>" * claim.ours,
            *(run.cell(claim.id, label) for run, label in zip(runs, labels, strict=True)),
        ]
        for claim in sorted(load_claims(chapter.name).values(), key=lambda claim: claim.ours)
    ]
    return paragraph(f"{runs[0].label}.", "run") + grid(["Claim", *labels], rows, "repeats")
