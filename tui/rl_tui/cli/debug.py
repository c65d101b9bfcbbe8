"""`rl-tui debug`."""

import time
from pathlib import Path

import click

from rl_tui.cli.help import Command
from rl_tui.cli.launch import require_screen, run_app
from rl_tui.cli.options import pace_options, python_option
from rl_tui.cli.screen_options import ScreenOptions, screen_options
from rl_tui.session.open_script import OpenScript
from rl_tui.session.pace import parse_speed
from rl_tui.session.script_follower import ScriptFollower
from rl_tui.session.session import Session
from rl_tui_agents import InputError
from rl_tui_agents.checking.endings import NOTHING_SEEN, ending_finding
from rl_tui_agents.files import expand
from rl_tui_agents.playback.script_workspace import ScriptWorkspace
from rl_tui_agents.recording.script_process import Launch, find_python
from rl_tui_agents.timeline.breakpoints import parse_breakpoint

_QUIET_SECONDS = 3.0


@click.command(cls=Command)
@click.argument("file")
@click.argument("arguments", nargs=-1, metavar="[-- ARGS]")
@python_option
@pace_options
@screen_options
def debug(
    file: str,
    arguments: tuple[str, ...],
    python: str | None,
    speed: str | None,
    paused: bool,
    conditions: tuple[str, ...],
    screen: ScreenOptions,
) -> int:
    """Watch and debug your own script or notebook, as it is."""
    steps_a_second = None if speed is None else parse_speed(speed)
    launch = Launch(find_python(python), arguments)
    path = expand(file)
    require_screen("rl-tui check")
    follower = ScriptFollower((path, launch))
    try:
        _wait_for_steps(follower, path)
        workspace = ScriptWorkspace.of(follower.summaries)
        workspace.paused = paused
        workspace.speed = steps_a_second
        workspace.breakpoints = list(dict.fromkeys(parse_breakpoint(text, workspace.run.world) for text in conditions))
        session = Session(workspace, OpenScript(follower, workspace))
        return run_app(session, screen)
    finally:
        follower.stop()


def _wait_for_steps(follower: ScriptFollower, path: Path) -> None:
    notice_due = time.monotonic() + _QUIET_SECONDS
    while not (follower.summaries or follower.is_done):
        time.sleep(0.01)
        if time.monotonic() > notice_due:
            click.echo(f"Waiting for {path.name} to take its first steps. Ctrl+C gives up.", err=True)
            notice_due = float("inf")
    if follower.failure:
        raise follower.failure
    if not follower.summaries:
        finding = ending_finding(follower.recording, 0, 0)
        raise InputError(f"{path.name}: {finding or NOTHING_SEEN}")
