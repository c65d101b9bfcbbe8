"""Turning the command line into runs: new ones, or saved ones."""

from pathlib import Path
from typing import Any

import click

from rl_tui.cli.options import given
from rl_tui.control.autosave import latest_autosave
from rl_tui_agents import InputError, configure
from rl_tui_agents.debugging.saved_runs import load
from rl_tui_agents.debugging.workspace import Workspace
from rl_tui_agents.training.settings import DEFINITIONS, preset_settings

_LATEST = "\0latest"

resume_option = click.option(
    "--resume",
    is_flag=False,
    flag_value=_LATEST,
    metavar="[FILE]",
    help="Carry on from a saved run; without FILE, from the latest autosave.",
)


def open_workspace(resume: str | None, options: dict[str, Any]) -> Workspace:
    choices = given(options)
    if resume is None:
        return Workspace.fresh(**choices)
    workspace = load(
        latest_autosave() if resume == _LATEST else Path(resume).expanduser(),
        [choices.get("env", "").strip()],
    )
    wanted = configure(**{**workspace.timeline.run.settings.as_dict(), **_with_preset(choices)})
    workspace.select(wanted.algo)
    timeline = workspace.timeline
    saved = timeline.run.settings.as_dict()
    for name in _with_preset(choices).keys() - {"episodes"}:
        if wanted.as_dict().get(name) != saved.get(name):
            raise InputError(
                f"--resume cannot change {DEFINITIONS[name].option}, which is {saved[name]} in the saved run"
            )
    if "episodes" in choices:
        if wanted.episodes < timeline.run.episodes:
            raise InputError(
                f"episodes is the total to reach, and the saved run has done {timeline.run.episodes:,}"
            )
        timeline.budget = wanted.episodes
    return workspace


def _with_preset(choices: dict[str, Any]) -> dict[str, Any]:
    return {
        **preset_settings(choices.get("preset")),
        **{name: value for name, value in choices.items() if name != "preset"},
    }
