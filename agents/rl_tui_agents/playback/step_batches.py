"""One batch of a script's steps, in the states and actions of the world on show."""

from functools import cached_property
from typing import Any

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.experience.steps import EXPLORED, GREEDY, UNTOLD, StepKind, Transition
from rl_tui_agents.playback.run_summary import RunSummary
from rl_tui_agents.recording.excerpts import Excerpt
from rl_tui_agents.recording.played_steps import Experience, following
from rl_tui_agents.recording.recording import Batch
from rl_tui_agents.tracer.log import UNKNOWN


def _or_the_last_known(values: Ints) -> Ints:
    """Return the values, with each unknown one replaced by the last known one before it."""
    places = np.maximum.accumulate(np.where(values != UNKNOWN, np.arange(len(values)), 0))
    return np.asarray(values[places].clip(0))


def _is_in_two_statements(played: Experience) -> Flags:
    """Tell at which steps an update is written in two parts, as by `q *= 1 - alpha` and `q += alpha * target`."""
    writes = played.excerpt.writes
    is_pair: Flags = played.writes == 2
    first = played.update[is_pair].clip(0, len(writes) - 2)
    is_pair[is_pair] = (writes["cell"][first] == writes["cell"][first + 1]) & (
        writes["site"][first] != writes["site"][first + 1]
    )
    is_its_habit = is_pair.sum() > 0.9 * played.is_updated.sum()
    return is_pair if is_its_habit else np.zeros_like(is_pair)


