"""One batch of a script's steps, in the states and actions of the world on show."""

from functools import cached_property

import numpy as np

from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import EXPLORED, GREEDY, NO_ACTION, UNTOLD, Transition
from rl_tui_agents.scripts.algebra import Algebra
from rl_tui_agents.scripts.experience import Experience, following
from rl_tui_agents.scripts.outline import Outline
from rl_tui_agents.scripts.stretches import Stretch
from rl_tui_agents.scripts.trace import Batch
from rl_tui_agents.scripts.tracer.log import UNKNOWN


def _or_the_last_known(values: Ints) -> Ints:
    places = np.maximum.accumulate(np.where(values != UNKNOWN, np.arange(len(values)), 0))
    return np.asarray(values[places].clip(0))


class Reel:
    """Its steps count from the start of their run."""

    def __init__(self, outline: Outline, batch: Batch) -> None:
        start = max(batch.first_step, outline.span.start)
        self.stretch = stretch = Stretch(outline.trace, start, batch.first_step + batch.steps)
        self.first = start - outline.span.start
        self.outline = outline
        seen = outline.seen
        world = seen.world
        self.experience = played = Experience(stretch, seen.layout)
        self.state = _or_the_last_known(seen.states(played.played_row))
        self.action = _or_the_last_known(seen.actions(played.played_column))
        reached = seen.states(played.reached_row)
        self.next_state = np.where(reached != UNKNOWN, reached, self.state)
        self.reward = np.nan_to_num(played.reward)
        self.ends = played.is_last | played.terminated | played.truncated
        is_goal = np.array([tile.is_goal for tile in world.grid.tiles]) if world.grid else None
        self.is_dead_end = played.terminated | (self.ends & ~np.isin(self.next_state, world.playable))
        self.success = self.is_dead_end & (self.reward > 0 if is_goal is None else is_goal[self.next_state])

        states = seen.states(played.write_row)
        actions = seen.actions(played.write_column)
        is_own = np.isin(stretch.writes["table"], outline.span.tables)
        self.shown = np.flatnonzero((states != UNKNOWN) & (actions != UNKNOWN) & is_own)  # places among the writes
        slots = played.write_slot % len(outline.first_tables)
        self.cells = np.column_stack([slots, states, actions])
        self.write_bounds = np.searchsorted(stretch.step_of_write[self.shown], np.arange(len(stretch) + 1))

    def __len__(self) -> int:
        return len(self.stretch)

    def writes_of(self, start: int, stop: int) -> Ints:
        return self.shown[self.write_bounds[start] : self.write_bounds[stop]]

    def algebra(self) -> Algebra:
        return Algebra(self.stretch, self.outline.roles)

    @cached_property
    def alpha_and_error(self) -> tuple[list[float], list[float]]:
        played = self.experience
        found = np.zeros((2, len(self)))
        writes = played.update[played.is_updated]
        alpha = self.algebra().forms(writes).alpha
        change = self.stretch.writes["new"][writes] - np.nan_to_num(self.stretch.writes["old"][writes])
        found[:, played.is_updated] = alpha, np.divide(change, alpha, out=change.copy(), where=alpha > 0)
        return found[0].tolist(), np.nan_to_num(found[1]).tolist()

    @cached_property
    def is_evaluation(self) -> Flags:
        """An episode that is cut by the end of the batch may yet be learned from."""
        played = self.experience
        is_after = self.stretch.start + np.arange(len(self)) > self.outline.span.last_update
        is_whole = (played.episode > played.episode[0]) & (played.episode < played.episode[-1])
        return np.asarray(~played.is_training & (is_whole | is_after))

    @cached_property
    def transitions(self) -> list[Transition]:
        played = self.experience
        steps = self.stretch.steps
        world = self.outline.seen.world
        reason = np.select([steps["explored"] > 0, steps["explored"] == 0], [EXPLORED, GREEDY], UNTOLD)
        next_action = np.maximum(NO_ACTION, following(self.action, played.goes_on))
        columns = (self.state, self.action, self.reward, self.next_state, next_action, self.is_dead_end)
        more = (
            self.ends & ~self.is_dead_end,
            played.is_first,
            steps["threshold"],
            reason,
            np.zeros(len(self)),
            self.action,
            self.success,
        )
        found = list(map(Transition, *(column.tolist() for column in (*columns, *more))))
        if grid := world.grid:
            return [
                each._replace(move=grid.move_between(each.state, each.next_state, world.symbols, [each.action]))
                for each in found
            ]
        return found

    def events_of(self, place: int) -> int:
        return int(events.events_of(self.transitions[place]))
