"""Comparing a chapter's headline numbers with the committed ones, in lines that nbval can check.

Arithmetic differs a little between CPUs. So a line shows the committed value and the tolerance,
which never change, and shows the new measurement only if it has moved too far.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path


def compare(path: Path, measurements: Mapping[str, tuple[float, float]]) -> list[str]:
    if os.environ.get("NUMUTILS_UPDATE_EXPECTED"):
        values = {name: round(float(value), 4) for name, (value, _) in measurements.items()}
        path.write_text(json.dumps(values, indent=1, ensure_ascii=False) + "\n", "utf-8")
    committed = json.loads(path.read_text("utf-8")) if path.exists() else {}
    lines = [
        f"MISSING {name}: no longer measured" for name in committed if name not in measurements
    ]
    for name, (value, tolerance) in measurements.items():
        if name not in committed:
            lines.append(f"NEW {name}: {value:.4g} has no committed value")
        elif abs(value - committed[name]) <= tolerance + 5e-5:
            lines.append(f"ok  {name}: within {tolerance:g} of {committed[name]:.3g}")
        else:
            lines.append(
                f"MOVED {name}: {value:.4g}, not within {tolerance:g} of {committed[name]}"
            )
    return lines
