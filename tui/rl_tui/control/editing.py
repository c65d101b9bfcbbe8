"""Taking up an edited lake."""

from typing import Any

import numpy as np

from rl_tui.control.session import NEW_FUTURE, Session
from rl_tui_agents import Run


def take_up_lake(session: Session, choices: dict[str, Any], keep_table: bool) -> None:
    old = session.run
    settings = old.settings.changed(choices)
    fresh, world = Run(settings, asleep=True), settings.world
    if not keep_table or not old.steps:
        session.start(Run(settings), "A new run on the new lake.")
    elif (len(world.rows), world.width) == (len(old.world.rows), old.world.width):
        session.halt()
        forked = session.history.edit_world(settings)
        session.say(
            NEW_FUTURE if forked else "The lake has changed. Space goes on; + and > make it adapt faster."
        )
    else:
        shared = np.s_[: min(len(world.rows), len(old.world.rows)), : min(world.width, old.world.width)]
        q = fresh.q.copy()
        q.reshape(len(world.rows), world.width, -1)[shared] = old.q.reshape(
            len(old.world.rows), old.world.width, -1
        )[shared]
        session.start(Run(settings, q), "A new run, from the old values.")
