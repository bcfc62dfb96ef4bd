"""Text progress bars on standard error, which the book and nbval both leave out."""

from collections.abc import Iterable
from typing import Any

# tqdm.auto would make a widget, and widgets load scripts from the network.
from tqdm import tqdm


def progress(items: Iterable[Any] | None, label: str, total: int | None = None) -> "tqdm[Any]":
    """A bar over `items` that appears once the work has taken two seconds."""
    return tqdm(items, desc=label, total=total, leave=False, delay=2, mininterval=1, ncols=80)
