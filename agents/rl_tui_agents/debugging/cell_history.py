"""The past of one cell of the Q-table, found by replaying, so that learning pays nothing for it."""

from bisect import bisect_left

from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.training import events
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.training.watch import make_watch


def logged_updates(timeline: Timeline, state: int, action: int) -> list[Step]:
    """Those that are still in the step log, oldest first."""
    return [step for step in timeline.run.recent_steps() if step.transition[:2] == (state, action)]


def recent_updates(timeline: Timeline, state: int, action: int, count: int) -> list[Step]:
    """The last steps that wrote the cell, however long ago, oldest first."""
    logged = logged_updates(timeline, state, action)[-count:]
    visits = int(timeline.run.memory.visits[state, action])
    missing = range(max(0, visits - count) + 1, visits - len(logged) + 1)
    if not missing:
        return logged
    scout, watch = timeline.copy(), make_watch(timeline.run.world.model, events.PAIR)
    found: list[Step] = []
    for visit in missing:
        after = bisect_left(scout.checkpoints, visit, key=lambda point: point.arrays["visits"][state, action])
        before = scout.checkpoints[after - 1].steps
        if not found or scout.run.steps < before:
            scout.seek(before)
        scout.prepare_replay(scout.checkpoints[after].steps if after < len(scout.checkpoints) else scout.end)
        watch.pair_visits[state, action] = visit
        scout.advance(scout.end - scout.run.steps, watch=watch)
        found += scout.run.recent_steps(1)
    return found + logged
