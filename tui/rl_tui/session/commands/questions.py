"""Commands that answer with what a dialog needs."""

import shlex
from typing import Any

from rl_tui.session.session import Session
from rl_tui_agents import Settings
from rl_tui_agents.comparison.variants import spell_agent
from rl_tui_agents.experience.steps import Step
from rl_tui_agents.explain.terms import Sheet
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.feeding import share_their_experience
from rl_tui_agents.training.playable import Playable


def algorithms_in_use(session: Session) -> list[str]:
    """Return the names of the algorithms that have a run, the user's own among them."""
    session.require_changeable()
    return list(session.workspace.histories)


def choices_in_force(session: Session) -> dict[str, Any]:
    """Return the settings that further agents would share with the one on show."""
    settings = session.learner.settings
    return session.workspace.choices | settings.world_choices | {"seed": settings.seed}


def changeable_settings(session: Session) -> Settings:
    """Return the settings of the run on show, for a dialog that changes them."""
    return session.learner.settings


def copy_runs(session: Session) -> list[Playable]:
    return [timeline.copy().run for timeline in session.workspace.on_show]


def copy_workspace(session: Session) -> Workspace:
    session.workspace.require_saving()
    return session.workspace.copy()


def pause_for_log(session: Session) -> list[Step]:
    session.halt()
    return session.run.recent_steps()


def pause_for_sheet(session: Session) -> Sheet:
    session.halt()
    return session.workspace.sheet()


def command_line(session: Session) -> tuple[str, bool]:
    """Return the command for the settings as they stand, and whether it also gives this very run."""
    workspace = session.workspace
    first, *others = (each.learner.settings.changed(each.learner.pins) for each in workspace.on_show)
    words = []
    for other in others:
        words += ["--versus", spell_agent(other, first.as_choices())]
    if share_their_experience([each.learner.settings for each in workspace.on_show]):
        words.append("--same-experience")
    for point in workspace.fitting_breakpoints:
        words += ["--break", point.spell(session.run.world)]
    command = f"rl-tui {first.as_options()} {shlex.join(words)}".strip()
    return command, all(map(_follows_from_its_settings, workspace.on_show))


def _follows_from_its_settings(timeline: Timeline) -> bool:
    run = timeline.learner
    is_longer = max(timeline.budget, timeline.end_episodes) > run.settings.episodes
    has_own_chance = not run.world.is_replayable or (run.users_agent and run.users_agent.has_own_randomness)
    return not (timeline.is_steered or is_longer or has_own_chance)
