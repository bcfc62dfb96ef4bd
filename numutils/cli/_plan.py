"""From a profile and -p options to each chapter's checked parameters, before anything runs."""

import argparse
from collections.abc import Sequence
from typing import Any

import yaml

from numutils._parameters import declared, unknown_parameter
from numutils._sources import DATA, notebook_path
from numutils.errors import InputError

DEFAULT_PROFILE = "quick"


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-p",
        dest="settings",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook parameter, in each chapter that has it",
    )
    parser.add_argument(
        "--no-cache", action="store_true", help="neither read nor write cached results"
    )


def plan(
    chapters: Sequence[str], profile: str, settings: Sequence[Sequence[str]]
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
    return planned


def _profile(chapter: str, name: str) -> dict[str, Any]:
    path = DATA / "profiles" / f"{chapter}.yml"
    profiles: dict[str, dict[str, Any]] = {DEFAULT_PROFILE: {}}
    if path.exists():
        profiles |= yaml.safe_load(path.read_text("utf-8"))
    if name not in profiles:
        raise InputError(f"There is no profile {name!r}. Choose from {', '.join(profiles)}.")
    return dict(profiles[name])
