"""A capped cache on disk for expensive arrays: embedding rows, activations and slow fits."""

import contextlib
import functools
import hashlib
import json
import math
import os
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from numutils._provenance import reused_results
from numutils.errors import InputError

Arrays = dict[str, np.ndarray]

_DEFAULT_CAP_GB = 10
_ABANDONED_AFTER_SECONDS = 3600
_DOWNLOAD_PREFIX = "download-"
_computed_here: set[str] = set()


def cache_dir() -> Path:
    """The cache's root. Only its `arrays` folder is ever evicted."""
    return Path(os.environ.get("NUMUTILS_CACHE_DIR") or platformdirs.user_cache_dir("numutils"))


def bypassed() -> bool:
    return os.environ.get("NUMUTILS_NO_CACHE", "").lower() not in ("", "0", "false", "no")


def cached(
    subpackage: str, inputs: Any, compute: Callable[[], Arrays], *, download: bool = False
) -> Arrays:
    """What `compute` returns, stored under its `inputs` and the source of its `subpackage`.

    A `download` cannot be recomputed offline, so it is evicted after everything else.
    """
    if bypassed():
        return compute()
    cap = _cap_bytes()
    description = json.dumps([_source_digest(subpackage), inputs], sort_keys=True, default=_plain)
    key = hashlib.sha256(description.encode()).hexdigest()[:32]
    path = cache_dir() / "arrays" / f"{_DOWNLOAD_PREFIX if download else ''}{subpackage}-{key}.npz"
    arrays = _read(path)
    if arrays is None:
        arrays = compute()
        try:
            _write(path, arrays, cap)
        except OSError as error:
            warnings.warn(f"A result could not be cached: {error}", stacklevel=2)
        _computed_here.add(key)
    elif not download and key not in _computed_here:
        reused_results.add(key)
    return arrays


def _cap_bytes() -> float:
    text = os.environ.get("NUMUTILS_CACHE_GB") or str(_DEFAULT_CAP_GB)
    with contextlib.suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text) * 1e9
    raise InputError(f"NUMUTILS_CACHE_GB is {text!r}. Set it to a number of gigabytes, such as 10.")


@functools.cache
def _source_digest(subpackage: str) -> str:
    sources = sorted((Path(__file__).parent / subpackage).glob("*.py"))
    return hashlib.sha256("".join(p.read_text("utf-8") for p in sources).encode()).hexdigest()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype != object:
        digest = hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
        return [str(value.dtype), value.shape, digest]
    raise TypeError(f"{type(value).__name__} cannot be part of a cache key")


def _read(path: Path) -> Arrays | None:
    try:
        # Reading a zip member to its end verifies its checksum.
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = {name: stored[name] for name in stored.files}
    except Exception:  # Damage can surface as almost any error; each means "compute it again".
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return arrays


def _write(path: Path, arrays: Arrays, cap: float) -> None:
    if sum(array.nbytes for array in arrays.values()) > cap:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    _evict(path.parent, cap)


def _evict(folder: Path, cap: float) -> None:
    entries = []
    for path in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):  # Another run may be evicting too.
            stat = path.stat()
            if path.suffix == ".npz":
                is_download = path.name.startswith(_DOWNLOAD_PREFIX)
                entries.append((is_download, stat.st_mtime_ns, stat.st_size, path))
            elif time.time() - stat.st_mtime > _ABANDONED_AFTER_SECONDS:
                path.unlink()
    excess = sum(size for _, _, size, _ in entries) - cap
    for _, _, size, path in sorted(entries):
        if excess <= 0:
            break
        path.unlink(missing_ok=True)
        excess -= size
