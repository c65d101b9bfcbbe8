"""The latest steps in full, so that each can be shown and explained."""

from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import Parameters, Transition, Update
from rl_tui_agents.basics import Records, compilable
from rl_tui_agents.training import events

LOG_LENGTH = 128

_REALS = ("reward", "alpha", "epsilon", "old", "bootstrap", "td_error", "new")
_SMALL = (
    "state",
    "action",
    "next_state",
    "next_action",
    "choice",
    "move",
    "events",
    "read_action",
    "table",
    "is_first",
)
_ENTRY = np.dtype(
    [("episode", "i8"), *((name, "f8") for name in _REALS), *((name, "i4") for name in _SMALL)], align=True
)


class Step(NamedTuple):
    """A logged step. Steps and episodes count from 1 here."""

    number: int
    episode: int
    transition: Transition
    choice: int
    move: int
    events: int
    parameters: Parameters
    update: Update | None  # None where the agent only played


def empty_log() -> Records:
    return np.zeros(LOG_LENGTH, _ENTRY)


@compilable
def write_step(
    log: Records,
    now: np.void,
    step: Transition,
    choice: int,
    move: int,
    happened: int,
    parameters: Parameters,
    update: Update,
) -> None:
    entry = log[now["steps"] % LOG_LENGTH]
    entry["episode"] = now["episodes"] + 1
    entry["state"] = step.state
    entry["action"] = step.action
    entry["reward"] = step.reward
    entry["next_state"] = step.next_state
    entry["next_action"] = step.next_action
    entry["is_first"] = step.is_first
    entry["choice"] = choice
    entry["move"] = move
    entry["events"] = happened
    entry["alpha"] = parameters.alpha
    entry["epsilon"] = parameters.epsilon
    entry["old"] = update.old
    entry["read_action"] = update.read_action
    entry["bootstrap"] = update.bootstrap
    entry["td_error"] = update.td_error
    entry["new"] = update.new
    entry["table"] = update.table


def read_step(log: Records, number: int, parameters: Parameters) -> Step:
    """`parameters` supplies the ones that never change during a run."""
    entry = dict(zip(_ENTRY.names or (), log[number % LOG_LENGTH].item(), strict=True))
    entry["terminated"] = bool(entry["events"] & (events.GOAL | events.HOLE))
    entry["truncated"] = bool(entry["events"] & events.TIMEOUT)
    entry["is_first"] = bool(entry["is_first"])
    return Step(
        number,
        entry["episode"],
        Transition(*(entry[name] for name in Transition._fields)),
        entry["choice"],
        entry["move"],
        entry["events"],
        parameters._replace(alpha=entry["alpha"], epsilon=entry["epsilon"]),
        Update(*(entry[name] for name in Update._fields)),
    )
