"""Finding what the inspector shows of one cell's past."""

import numpy as np

from rl_tui.session.session import Session
from rl_tui.views.panels import InspectorView
from rl_tui_agents.planning.value_iteration import Optimum
from rl_tui_agents.timeline.cell_history import Write, logged_writes, recent_writes

UPDATES_SHOWN = 5
_REPLAY_UP_TO_SPEED = 60


class Inspector:
    """It remembers the updates that it has found, because finding them takes a replay."""

    def __init__(self) -> None:
        self._found: list[Write] = []
        self._found_for: object = None

    def view(self, session: Session, state: int, action: int, optimum: Optimum | None) -> InspectorView:
        run = session.run
        is_slow = session.speed <= _REPLAY_UP_TO_SPEED and run.variant.is_compilable
        is_thorough = session.paused or bool(session.playback) or is_slow
        visits = run.records.visits[state].copy()
        wanted = (
            run,
            session.timeline.changes[-1:],
            state,
            action,
            visits[action],
            run.q[state, action].tobytes(),
            is_thorough,
        )
        if wanted != self._found_for:
            self._found_for = wanted
            if is_thorough:
                self._found = recent_writes(session.timeline, state, action, UPDATES_SHOWN)
            else:
                self._found = logged_writes(run, state, action)[-UPDATES_SHOWN:]
        points = slice(run.now["curve_points"])
        episodes = np.append(run.records.curve.episodes[points], run.episodes)
        values = np.append(run.records.curve.q[points, state, action], run.q[state, action])
        past = (episodes, values, self._found[::-1], tuple(run.algorithm.tables(run.agent)), is_thorough)
        return InspectorView(run.world, state, action, run.q[state].copy(), visits, optimum, *past)
