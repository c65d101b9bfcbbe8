"""Commands that put other runs on show."""

from typing import Any

from rl_tui.control import debugger
from rl_tui.control.rivals import MOST_AGENTS
from rl_tui.control.session import Session
from rl_tui_agents import InputError, Run, Settings, configure
from rl_tui_agents.comparison.variants import parse_agent
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.training.settings import WORLD_SETTINGS


def agents_from(lines: list[str], choices: dict[str, Any]) -> list[Settings]:
    """`choices` holds what they share."""
    agents = [parse_agent(line) for line in lines]
    if len(agents) > MOST_AGENTS:
        raise InputError(f"at most {MOST_AGENTS} agents fit side by side")
    if any(name in WORLD_SETTINGS for agent in agents for name in agent):
        raise InputError("agents side by side share one world")
    return [configure(**choices | agent) for agent in agents]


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
