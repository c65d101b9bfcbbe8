"""What the inspector shows of one cell's past."""

from typing import NamedTuple

import numpy as np

from rl_tui.control.session import Session
from rl_tui_agents.basics import Floats
from rl_tui_agents.debugging.cell_history import logged_updates, recent_updates
from rl_tui_agents.training.step_log import Step

UPDATES_SHOWN = 5
_REPLAY_UP_TO_SPEED = 60


class Inspection(NamedTuple):
    state: int
    action: int
    values: Floats  # one for each point of the learning curve
    updates: list[tuple[str, Step]]  # with the table written, newest first
    is_complete: bool  # older updates are not searched for while the run is racing


class Inspector:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._found: list[Step] = []
        self._found_for: object = None

    def inspect(self, state: int, action: int) -> Inspection:
        session, run, timeline = self._session, self._session.run, self._session.timeline
        thorough = session.paused or bool(session.playback) or session.speed <= _REPLAY_UP_TO_SPEED
        wanted = (run, timeline.changes[-1:], state, action, int(run.memory.visits[state, action]), thorough)
        if wanted != self._found_for:
            self._found_for = wanted
            if thorough:
                self._found = recent_updates(timeline, state, action, UPDATES_SHOWN)
            else:
                self._found = logged_updates(timeline, state, action)[-UPDATES_SHOWN:]
        values = np.append(run.curve.q[: run.now["curve_points"], state, action], run.q[state, action])
        updates = [(run.explain(step).written.table, step) for step in reversed(self._found)]
        return Inspection(state, action, values, updates, thorough)
