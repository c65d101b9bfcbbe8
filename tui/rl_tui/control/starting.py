"""Commands that put other runs on show."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from rl_tui.control import debugger
from rl_tui.control.session import Session
from rl_tui_agents import ALGORITHMS, InputError, Run, Settings, configure
from rl_tui_agents.comparison.variants import parse_agents
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.debugging.timeline import Timeline


def next_algorithm(session: Session) -> None:
    """The next one that can run with these settings."""
    names = list(dict.fromkeys([*ALGORITHMS, *session.workspace.histories]))
    place = names.index(session.workspace.algo) + 1
    for name in names[place:] + names[:place]:
        with suppress(InputError):
            return switch(session, name)
    return None


def switch(session: Session, algo: str, hand_over: bool = False) -> None:
    """With `hand_over`, the algorithm starts a new run from the Q-values on screen."""
    giver = session.run
    if hand_over:
        taker = Run(session.workspace.settings_for(algo), giver.q)
        session.start(taker, f"Starting from {giver.algorithm.title}'s values.")
    else:
        session.workspace.select(algo)
        session.show_other_run()
        which = "its own run, as it was left" if session.timeline.has_steps else "a new run"
        session.say(f"{session.run.algorithm.title}: {which}.")
        _replay_if_needed(session)


def restart(session: Session, new_seed: bool = False) -> None:
    def again(run: Run) -> Run:
        return Run(replace(run.settings, seed=run.settings.seed + new_seed), run.given_values)

    session.start(again(session.run), f"Restarted with seed {session.run.settings.seed + new_seed}.")
    session.workspace.rivals = [Timeline(again(rival.run)) for rival in session.workspace.rivals]


def reconfigure(session: Session, changes: dict[str, Any]) -> None:
    workspace = session.workspace
    rivals = [Timeline(Run(rival.run.settings.changed(changes))) for rival in workspace.rivals]
    session.start(workspace.reconfigured(changes), "Restarted with the new settings.")
    workspace.rivals = rivals


def swap_timeline(session: Session) -> None:
    if not session.history.shelved:
        session.say("No run has been replaced yet, by a restart or a change in the past.")
        return
    session.history.swap()
    steps = max(session.timeline.end, session.timeline.to_replay)
    session.halt()
    session.say(f"Back to a run of {steps:,} steps. Press u again to go round the others.")
    _replay_if_needed(session)


def _replay_if_needed(session: Session) -> None:
    if session.timeline.to_replay:
        debugger.catch_up(session)


def agents_from(lines: list[str], choices: dict[str, Any]) -> list[Settings]:
    """`choices` holds what they share."""
    return [configure(**choices | agent) for agent in parse_agents(lines)]


def line_up(session: Session, agents: list[Settings]) -> None:
    """Start them side by side. Fewer than two end that view, and leave the first run as it is."""
    if len(agents) < 2:
        session.workspace.rivals = []
        return
    first, *others = map(Run, agents)
    session.start(first, f"{len(agents)} agents side by side.")
    session.workspace.rivals = [Timeline(run) for run in others]


def open_trial(session: Session, settings: Settings) -> None:
    session.workspace.rivals = []
    session.start(Run(settings), "")
    notice = f"Seed {settings.seed}, at its end. j and b go back, and C to the comparison."
    debugger.jump(session, Breakpoint("episode", settings.episodes), lambda: session.say(notice))
