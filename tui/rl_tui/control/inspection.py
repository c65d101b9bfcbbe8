"""What the inspector shows of one cell's past."""

from typing import NamedTuple

import numpy as np

from rl_tui.control.session import Session
from rl_tui_agents.basics import Floats
from rl_tui_agents.debugging.cell_history import Write, logged_writes, recent_writes

UPDATES_SHOWN = 5
_REPLAY_UP_TO_SPEED = 60


class Inspection(NamedTuple):
    state: int
    action: int
    values: Floats  # one for each point of the learning curve
    updates: list[Write]  # newest first
    is_complete: bool  # older updates are not searched for while the run is racing


class Inspector:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._found: list[Write] = []
        self._found_for: object = None

    def inspect(self, state: int, action: int) -> Inspection:
        session, run, timeline = self._session, self._session.run, self._session.timeline
        thorough = (
            session.paused
            or bool(session.playback)
            or (session.speed <= _REPLAY_UP_TO_SPEED and run.compiles)
        )
        as_it_stands = (int(run.memory.visits[state, action]), run.q[state, action].tobytes())
        wanted = (run, timeline.changes[-1:], state, action, as_it_stands, thorough)
        if wanted != self._found_for:
            self._found_for = wanted
            if thorough:
                self._found = recent_writes(timeline, state, action, UPDATES_SHOWN)
            else:
                self._found = logged_writes(run, state, action)[-UPDATES_SHOWN:]
        values = np.append(run.curve.q[: run.now["curve_points"], state, action], run.q[state, action])
        return Inspection(state, action, values, self._found[::-1], thorough)
