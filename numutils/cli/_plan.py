"""From a profile and -p options to each chapter's checked parameters, before anything runs."""

import argparse
from collections.abc import Sequence
from typing import Any

import yaml

from numutils._bundle import prefetched_contexts
from numutils._parameters import declared, unknown_parameter
from numutils._sources import DATA, notebook_path
from numutils.errors import InputError

DEFAULT_PROFILE = "quick"


def add_selection(parser: argparse.ArgumentParser) -> None:
    """For a command that prepares for a run, of every chapter unless some are named."""
    parser.add_argument("chapters", nargs="*", metavar="CHAPTER", help="default: all of them")
    parser.add_argument("--profile", default=DEFAULT_PROFILE, help="quick, full or paper")
    _add_settings(parser)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    _add_settings(parser)
    parser.add_argument(
        "--no-cache", action="store_true", help="neither read nor write cached results"
    )


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force", action="store_true", help="start even if the run seems too large to fit"
    )


def _add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-p",
        dest="settings",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook parameter, in each chapter that has it",
    )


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
        if use_prefetched and (sources := planned[chapter].get("contexts")):
            planned[chapter]["contexts"] = list(map(_prefetched, sources))
    return planned


def _prefetched(source: str) -> str:
    """A Hub data set is streamed, so offline it must be swapped for its copy."""
    return str(source.startswith("hf:") and prefetched_contexts(source) or source)


def _profile(chapter: str, name: str) -> dict[str, Any]:
    path = DATA / "profiles" / f"{chapter}.yml"
    profiles: dict[str, dict[str, Any]] = {DEFAULT_PROFILE: {}}
    if path.exists():
        profiles |= yaml.safe_load(path.read_text("utf-8"))
    if name not in profiles:
        raise InputError(f"There is no profile {name!r}. Choose from {', '.join(profiles)}.")
    return dict(profiles[name])