class StepBatch:
    """The steps of one batch, as arrays with an entry for each. A *place* is an index into those arrays."""

    def __init__(self, summary: RunSummary, batch: Batch) -> None:
        start = max(batch.first_step, summary.span.start)
        self.excerpt = excerpt = Excerpt(summary.recording, start, batch.first_step + batch.steps, summary.span.tables)
        self.first = start - summary.span.start  # how many steps of its run come before it
        self.summary = summary
        seen = summary.seen
        world = seen.world
        self.experience = played = Experience(excerpt, seen.layout)
        self.state = _or_the_last_known(seen.states(played.played_row))
        self.action = _or_the_last_known(seen.actions(played.played_column))
        reached = seen.states(played.reached_row)
        has_moved = (reached != UNKNOWN) & (summary.step_kind != StepKind.BACKUP)
        self.next_state = np.where(has_moved, reached, self.state)
        # The first and the last write of each step's update. Mostly they are one.
        self.first_write = played.update
        self.last_write = played.update + _is_in_two_statements(played)
        self.reward = np.nan_to_num(played.reward)
        self.ends = played.is_last | played.terminated | played.truncated
        is_goal = np.array([tile.is_goal for tile in world.grid.tiles]) if world.grid else None
        self.is_dead_end = played.terminated | (self.ends & ~np.isin(self.next_state, world.playable))
        self.success = self.is_dead_end & (self.reward > 0 if is_goal is None else is_goal[self.next_state])

        # For each write. A cell that is new in a dictionary counts as 0.
        self.old = np.where(np.isnan(excerpt.writes["old"]), 0, excerpt.writes["old"])
        self.new = excerpt.writes["new"]
        self.cells = summary.cells(played.write_slot, played.write_row, played.write_column)
        self.shown = np.flatnonzero((self.cells != UNKNOWN).all(axis=1))  # places among the writes
        self.write_bounds = np.searchsorted(excerpt.step_of_write[self.shown], np.arange(len(excerpt) + 1))

    def __len__(self) -> int:
        return len(self.excerpt)

    def writes_of(self, start: int, stop: int) -> Ints:
        """Return the writes of the steps at these places, to cells that are on show."""
        return self.shown[self.write_bounds[start] : self.write_bounds[stop]]

    def main_write(self, place: int) -> int | None:
        """Return a step's own update, or else its first write of any kind."""
        if self.experience.is_updated[place]:
            return int(self.last_write[place])
        return int(np.searchsorted(self.excerpt.step_of_write, place)) if self.experience.writes[place] else None

    def site_of(self, write: int) -> dict[str, Any]:
        """Return the description of the statement that made a write."""
        site: dict[str, Any] = self.summary.recording.described["sites"][int(self.excerpt.writes["site"][write])]
        return site

    def parts_at(self, write: int, formula: int) -> list[tuple[dict[str, Any], float]]:
        """Return the parts of a formula with their values, if it was worked out just before this write."""
        excerpt = self.excerpt
        rows = excerpt.formula(formula)  # one each time it ran: the tick in column 0, and the values from column 2
        if rows is None:
            return []
        latest = np.searchsorted(rows[:, 0], excerpt.writes["tick"][write]) - 1
        step = excerpt.step_of_write[write]
        if latest < 0 or (step > 0 and rows[latest, 0] < excerpt.steps["tick"][step - 1]):
            return []
        parts = excerpt.recording.described["formulas"][formula]["parts"]
        return list(zip(parts, rows[latest, 2:].tolist(), strict=True))

    def alpha_at(self, place: int) -> float:
        """Return a step's α. It is 0 without an update, and NaN if the script's α varies."""
        return float(self.summary.alpha or np.nan) if self.experience.is_updated[place] else 0.0

    @cached_property
    def td_errors(self) -> list[float]:
        """Each step's TD error, worked back as (new − old) / α. If α varies, the change itself has to do."""
        is_updated = self.experience.is_updated
        old = np.nan_to_num(self.old[self.first_write[is_updated]])
        changes = np.nan_to_num(self.new[self.last_write[is_updated]] - old)
        errors = np.zeros(len(self))
        errors[is_updated] = changes / (self.summary.alpha or 1)
        return list(errors.tolist())

    @cached_property
    def is_evaluation(self) -> Flags:
        """Which steps belong to episodes without learning. One that the batch cuts off may yet be learned from."""
        played = self.experience
        is_after = self.excerpt.start + np.arange(len(self)) > self.summary.span.last_update
        is_whole = (played.episode > played.episode[0]) & (played.episode < played.episode[-1])
        return np.asarray(~played.is_training & (is_whole | is_after))

    def _reasons_and_epsilons(self) -> tuple[Ints, Floats]:
        """Return why each action was played, and ε, as far as `if random() < epsilon:` tells."""
        test = self.summary.exploring_test
        if not test:
            return np.full(len(self), UNTOLD), np.full(len(self), np.nan)
        steps = self.excerpt.steps
        is_tested = steps["choice"] == test.site
        reasons = np.where(self.excerpt.flags("outcome") == test.explores_if, EXPLORED, GREEDY)
        return np.where(is_tested, reasons, UNTOLD), np.where(is_tested, test.chance(steps["threshold"]), np.nan)

    @cached_property
    def transitions(self) -> list[Transition]:
        played = self.experience
        world = self.summary.seen.world
        reason, epsilon = self._reasons_and_epsilons()
        columns = {
            "state": self.state,
            "action": self.action,
            "reward": self.reward,
            "next_state": self.next_state,
            "next_action": following(self.action, played.goes_on),  # UNKNOWN is NO_ACTION
            "terminated": self.is_dead_end,
            "truncated": self.ends & ~self.is_dead_end,
            "is_first": played.is_first,
            "epsilon": epsilon,
            "reason": reason,
            "bonus": np.zeros(len(self)),
            "move": self.action,
            "success": self.success,
            "value": np.zeros(len(self)),
        }
        found = list(map(Transition, *(columns[name].tolist() for name in Transition._fields)))
        if not (grid := world.grid):
            return found
        moves = (grid.move_between(each.state, each.next_state, world.symbols, [each.action]) for each in found)
        return [each._replace(move=move) for each, move in zip(found, moves, strict=True)]
