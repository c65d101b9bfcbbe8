"""The past of one cell of the Q-table, found by replaying, so that learning pays nothing for it."""

from bisect import bisect_left
from typing import NamedTuple

from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.training import events
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.training.watch import make_watch

_FIRST_LOOK_BACK = 48


class Write(NamedTuple):
    step: int
    table: int
    old: float
    new: float
    via: int | None  # the next state, where that step played this very cell


def _write_of(step: Step) -> Write:
    assert step.update
    return Write(step.number, step.update.table, step.update.old, step.update.new, step.transition.next_state)


def logged_writes(run: Run, state: int, action: int) -> list[Write]:
    """Those that can be told from the step log, oldest first."""
    if run.algorithm.writes_elsewhere:
        return []
    return [_write_of(step) for step in run.recent_steps() if step.transition[:2] == (state, action)]


def recent_writes(timeline: Timeline, state: int, action: int, count: int) -> list[Write]:
    """The last steps that wrote the cell, however long ago, oldest first."""
    if not timeline.run.world.is_replayable:
        return logged_writes(timeline.run, state, action)[-count:]
    if timeline.run.algorithm.writes_elsewhere:
        return _recent_changes(timeline, (state, action), count)
    logged = logged_writes(timeline.run, state, action)[-count:]
    visits = int(timeline.run.memory.visits[state, action])
    missing = range(max(0, visits - count) + 1, visits - len(logged) + 1)
    if not missing:
        return logged
    scout, watch, found = timeline.copy(), make_watch(timeline.run.q.shape, events.PAIR), list[Write]()
    for visit in missing:
        after = bisect_left(scout.checkpoints, visit, key=lambda point: point.arrays["visits"][state, action])
        before = scout.checkpoints[after - 1].steps
        if not found or scout.run.steps < before:
            scout.seek(before)
        scout.prepare_replay(scout.checkpoints[after].steps if after < len(scout.checkpoints) else scout.end)
        watch.pair_visits[state, action] = visit
        scout.advance(scout.end - scout.run.steps, watch=watch)
        found += map(_write_of, scout.run.recent_steps(1))
    return found + logged


def _recent_changes(timeline: Timeline, cell: tuple[int, int], count: int) -> list[Write]:
    """Replays ever longer stretches, going backwards, and skips those that left the value as it was."""
    scout, end, length, found = timeline.copy(), timeline.run.steps, _FIRST_LOOK_BACK, list[Write]()
    run, watch = scout.run, make_watch(scout.run.q.shape, events.CELL_CHANGE)._replace(cell=cell)
    value_at_end = run.q[cell]
    while end and len(found) < count:
        earlier = [point for point in scout.checkpoints if point.steps < end]
        if earlier[-1].arrays["table_q"][cell] == value_at_end:
            end = earlier[-1].steps
            continue
        start = max(earlier[-1].steps, end - length)
        scout.seek(start)
        old = value_at_end = run.q[cell]
        stretch = []
        while scout.advance(end - run.steps, watch=watch):
            moved = run.recent_steps(1)[0].transition
            stretch.append(
                Write(run.steps, 0, old, run.q[cell], moved.next_state if moved[:2] == cell else None)
            )
            old = run.q[cell]
        found, end, length = stretch + found, start, 4 * length
    return found[-count:]
