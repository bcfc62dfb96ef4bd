"""Choosing where, and at what precision, a model runs."""

import re

import torch

from numutils.errors import InputError

_DTYPES = ("float32", "bfloat16", "float16")


def choose_device(device: str) -> str:
    available = ["cpu"]
    if torch.backends.mps.is_available():
        available.append("mps")
    if torch.cuda.is_available():
        available += [f"cuda:{index}" for index in range(torch.cuda.device_count())] + ["cuda"]
    if device == "auto":
        return available[-1]
    if device not in available:
        known = re.fullmatch(r"mps|cuda(:\d+)?", device)
        raise InputError(
            f"The device {device!r} is {'not available here' if known else 'unknown'}. "
            f"Choose from auto, {', '.join(available)}."
        )
    return device


def device_map(device: str) -> str | None:
    """What transformers needs to load weights straight onto a GPU, or across all of them."""
    if device == "cuda" and torch.cuda.device_count() > 1:
        return "auto"
    return device if device.startswith("cuda") else None


def choose_dtype(dtype: str, device: str) -> str:
    if dtype == "auto":
        # Not the checkpoint's own: half precision is many times slower on most CPUs.
        halve = device.startswith("cuda") and torch.cuda.is_bf16_supported(False)
        return "bfloat16" if halve else "float32"
    if dtype not in _DTYPES:
        raise InputError(f"The dtype {dtype!r} is unknown. Choose from auto, {', '.join(_DTYPES)}.")
    return dtype
