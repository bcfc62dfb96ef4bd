"""Instant checks for the exercises. Each chapter's checks are in the module named after it."""

from numutils.exercises._marking import check

__all__ = ["check"]
