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
        "commit": source_commit(),
        "hardware": _hardware(),
        "seconds": round(seconds, 1),
        "reused_results": len(reused_results),
        "peak_memory_gb": _peak_memory_gb(),
    }


def describe_run(record: Mapping[str, Any]) -> str:
    hardware, seconds = record["hardware"], record["seconds"]
    cores = f"{hardware['cores']} core{'s' * (hardware['cores'] != 1)} ({hardware['processor']})"
    time = f"{seconds:.0f} seconds" if seconds < 300 else f"{seconds / 60:.0f} minutes"
    code = f"commit {record['commit']}" if record["commit"] else "an installed numutils"
    names = ", ".join(dict.fromkeys(Path(model["name"]).name for model in record["models"]))
    return (
        "This page was made"
        + (f" at the {record['profile']} profile" if record["profile"] else "")
        + f" by {code.replace('-dirty', ' with later edits')},"
        + f" in {time} on {hardware['accelerator'] or cores}"
        + (", reusing cached results." if record["reused_results"] else ".")
        + (f" Models: {names}." if names else "")
    )


def source_commit() -> str | None:
    """The checkout's commit, ending in -dirty if anything but the published edition differs."""
    if not (ROOT / ".git").exists():
        return None

    def git(*words: str) -> str:
        output = subprocess.check_output(["git", *words], cwd=ROOT, stderr=subprocess.DEVNULL)
        return output.decode().strip()

    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        edition = (":!book/chapters", ":!book/repeats")
        changes = git("status", "--porcelain", "--untracked-files=no", "--", *edition)
        return git("rev-parse", "--short", "HEAD") + "-dirty" * bool(changes)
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
