"""Commands that put other runs on show."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from rl_tui.session.commands.travelling import catch_up, jump, jump_to_step
from rl_tui.session.session import NEW_FUTURE, Session
from rl_tui_agents import ALGORITHMS, InputError, Run, Settings
from rl_tui_agents.notation import plural
from rl_tui_agents.timeline.breakpoints import Breakpoint
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.training.feeding import share_their_experience, with_the_same_experience


def _start(session: Session, run: Run, notice: str, others: list[Run] | None = None) -> None:
    """Put a new run on show. Unless `others` are given, the agents beside it stay."""
    session.workspace.start(run)
    if others is not None:
        session.workspace.other_agents = [Timeline(other) for other in others]
    session.stop_greedy_play()
    if idle := [point for point in session.workspace.breakpoints if not point.fits(run.world)]:
        notice = f"{plural(len(idle), 'breakpoint')} cannot fire in this world."
    session.say(notice + (" Press u for the run before." if session.history.shelved else ""))


def start_afresh(session: Session, run: Run, notice: str) -> None:
    """Put a new run on show alone. Other algorithms will start from its settings."""
    session.workspace.choices = run.settings.as_choices()
    _start(session, run, notice, [])


def next_algorithm(session: Session) -> None:
    """Switch to the next algorithm that can run with these settings."""
    names = list(dict.fromkeys([*ALGORITHMS, *session.workspace.histories]))
    place = names.index(session.workspace.algo) + 1
    for name in names[place:] + names[:place]:
        with suppress(InputError):
            switch(session, name)
            return


def hand_over(session: Session, algo: str) -> None:
    """Start a new run of an algorithm from the Q-values on screen."""
    session.require_changeable()
    settings = session.workspace.settings_for(algo)
    if session.run.has_preferences != settings.algorithm.has_preferences:
        raise InputError("preferences are not values, so one cannot start from the other")
    _start(session, Run(settings, session.run.q), f"Starting from {session.run.title}'s values.")


def switch(session: Session, algo: str) -> None:
    """Show an algorithm's own run, or start one."""
    session.require_changeable()
    session.workspace.select(algo)
    session.stop_greedy_play()
    which = "its own run, as it was left" if session.timeline.has_steps else "a new run"
    session.say(f"{session.run.title}: {which}.")
    if session.timeline.to_replay:
        catch_up(session)


def restart(session: Session, new_seed: bool = False) -> None:
    """Start the runs on show again. What cannot be changed only goes back to its first step."""
    if not (session.workspace.is_changeable or new_seed):
        jump_to_step(session, 0)
        return
    runs = [timeline.learner for timeline in session.workspace.on_show]
    first, *others = (Run(replace(run.settings, seed=run.settings.seed + new_seed), run.given_values) for run in runs)
    _start(session, first, f"Restarted with seed {first.settings.seed}.", others)


def reconfigure(session: Session, changes: dict[str, Any]) -> None:
    """Restart with changed settings. Algorithms that have not started yet get the changes too."""
    before = [each.learner.settings for each in session.workspace.on_show]
    after = [replace(settings.changed(changes), fed_by=None) for settings in before]
    first, *others = map(Run, with_the_same_experience(after) if share_their_experience(before) else after)
    choices = session.workspace.choices
    choices |= changes
    if "env" in changes:
        choices["env_text"] = first.settings.env_text
    if "exploration" in changes and "epsilon" in choices:
        choices["epsilon"] = str(first.settings.epsilon)
    _start(session, first, "Restarted with the new settings.", others)


def swap_timeline(session: Session) -> None:
    """Get back the run that was replaced last."""
    session.require_changeable()
    if not session.history.shelved:
        raise InputError("no run has been replaced yet, by a restart or a change in the past")
    session.history.swap()
    session.halt()
    steps = session.timeline.last_step
    session.say(f"Back to a run of {steps:,} steps. Press u again to go round the others.")
    if session.timeline.to_replay:
        catch_up(session)


def show_agents(session: Session, agents: list[Settings], notice: str) -> None:
    first, *others = map(Run, agents)
    _start(session, first, notice, others)


def line_up(session: Session, agents: list[Settings]) -> None:
    """Start agents side by side. Fewer than two end that view, and leave the first run as it is."""
    if len(agents) < 2:
        session.workspace.other_agents = []
    else:
        show_agents(session, agents, f"{len(agents)} agents side by side.")


def open_trial(session: Session, settings: Settings) -> None:
    """Show one seed of a comparison, at its end."""
    show_agents(session, [settings], "")
    notice = f"Seed {settings.seed}, at its end. Press b to go back, or type /compare."
    jump(session, Breakpoint("episode", settings.episodes), lambda: session.say(notice))


def take_up_lake(session: Session, choices: dict[str, Any], keep_table: bool) -> None:
    """Move to a lake from the editor: in the same run if it has the same size, and else in a new one."""
    settings = session.learner.settings.changed(choices)
    q = Run(settings, asleep=True).q
    old = session.run.world.grid
    new = settings.world.grid
    if not (keep_table and session.run.steps and old and new):
        _start(session, Run(settings), "A new run on the new lake.")
    elif (new.height, new.width) == (old.height, old.width):
        session.halt()
        has_forked = session.history.edit_world(settings)
        session.say(NEW_FUTURE if has_forked else "The lake has changed. Space goes on, and + explores more.")
    else:
        shared = np.s_[: min(new.height, old.height), : min(new.width, old.width)]
        q.reshape(new.height, new.width, -1)[shared] = session.run.q.reshape(old.height, old.width, -1)[shared]
        _start(session, Run(settings, q), "A new run, from the old values.")
