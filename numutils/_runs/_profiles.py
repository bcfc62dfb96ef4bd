"""From a profile and -p options to each chapter's checked parameters, before anything runs."""

from collections.abc import Sequence
from typing import Any

from numutils._runs._parameters import declared, unknown_parameter
from numutils._sources import chapter_data, notebook_path
from numutils._storage import prefetched_contexts
from numutils.errors import InputError

DEFAULT_PROFILE = "quick"


def plan(
    chapters: Sequence[str],
    profile: str,
    settings: Sequence[Sequence[str]],
    use_prefetched: bool = True,
) -> dict[str, dict[str, Any]]:
    """For each chapter, the parameters that differ from its notebook's."""
    parameters = {chapter: declared(notebook_path(chapter)) for chapter in chapters}
    known = {name for each in parameters.values() for name in each}
    given = {setting[0]: setting[1] for setting in settings}
    for name in given:
        if name not in known:
            raise unknown_parameter(name, known)
    planned = {}
    for chapter, own in parameters.items():
        values = _profile(chapter, profile) | {k: v for k, v in given.items() if k in own}
        for name in values.keys() - own.keys():
            raise unknown_parameter(name, own)
        planned[chapter] = {name: own[name].read(value) for name, value in values.items()}
        for name, value in planned[chapter].items():
            if use_prefetched and own[name].range.path and isinstance(value, list):
                planned[chapter][name] = list(map(_prefetched, value))
    return planned


def _prefetched(source: str) -> str:
    """A Hub data set is streamed, so offline it must be swapped for its copy."""
    return str(source.startswith("hf:") and prefetched_contexts(source) or source)


def _profile(chapter: str, name: str) -> dict[str, Any]:
    profiles = {DEFAULT_PROFILE: {}} | chapter_data(chapter).get("profiles", {})
    if name not in profiles:
        raise InputError(f"There is no profile {name!r}. Choose from {', '.join(profiles)}.")
    return dict(profiles[name])
