"""The past of one cell of the Q-table, found by replaying, so that learning pays nothing for it."""

from bisect import bisect_left
from typing import NamedTuple

from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import Step
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.watch import make_watch

_FIRST_SPAN_STEPS = 48


class Write(NamedTuple):
    """One step's change to a cell."""

    step: int
    table: int
    old: float
    new: float
    via: int | None  # the next state, where that step played this very cell


def _write_of(step: Step) -> Write:
    assert step.update
    return Write(step.number, step.update.wrote.table, step.update.old, step.update.new, step.transition.next_state)


def logged_writes(run: Playable, state: int, action: int) -> list[Write]:
    """Return the writes to a cell that the step log shows, oldest first."""
    if run.touched:  # a rule such as Dyna-Q also writes cells that the log does not name
        return []
    return [_write_of(step) for step in run.recent_steps() if step.transition[:2] == (state, action)]


def recent_writes(timeline: Timeline, state: int, action: int, count: int) -> list[Write]:
    """Return the last writes to a cell, however long ago they were, oldest first."""
    if not timeline.run.world.is_replayable:
        return logged_writes(timeline.run, state, action)[-count:]
    if timeline.run.touched:  # the rule keeps such a list, so it may write cells that it has not just played
        return _recent_changes(timeline, (state, action), count)
    logged = logged_writes(timeline.run, state, action)[-count:]
    visits = int(timeline.run.records.visits[state, action])
    missing = range(max(0, visits - count) + 1, visits - len(logged) + 1)  # the visits that are too old for the log
    if not missing:
        return logged
    # The checkpoints count the visits, so each missing one is found by replaying from the checkpoint before it.
    replay = timeline.copy()
    watch = make_watch(timeline.run.world, None, events.PAIR)
    found = list[Write]()
    for visit in missing:
        after = bisect_left(replay.checkpoints, visit, key=lambda point: point.arrays["visits"][state, action])
        before = replay.checkpoints[after - 1].steps
        if not found or replay.run.steps < before:
            replay.seek(before)
        replay.prepare_replay(replay.checkpoints[after].steps if after < len(replay.checkpoints) else replay.end)
        watch.pair_visits[state, action] = visit
        replay.advance(replay.end - replay.run.steps, watch=watch)
        found += map(_write_of, replay.run.recent_steps(1))
    return found + logged


def _recent_changes(timeline: Timeline, cell: tuple[int, int], count: int) -> list[Write]:
    """Return the last changes to a cell, for a rule that writes cells besides the one just played.

    It replays ever longer spans, going backwards, and skips any that left the value as it was.
    """
    replay = timeline.copy()
    end = timeline.run.steps
    length = _FIRST_SPAN_STEPS
    found = list[Write]()
    run = replay.run
    watch = make_watch(run.world, run.touched, events.CELL_CHANGE)._replace(cell=cell)
    value_at_end = run.q[cell]
    while end and len(found) < count:
        earlier = [point for point in replay.checkpoints if point.steps < end]
        if earlier[-1].arrays["agent.q"][cell] == value_at_end:
            end = earlier[-1].steps
            continue
        start = max(earlier[-1].steps, end - length)
        replay.seek(start)
        old = value_at_end = run.q[cell]
        changes = []
        while replay.advance(end - run.steps, watch=watch):
            moved = run.recent_steps(1)[0].transition
            changes.append(Write(run.steps, 0, old, run.q[cell], moved.next_state if moved[:2] == cell else None))
            old = run.q[cell]
        found = changes + found
        end = start
        length = 4 * length
    return found[-count:]
