"""A run that can go backwards: restore the checkpoint before the goal, and replay from there."""

import copy
from bisect import bisect_left, bisect_right
from contextlib import suppress
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.state import Checkpoint
from rl_tui_agents.training.watch import NEVER, Watch

MAX_CHECKPOINTS = 512
MAX_BYTES = 40e6
_MIN_GAP = 256  # replays in a blink even before the loop is compiled
_MAX_GAP = 100_000
SLOW_REPLAY = 4 * _MIN_GAP
_KEPT_NEARBY = 4

_BY_STEP = attrgetter("step")
_BY_STEPS = attrgetter("steps")


class Kind(StrEnum):
    """What a user can change in a run. Saved runs hold these names."""

    EPSILON = "epsilon"  # held at a value, or set free by None
    ALPHA = "alpha"
    ACTION = "action"  # the next move
    WORLD = "world"  # the version of the lake


class Change(NamedTuple):
    """Something that the user did when `step` steps had been taken."""

    step: int
    kind: Kind
    value: float | None


def _least_checkpoint_gap(last: Checkpoint) -> int:
    """Return the fewest steps between checkpoints. It is more for a user's agent that is large, and so slow to copy."""
    return max(_MIN_GAP, last.users_agent.size // 256 if last.users_agent else 0)


class Timeline:
    """One line of history. `run` is the present, anywhere from step 0 to `end`."""

    def __init__(self, run: Playable) -> None:
        self.run = run
        self.checkpoints = [run.checkpoint()]
        self.changes: list[Change] = []
        self.bookmarks: list[int] = []
        self.end = run.steps
        self.end_episodes = run.episodes
        self.end_points = int(run.now["curve_points"])  # of the learning curve
        self.budget = run.settings.episodes if run.settings else NEVER  # it grows with further training
        self.to_replay = 0  # the step where a user's agent was, before it had to start again
        self.saved_q: Floats | None = None  # the values that it had there, if it comes from a file
        self._is_undoing = False

    @property
    def learner(self) -> Run:
        """The run, for those who change it or need its settings. A recording refuses that."""
        if not isinstance(self.run, Run):
            raise InputError("this is a recording. Edit your script, and press ctrl+r to run it again")
        return self.run

    @property
    def has_steps(self) -> bool:
        """Whether anything would be lost with this timeline."""
        return bool(self.last_step)

    @property
    def last_step(self) -> int:
        """The latest step, counting those that a user's agent has yet to replay."""
        return max(self.end, self.to_replay)

    @property
    def present_step(self) -> int:
        """The step at which the run stands, or will stand once it has replayed."""
        return max(self.run.steps, self.to_replay)

    @property
    def is_steered(self) -> bool:
        """Whether the run differs from the one that its settings alone would give."""
        return bool(self.changes) or self.learner.given_values is not None

    def wake(self) -> None:
        """Make the user's agent of a run that was opened from a file."""
        if self.run.users_agent and self.learner.wake():
            self.checkpoints = [self.run.checkpoint()]

    @property
    def in_past(self) -> bool:
        return self.run.steps < self.end

    def advance(self, steps: int, until_episode: int = NEVER, watch: Watch | None = None) -> int:
        """Take steps as `Run.advance` does, and make the recorded changes on the way."""
        self.wake()
        run = self.run
        fired = 0
        goal = min(run.steps + steps, run.horizon)
        while not fired and run.steps < goal and run.episodes < until_episode:
            here, next_change = self._changes_here()
            for change in here:
                if change.kind == Kind.ACTION:
                    self.learner.force(int(change.value or 0))
            is_fast = run.is_compiled or (not watch and self.learner.is_fast)
            next_checkpoint = run.steps + (_MAX_GAP if is_fast else _MIN_GAP)
            stop = min(goal, next_checkpoint, next_change)
            for users_code in (run.users_agent, run.live):
                if users_code:
                    users_code.may_write = not self.in_past  # a replay leaves no mark on files
            if self.in_past:
                stop = min(stop, self.end)
            try:
                fired = run.advance(stop - run.steps, until_episode, watch)
            except Exception:
                self._undo_half_a_step()
                raise
            self._arrive()
        return fired

    def seek(self, step: int) -> None:
        """Go to a step that has been reached before."""
        step = max(0, min(step, self.end))
        self.approach(step)
        self.prepare_replay(step)
        # Stopping a little short leaves a checkpoint there, which makes the next steps back quick.
        self.advance(step - _MIN_GAP - self.run.steps)
        self.advance(step - self.run.steps)

    def seek_episode(self, episodes: int) -> None:
        """Go to the step that finished this many episodes."""
        self.prepare_replay(self.approach_episode(episodes))
        self.advance(self.end - self.run.steps, min(episodes, self.end_episodes))

    def approach(self, step: int) -> None:
        """Come as close before a step as is possible without replaying."""
        if step < self.run.steps:
            self.require_replay("going back")
        before = self._checkpoint_at(step)
        if not before.steps <= self.run.steps <= step:
            self._restore(before)

    def approach_episode(self, episodes: int) -> int:
        """Come close before the end of an episode, without replaying. Return a step by which it has ended."""
        after = bisect_left(self.checkpoints, episodes, key=attrgetter("episodes"))
        before = self.checkpoints[max(0, after - 1)]
        if episodes <= self.run.episodes:
            self.require_replay("going back")
        if episodes <= self.run.episodes or before.steps > self.run.steps:
            self._restore(before)
        return self.checkpoints[after].steps if after < len(self.checkpoints) else self.end

    def adopt(self, changes: list[Change]) -> None:
        """Take the changes of the agent beside this one. The run goes back to before the first that differs."""
        if changes == self.changes:
            return
        first = min((change.step for change in {*changes} ^ {*self.changes}), default=NEVER)
        loses_none = {(old.step, old.kind) for old in self.changes} <= {(new.step, new.kind) for new in changes}
        self.changes = list(changes)
        if first == self.end == self.run.steps and loses_none:  # no step has followed, so making them now is enough
            self._arrive()
        elif first <= self.end:
            self.checkpoints[1:] = [point for point in self.checkpoints[1:] if point.steps < first]
            self.run.restore(self.checkpoints[-1])
            self._end_here()
            self._arrive()

    def _checkpoint_at(self, step: int) -> Checkpoint:
        return self.checkpoints[bisect_right(self.checkpoints, max(0, step), key=_BY_STEPS) - 1]

    def _undo_half_a_step(self) -> None:
        """Undo a step that has failed halfway, by replaying the steps before it."""
        if self._is_undoing or not self.run.world.is_replayable:
            return
        self._is_undoing = True
        last_whole_step = self.run.steps
        if last_whole_step > self.end:
            self._end_here()
        with suppress(Exception):
            self._restore(self._checkpoint_at(last_whole_step))
            self.advance(last_whole_step - self.run.steps)
        self._is_undoing = False

    def require_replay(self, purpose: str) -> None:
        if not (world := self.run.world).is_replayable:
            raise InputError(f"{purpose} is off: {world.title} does not repeat itself from a seed")

    def would_change(self, kind: Kind, value: float | None) -> bool:
        """Return whether a change differs from what the timeline already holds at this step."""
        if kind in (Kind.ACTION, Kind.WORLD):
            return Change(self.run.steps, kind, value) not in self._changes_here()[0]
        return value != self.learner.pins.get(kind)

    def record(self, kind: Kind, value: float | None) -> None:
        """Make a change now. Whatever lay ahead is dropped; `History` keeps a copy first."""
        step = self.run.steps
        if kind == Kind.ACTION:
            self.learner.checked_action(value)
        else:
            self.make(Change(step, kind, value))
        # A move played by hand belongs to the step that follows, so it is part of what lay ahead.
        del self.changes[bisect_right(self.changes, step, key=_BY_STEP) :]
        here = self._changes_here()[0]
        self.changes[len(self.changes) - len(here) :] = [
            *(change for change in here if change.kind not in (kind, Kind.ACTION)),
            Change(step, kind, value),
        ]
        del self.checkpoints[bisect_right(self.checkpoints, step, key=_BY_STEPS) :]
        self.to_replay = 0
        self.bookmarks = [bookmark for bookmark in self.bookmarks if bookmark <= step]
        self._end_here()

    def make(self, change: Change) -> None:
        """Apply a change of the world, ε or α to the run, without recording it."""
        if change.kind == Kind.WORLD:
            self.learner.edit_world(int(change.value or 0))
        else:
            self.learner.pin(change.kind, change.value)

    def next_edit(self) -> int:
        """Return the step at which the world is next edited, counting the present one."""
        return next((step for step, kind, _ in self.changes if kind == Kind.WORLD and step >= self.run.steps), NEVER)

    def toggle_bookmark(self) -> bool:
        """Set or clear the bookmark of this step. Return whether it now has one."""
        self.bookmarks = sorted({*self.bookmarks} ^ {self.run.steps})
        return self.run.steps in self.bookmarks

    def copy(self) -> "Timeline":
        """Return an independent timeline at the same step. Checkpoints never change, so they are shared."""
        copied = copy.copy(self)
        copied.run = self.run.blank()
        copied.checkpoints = list(self.checkpoints)
        copied.changes = list(self.changes)
        copied.bookmarks = list(self.bookmarks)
        copied.run.restore(self.run.checkpoint())
        # Checkpoints leave out the learning curve. Its first array, the episodes, is the same in both.
        for mine, theirs in zip(self.run.records.curve[1:], copied.run.records.curve[1:], strict=True):
            theirs[: self.end_points] = mine[: self.end_points]
        return copied

    def afresh(self, step: int, asleep: bool = False) -> "Timeline":
        """Return a timeline at step 0 with a new agent, which is to replay to `step` with the same changes."""
        again = Timeline(Run(self.learner.versions[0], self.learner.given_values, asleep=asleep))
        again.learner.versions = list(self.learner.versions)
        again.changes = list(self.changes)
        again.bookmarks = list(self.bookmarks)
        again.budget = self.budget
        again.to_replay = step
        again._arrive()
        return again

    @property
    def left_the_saved_run(self) -> bool:
        """Whether the replay has given other values than were saved. Ask this on arriving at `to_replay`."""
        return self.saved_q is not None and not np.array_equal(self.saved_q, self.run.q)

    def thin(self, most: float, most_bytes: float) -> None:
        """Drop checkpoints where they lie thickest, except the first, the last and some near the present."""
        keep = max(2, min(most, most_bytes / self.checkpoints[-1].size))
        nearby = min(_KEPT_NEARBY, int(keep) // 6)
        steps = np.array([checkpoint.steps for checkpoint in self.checkpoints])
        while len(steps) > keep:
            gap_without = steps[2:] - steps[:-2]  # the gap that dropping each inner checkpoint would leave
            present = int(np.searchsorted(steps, self.run.steps))
            gap_without[max(0, present - nearby - 1) : max(0, present + nearby - 1)] = NEVER
            dropped = int(gap_without.argmin()) + 1
            del self.checkpoints[dropped]
            steps = np.delete(steps, dropped)

    def _changes_here(self) -> tuple[list[Change], int]:
        """Return the changes at this step, and the step of the next change."""
        first = bisect_left(self.changes, self.run.steps, key=_BY_STEP)
        last = bisect_right(self.changes, self.run.steps, key=_BY_STEP)
        return self.changes[first:last], self.changes[last].step if last < len(self.changes) else NEVER

    def _restore(self, checkpoint: Checkpoint) -> None:
        self.run.restore(checkpoint)
        self._arrive()

    def _arrive(self) -> None:
        """Make the changes that belong to the step just reached, and keep a checkpoint if one is due."""
        run = self.run
        for change in self._changes_here()[0]:
            if change.kind != Kind.ACTION:
                self.make(change)
        if run.steps >= self.to_replay:
            self.to_replay = 0
        if run.steps > self.end:
            self._end_here()
        after = bisect_right(self.checkpoints, run.steps, key=_BY_STEPS)
        if run.steps - self.checkpoints[after - 1].steps >= _least_checkpoint_gap(self.checkpoints[after - 1]):
            self.checkpoints.insert(after, run.checkpoint())
            if len(self.checkpoints) > min(MAX_CHECKPOINTS, MAX_BYTES / self.checkpoints[-1].size):
                self.thin(0.97 * MAX_CHECKPOINTS, 0.97 * MAX_BYTES)  # a few more, so as not to thin every time

    def _end_here(self) -> None:
        """Make the present step the latest one."""
        self.end = self.run.steps
        self.end_episodes = self.run.episodes
        self.end_points = int(self.run.now["curve_points"])

    def prepare_replay(self, step: int) -> None:
        """Compile, if getting to that step would be slow without."""
        if step - self.run.steps > SLOW_REPLAY and not self.run.is_compiled:
            self.learner.compile()
