"""A finding, the criterion fixed for it in a data file, and the verdict that follows."""

import dataclasses
import math
from typing import Any

from numutils._sources import chapter_data
from numutils.errors import InputError
from numutils.report._intervals import Estimate, written

VERDICTS = ("reproduced", "partly", "not reproduced", "inconclusive")
# A kind of "not reproduced", so that programs which know the four verdicts can still count it.
AT_MOST_PARTLY = "at most partly"
_FORMATS = {"share": ".0%", "points": "points", "number": ".2f"}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Claim:
    """`paper` is their figure, in words; `measure` says what we compute to test `statement`.

    The whole interval must lie `direction` ("above" or "below") the threshold `reproduced`, or
    the weaker one `partly`. A claim that is `ours` tests something that the paper did not.
    A gap between two shares has the `unit` points; its thresholds are still fractions of 1.
    `evidence` names the figure or table that shows it. `changed` says how its criterion changed
    after a result had been seen, and `decided_by` what would decide it if a run does not.
    The `central` claims open the scorecard, whatever their verdicts.
    """

    id: str
    statement: str
    source: str
    paper: str
    measure: str
    reproduced: float
    min_n: int
    partly: float | None = None
    direction: str = "above"
    unit: str = "share"
    probe: str | None = None
    ours: bool = False
    evidence: str | None = None
    changed: str | None = None
    decided_by: str | None = None
    central: bool = False

    def __post_init__(self) -> None:
        if self.direction not in ("above", "below") or self.unit not in _FORMATS:
            raise InputError(
                f"The claim {self.id} needs direction above or below, and unit share, points or "
                "number."
            )
        if self.partly is not None and self._sign * self.partly >= self._sign * self.reproduced:
            raise InputError(f"In the claim {self.id}, `partly` must be the weaker threshold.")

    @property
    def _sign(self) -> int:
        return 1 if self.direction == "above" else -1

    @property
    def criterion(self) -> str:
        partly = "" if self.partly is None else f"; partly if {self._rule(self.partly)}"
        return f"{self.measure}: {self._rule(self.reproduced)}{partly}"

    def _rule(self, threshold: float) -> str:
        if self.unit == "points":
            amount = f"{written(100 * threshold, '+.0f')} points" if threshold else "0"
        else:
            amount = written(threshold, _FORMATS[self.unit])
        return f"{self.direction} {amount}"

    def judge(
        self,
        result: Estimate,
        inconclusive: str | None = None,
        at_best_partly: str | None = None,
        understated: str | None = None,
    ) -> dict[str, Any]:
        """The claim's entry in claims.json."""
        label, reason = self._verdict(result)
        verdict = "not reproduced" if label == AT_MOST_PARTLY else label
        if inconclusive:
            verdict, reason = "inconclusive", inconclusive
        elif at_best_partly and verdict == "reproduced":
            verdict, reason = "partly", at_best_partly
        elif understated and verdict in ("partly", "not reproduced"):
            verdict, reason = "partly" if verdict == "partly" else "inconclusive", understated
        value, low, high = (float(x) if math.isfinite(x) else None for x in result[:3])
        return {
            "id": self.id,
            "statement": self.statement,
            "source": self.source,
            "paper": self.paper,
            "probe": self.probe,
            "ours": self.ours,
            "criterion": self.criterion,
            "unit": self.unit,
            "measured": value,
            "interval": [low, high],
            "n": int(result.n),
            "summary": f"{result:{_FORMATS[self.unit]}}",
            "verdict": verdict,
            "label": label if verdict == "not reproduced" else verdict,
            "reason": reason,
            "changed": self.changed,
            "decided_by": self.decided_by if verdict == "inconclusive" else None,
        }

    def _verdict(self, result: Estimate) -> tuple[str, str | None]:
        if any(map(math.isnan, result[:3])):
            return "inconclusive", "There was nothing to measure."
        if result.n < self.min_n:
            return "inconclusive", f"n is {result.n}, and a verdict needs {self.min_n}."
        worst, best = sorted((self._sign * result.low, self._sign * result.high))
        full = self._sign * self.reproduced
        weak = full if self.partly is None else self._sign * self.partly
        if worst > full:
            return "reproduced", None
        if worst > weak:
            return "partly", "The interval does not rule out more." if best > full else None
        if best <= weak:
            return "not reproduced", None
        if best <= full:
            return AT_MOST_PARTLY, "The interval lies short of the bar, and spans the weaker one."
        return "inconclusive", "The interval spans the threshold."


def load_claims(chapter: str) -> dict[str, Claim]:
    entries = chapter_data(chapter).get("claims", [])
    return {entry["id"]: Claim(**entry) for entry in entries}
