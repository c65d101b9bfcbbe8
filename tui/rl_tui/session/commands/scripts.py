"""Commands for a script that is being debugged."""

from pathlib import Path

from rl_tui.session.commands.starting import next_algorithm
from rl_tui.session.commands.travelling import jump, reload_agent
from rl_tui.session.open_script import OpenScript, StartingScript
from rl_tui.session.script_follower import ScriptFollower
from rl_tui.session.session import Session
from rl_tui_agents import InputError, Run
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.explain.terms import Sheet
from rl_tui_agents.playback.source_listing import source_sheet
from rl_tui_agents.recording.script_process import Launch
from rl_tui_agents.timeline.breakpoints import Breakpoint


def _script(session: Session) -> OpenScript:
    if not isinstance(session.source, OpenScript):
        raise InputError("this is for a script of your own: rl-tui debug FILE")
    return session.source


def open_script(session: Session, path: Path, launch: Launch) -> None:
    """Start a script. What is on show stays until it has taken its first steps."""
    starting = StartingScript(ScriptFollower((path, launch)))
    if session.next_source:
        session.next_source.stop()
    session.next_source = starting
    session.say(f"Starting {path.name}...", lasting=True)


def reload(session: Session) -> None:
    """Read the user's agent or script again, and run it."""
    source = session.source
    if not isinstance(source, OpenScript):
        reload_agent(session)
    elif source.follower.launch:
        open_script(session, source.follower.recording.script.path, source.follower.launch)
    else:
        raise InputError("a saved script runs no code. To run it again, use rl-tui debug")


def next_learner(session: Session) -> None:
    """Show the script's next training run, or else the next algorithm."""
    source = session.source
    if not isinstance(source, OpenScript):
        next_algorithm(session)
    elif len(source.workspace.summaries) > 1:
        _select(session, int(source.workspace.algo) % len(source.workspace.summaries))
    else:
        raise InputError("this script has only one training run so far")


def what_to_diagnose(session: Session) -> ScriptFollower | Run:
    """Return the follower that checks the script on show, or else a copy of the run."""
    if isinstance(session.source, OpenScript):
        return session.source.follower
    return session.timeline.copy().learner


def _select(session: Session, index: int) -> None:
    workspace = _script(session).workspace
    session.stop_greedy_play()
    workspace.select(str(index + 1))
    session.say(f"Training run {index + 1} of {len(workspace.summaries)}.")


def go_to_finding(session: Session, finding: Finding) -> None:
    _select(session, min(finding.run, len(_script(session).workspace.summaries) - 1))
    jump(session, Breakpoint("step", finding.step or 0), lambda: session.say(""))


def pause_for_source(session: Session) -> Sheet:
    workspace = _script(session).workspace
    session.halt()
    return source_sheet(workspace)
