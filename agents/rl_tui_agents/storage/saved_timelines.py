"""One timeline of a saved run: its entry in the manifest, its arrays, and the checks that they fit together."""

import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from rl_tui_agents.experience.cells import Cells
from rl_tui_agents.experience.steps import REASONS
from rl_tui_agents.storage.archive import Archive, Arrays, read_count
from rl_tui_agents.storage.names import as_saved, from_saved, saved_name
from rl_tui_agents.storage.older_runs import add_cells_to_log
from rl_tui_agents.timeline.timeline import Change, Kind, Timeline
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.training.state import Checkpoint, changing_arrays

_SAVED_CHECKPOINTS = 128
_SAVED_BYTES = 20e6  # before compression: ten of DQN's, with their replay buffers


def write_timeline(original: Timeline, folder: str, arrays: Arrays) -> dict[str, Any]:
    """Add a timeline's arrays to `arrays`, in a folder of the archive, and return its entry for the manifest."""
    timeline = copy.copy(original)  # thinning changes nothing but the list of checkpoints
    timeline.checkpoints = list(original.checkpoints)
    timeline.thin(_SAVED_CHECKPOINTS, _SAVED_BYTES)
    run = timeline.learner
    # With the present among the checkpoints, opening the file replays nothing.
    present = run.checkpoint()
    by_step = {point.steps: point for point in [*timeline.checkpoints, present]}
    checkpoints = [by_step[step] for step in sorted(by_step)]
    for path in present.arrays:
        stack = np.stack([point.arrays[path] for point in checkpoints])
        arrays[f"{folder}/{saved_name(path)}"] = as_saved(path, stack)
    for path, part in changing_arrays("curve", run.records.curve):
        arrays[f"{folder}/{saved_name(path)}"] = part[: timeline.end_points]
    if run.given_values is not None:
        arrays[f"{folder}/given_q"] = run.given_values
    return {
        "has_given_q": run.given_values is not None,
        "settings": [version.as_dict() for version in run.versions],
        "step": run.steps,
        "replay_to": timeline.to_replay,
        "end": timeline.end,
        "end_episodes": timeline.end_episodes,
        "budget": timeline.budget,
        "changes": timeline.changes,
        "bookmarks": timeline.bookmarks,
        "generators": [point.generators for point in checkpoints],
    }


def read_timeline(entry: dict[str, Any], folder: str, archive: Archive) -> Timeline:
    """Return the timeline of an entry in the manifest, at the step where it was saved."""
    first, *later = map(Settings.of, entry["settings"])
    if archive.has(f"{folder}/live_episode") and first.world.has_model:  # it was saved while its world had none
        first = replace(first, live=True)
    run = Run(first, asleep=True)
    run.versions += later
    if entry["has_given_q"]:
        run.given_values = archive.array(f"{folder}/given_q", run.q[0], len(run.q))
    timeline = Timeline(run)
    stacks = _read_stacks(timeline, folder, archive, len(entry["generators"]))
    timeline.checkpoints = [
        Checkpoint({name: stack[index] for name, stack in stacks.items()}, tuple(generators))
        for index, generators in enumerate(entry["generators"])
    ]
    timeline.end = read_count(entry["end"])
    timeline.end_episodes = read_count(entry["end_episodes"])
    timeline.end_points = int(np.searchsorted(run.records.curve.episodes, timeline.end_episodes, side="right"))
    timeline.budget = read_count(entry["budget"])
    timeline.bookmarks = sorted(map(read_count, entry["bookmarks"]))
    timeline.changes = [Change(read_count(step), Kind(kind), value) for step, kind, value in entry["changes"]]
    for path, part in changing_arrays("curve", run.records.curve):
        part[: timeline.end_points] = archive.array(f"{folder}/{saved_name(path)}", part[0], timeline.end_points)

    # Compiled code does not check its indices, so nothing out of range may come in from a file.
    if not (_is_in_order(timeline) and _counters_fit(timeline, stacks)):
        raise ValueError("its counters do not fit together")
    _check_by_restoring(timeline)

    present = {point.steps: point for point in timeline.checkpoints}[entry["step"]]
    if not run.users_agent:
        run.restore(present)
        return timeline
    # A user's agent is not plain data, so it starts again and has to replay.
    again = timeline.afresh(max(present.steps, read_count(entry["replay_to"])), asleep=True)
    again.learner.agent.users_agent.logged_steps = again.to_replay
    again.saved_q = present.arrays["agent.q"] if again.to_replay == present.steps > 0 else None
    return again


def _read_stacks(timeline: Timeline, folder: str, archive: Archive, count: int) -> Arrays:
    """Return each array of a checkpoint, with one more axis in front for the `count` checkpoints."""
    stacks = {}
    for path, like in timeline.checkpoints[0].arrays.items():
        saved = archive.array(f"{folder}/{saved_name(path)}", like, count)
        stacks[path] = from_saved(path, saved, like)
        if path == "log" and archive.manifest["version"] == 1:
            add_cells_to_log(stacks[path], saved["table"], hasattr(timeline.learner.agent, "pair"))
    return stacks


def _is_in_order(timeline: Timeline) -> bool:
    steps = [point.steps for point in timeline.checkpoints]
    changes = [change.step for change in timeline.changes]
    return steps[0] == 0 and all(a < b for a, b in pairwise(steps)) and changes == sorted(changes)


def _counters_fit(timeline: Timeline, stacks: Arrays) -> bool:
    run = timeline.learner
    progress = stacks["progress"]
    log = stacks["log"]
    curve = run.records.curve
    n_states, n_actions = run.q.shape
    allowed = [
        (range(timeline.end + 1), [progress["steps"]]),
        (range(timeline.end_episodes + 1), [progress["episodes"]]),
        (range(run.world.max_steps), [progress["episode_steps"]]),
        (range(len(run.versions)), [progress["world_version"], curve.world_version]),
        (range(n_states), [progress["state"], log["state"], log["next_state"]]),
        (range(n_actions), [log["action"], log["move"]]),
        (range(-1, n_actions), [progress["next_action"], log["next_action"], log["read_action"]]),
        (range(len(REASONS)), [progress["next_reason"], log["reason"]]),
    ]
    are_in_range = all(span.start <= part.min() <= part.max() < span.stop for span, parts in allowed for part in parts)
    points = np.searchsorted(curve.episodes, progress["episodes"], side="right")
    return are_in_range and np.array_equal(progress["curve_points"], points)


def _check_by_restoring(timeline: Timeline) -> None:
    """Restore each checkpoint and make each change, so that a wrong one raises now."""
    run = timeline.learner
    if len({(each.world.n_states, each.world.max_steps, each.world.symbols, each.algo) for each in run.versions}) > 1:
        raise ValueError("its worlds do not fit together")
    for point in timeline.checkpoints:
        run.restore(point)
        if not _indices_fit(run):
            raise ValueError("its tables point outside the world")
    for change in timeline.changes:
        if change.kind == Kind.ACTION:
            run.world.checked_action(change.value)
        else:
            timeline.make(change)


def _indices_fit(run: Run) -> bool:
    """Return whether the agent's integers are in range. By convention, uint32 holds states, and uint8 actions."""
    n_states, n_actions = run.q.shape
    limits = {"uint32": n_states, "uint8": n_actions}
    for _, array in changing_arrays("agent", run.agent):
        for part in [array[name] for name in array.dtype.names] if array.dtype.names else [array]:
            if part.dtype.kind in "iu" and not 0 <= part.min() <= part.max() < limits.get(part.dtype.name, 2**62):
                return False
    return all(part.length[0] <= len(part.states) for part in run.agent if isinstance(part, Cells))
