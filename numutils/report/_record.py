"""run.json: what was run, on what, and at what cost."""

import contextlib
import importlib.metadata
import os
import platform
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numutils._provenance import loaded_models, reused_results
from numutils._sources import ROOT

FORMAT_VERSION = 1
_PACKAGES = ("numutils", "torch", "transformers", "numpy", "scipy", "pandas", "gpboost")


def run_record(chapter: str, parameters: Mapping[str, Any], seconds: float) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    return {
        "format_version": FORMAT_VERSION,
        "chapter": chapter,
        "profile": os.environ.get("NUMUTILS_PROFILE"),
        "parameters": dict(parameters),
        "seed": parameters.get("seed"),
        "models": list(loaded_models.values()),
        "versions": versions,
        "commit": _commit(),
        "hardware": _hardware(),
        "seconds": round(seconds, 1),
        "reused_results": len(reused_results),
        "peak_memory_gb": _peak_memory_gb(),
    }


def describe_run(record: Mapping[str, Any]) -> str:
    hardware = record["hardware"]
    machine = hardware["accelerator"] or f"{hardware['cores']} cores ({hardware['processor']})"
    names = ", ".join(dict.fromkeys(Path(model["name"]).name for model in record["models"]))
    return (
        f"This page took {record['seconds']:.0f} seconds on {machine}"
        + (", reusing cached results" if record["reused_results"] else "")
        + (f", at the {record['profile']} profile." if record["profile"] else ".")
        + (f" Models: {names}." if names else "")
    )


def _commit() -> str | None:
    if not (ROOT / ".git").exists():
        return None
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "describe", "--always", "--dirty"]
        return (
            subprocess.check_output(command, cwd=ROOT, stderr=subprocess.DEVNULL).decode().strip()
        )
    return None


def _hardware() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, StopIteration), Path("/proc/cpuinfo").open() as lines:
        processor = next(x for x in lines if x.startswith("model name")).split(":")[1].strip()
    devices = {model["device"] for model in loaded_models.values()} - {"cpu"}
    accelerator = min(devices, default=None)
    if accelerator and accelerator.startswith("cuda"):
        accelerator = sys.modules["torch"].cuda.get_device_name(accelerator)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return {
        "system": platform.system(),
        "processor": processor,
        "cores": cores,
        "accelerator": accelerator,
    }


def _peak_memory_gb() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak * (1 if sys.platform == "darwin" else 1024) / 1e9, 2)
