"""A script's training run, played back from its recording. To the rest of the program it is a run like any other."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.events import events_of
from rl_tui_agents.experience.steps import NO_CELL, Cell, Step, Update
from rl_tui_agents.explain.terms import Explanation
from rl_tui_agents.playback.explaining import explain_step
from rl_tui_agents.playback.run_summary import RunSummary
from rl_tui_agents.playback.step_batches import StepBatch
from rl_tui_agents.recording.recording import Batch, named
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.recorder import RECENT_EPISODES, Recorder, no_records
from rl_tui_agents.training.schedules import Parameters
from rl_tui_agents.training.state import Checkpoint
from rl_tui_agents.training.step_log import LOG_LENGTH
from rl_tui_agents.training.watch import NEVER, Watch


class RecordedRun(Playable):
    """A run that repeats a script's writes. It goes as far as its summary does, until it is given a longer one."""

    touched: Cells

    def __init__(self, summary: RunSummary, title: str) -> None:
        self.summary = summary
        self.title = title
        self.summary_line = "Your own script, as it ran. Type /source to read it."
        self.step_kind = summary.step_kind
        self.world = world = summary.seen.world
        self.gamma = summary.solving_gamma
        self.records = no_records(world.n_states, world.n_actions)
        self.now = self.records.progress[0]
        self.touched = no_cells(world.n_states * world.n_actions)
        self._own_tables = summary.first_tables.copy()  # one, or the two of Double Q-learning
        self.q = self._own_tables.mean(axis=0)
        self._arrays = {name: getattr(self.records, name) for name in ("progress", "visits", "recent_episodes")}
        self._arrays |= {"agent.q": self.q, "tables": self._own_tables}
        self._step_batch_of = lru_cache(maxsize=3)(lambda batch: StepBatch(self.summary, batch))
        self.records.curve.add_point_if_due(self.now, self.q, self.records.visits)

    @property
    def horizon(self) -> int:
        return self.summary.span.stop - self.summary.span.start

    def blank(self) -> "RecordedRun":
        return RecordedRun(self.summary, self.title)

    def _batch_of(self, number: int) -> Batch:
        """Return the batch that holds a step, by its number from 1."""
        at = self.summary.span.start + number - 1
        return self.summary.recording.covering(at, at + 1)[-1]

    def place_of(self, number: int) -> tuple[StepBatch, int] | None:
        """Return the batch and the place of a step, by its number from 1. None where history has been thinned."""
        if number < 1 or (batch := self._batch_of(number)).gap:
            return None
        step_batch = self._step_batch_of(batch)
        return step_batch, number - 1 - step_batch.first

    # Stepping

    def advance(self, steps: int, until_episode: int = NEVER, watch: Watch | None = None) -> int:
        goal = min(self.steps + steps, self.horizon)
        if watch:
            watch.begin(self.q)
        while self.steps < goal and self.episodes < until_episode and (not watch or watch.is_quiet()):
            if not (found := self.place_of(self.steps + 1)):
                self._cross_gap(self._batch_of(self.steps + 1))
                continue
            step_batch, start = found
            stop = min(len(step_batch), start + goal - self.steps)
            if watch:
                self._take_one_by_one(step_batch, range(start, stop), until_episode, watch)
            else:
                # Stop where the learning curve wants a point.
                next_point = int(self.records.curve.episodes[self.now["curve_points"]])
                episodes_left = min(until_episode, next_point) - self.episodes
                ends = start + np.flatnonzero(step_batch.ends[start:stop])
                if episodes_left <= len(ends):
                    stop = int(ends[episodes_left - 1]) + 1
                self._take_at_once(step_batch, start, stop)
        return int(watch.fired[0]) if watch else 0

    def _write(self, cells: Ints, values: Floats) -> None:
        slots, states, actions = cells.T
        self._own_tables[slots, states, actions] = values  # of several for one cell, numpy keeps the last
        self.q[states, actions] = self._own_tables[:, states, actions].mean(axis=0)

    def _take_at_once(self, step_batch: StepBatch, start: int, stop: int) -> None:
        """Take the steps between two places. This does in arrays what the recorder does step by step."""
        now = self.now
        writes = step_batch.writes_of(start, stop)
        self._write(step_batch.cells[writes], step_batch.new[writes])
        np.add.at(self.records.visits, (step_batch.state[start:stop], step_batch.action[start:stop]), 1)
        reward = step_batch.reward[start:stop]
        ends = np.flatnonzero(step_batch.ends[start:stop])
        if not now["first_reward_step"] and reward.any():
            first = int(np.argmax(reward != 0))
            now["first_reward_step"] = now["steps"] + first + 1
            now["first_reward_episode"] = now["episodes"] + np.searchsorted(ends, first) + 1
        totals = now["episode_return"] + reward.cumsum()
        in_ring = (now["episodes"] + np.arange(len(ends))) % RECENT_EPISODES
        self.records.recent_episodes["return"][in_ring] = np.diff(totals[ends], prepend=0)
        self.records.recent_episodes["success"][in_ring] = step_batch.success[start:stop][ends]
        finished = totals[ends[-1]] if len(ends) else 0.0
        now["total_return"] += finished
        now["episode_return"] = totals[-1] - finished
        now["episode_steps"] = stop - start - 1 - ends[-1] if len(ends) else now["episode_steps"] + stop - start
        now["successes"] += step_batch.success[start:stop].sum()
        now["episodes"] += len(ends)
        now["steps"] += stop - start
        if step_batch.ends[stop - 1]:
            self.records.curve.add_point_if_due(now, self.q, self.records.visits)

    def _take_one_by_one(self, step_batch: StepBatch, places: range, until_episode: int, watch: Watch) -> None:
        """Take steps one at a time through the recorder, so that it can stop at a breakpoint."""
        recorder = Recorder(self.records, self.now, self.q, watch._replace(logs_every_step=False), NEVER, NEVER)
        touched = self.touched
        for place in places:
            touched.clear()
            for write in step_batch.writes_of(place, place + 1).tolist():
                slot, state, action = step_batch.cells[write].tolist()
                self._own_tables[slot, state, action] = step_batch.new[write]
                self.q[state, action] = self._own_tables[:, state, action].mean()
                touched.append(state, action)
            self.now["episode_steps"] = 0 if step_batch.ends[place] else self.now["episode_steps"] + 1
            update = Update(step_batch.td_errors[place], 0.0, NO_CELL, NO_CELL, 0.0, 0.0)
            recorder.record(step_batch.transitions[place], update, 0.0)
            if not watch.is_quiet() or self.episodes >= until_episode:
                return

    def _cross_gap(self, gap: Batch) -> None:
        """Take all the steps of a gap: a batch that has been thinned, and keeps only the values at its end."""
        assert gap.gap
        now = self.now
        logs = gap.unpack()
        writes = named(logs, "writes")
        cells = self.summary.cells(*self.summary.seen.layout.cells(writes["table"], writes["cell"]))
        is_shown = cells.min(axis=1) >= 0
        self._write(cells[is_shown], writes["new"][is_shown])
        _, states, actions = cells[is_shown].T
        np.add.at(self.records.visits, (states, actions), named(logs, "visits")["count"][is_shown].astype(int))
        # Only the gap's totals are known, so they are spread evenly over the curve's points within it.
        episodes, successes, total_return = gap.gap
        first, successes_before, return_before = self.episodes, int(now["successes"]), float(now["total_return"])
        curve = self.records.curve
        within = curve.episodes[(curve.episodes > first) & (curve.episodes < first + episodes)]
        for episode in [*within, first + episodes]:
            share = (episode - first) / max(1, episodes)
            now["episodes"] = episode
            now["successes"] = successes_before + successes * share
            now["total_return"] = return_before + total_return * share
            curve.add_point_if_due(now, self.q, self.records.visits)
        now["steps"] = gap.first_step + gap.steps - self.summary.span.start

    # What there is to show

    def recent_steps(self, count: int = LOG_LENGTH) -> list[Step]:
        steps: list[Step] = []
        episode = self.episodes + 1
        for number in range(self.steps, max(0, self.steps - min(count, LOG_LENGTH)), -1):
            if not (found := self.place_of(number)):
                break
            step_batch, place = found
            episode -= int(step_batch.ends[place])
            moved = step_batch.transitions[place]
            update = self._update(step_batch, place)
            alpha = step_batch.alpha_at(place)
            steps.append(Step(number, episode, moved, int(events_of(moved)), alpha, self.gamma, update))
        return steps[::-1]

    def _update(self, step_batch: StepBatch, place: int) -> Update:
        """Return the cell that a step wrote, with its old and new value."""
        write = step_batch.last_write[place]
        if write not in step_batch.writes_of(place, place + 1):  # it has no update, or none that is on show
            value = float(self.q[step_batch.state[place], step_batch.action[place]])
            return Update(0.0, 0.0, NO_CELL, NO_CELL, value, value)
        slot, state, action = step_batch.cells[write].tolist()
        old, new = float(step_batch.old[step_batch.first_write[place]]), float(step_batch.new[write])
        cell = Cell(slot + 1 if self.summary.table_names else slot, state, action)  # a pair of tables is 1 and 2
        return Update(step_batch.td_errors[place], 0.0, NO_CELL, cell, old, new)

    @property
    def parameters(self) -> Parameters:
        gamma = self.summary.gamma or math.nan
        if not (steps := self.recent_steps(1)):
            return Parameters(math.nan, gamma, math.nan)
        return Parameters(steps[0].alpha or math.nan, gamma, steps[0].transition.epsilon)

    def explain(self) -> Explanation:
        found = self.place_of(self.steps)
        assert found
        return explain_step(*found, self.recent_steps(1)[0], self._own_tables)

    def tables(self) -> dict[str, NDArray[Any]]:
        if not self.summary.table_names:
            return {"Q": self.q}
        return {"mean": self.q, **dict(zip(self.summary.table_names, self._own_tables, strict=True))}

    # Going back

    def checkpoint(self) -> Checkpoint:
        return Checkpoint({name: array.copy() for name, array in self._arrays.items()}, ())

    def restore(self, checkpoint: Checkpoint) -> None:
        for name, array in self._arrays.items():
            array[...] = checkpoint.arrays[name]
