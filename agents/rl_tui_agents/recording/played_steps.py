"""An excerpt of a script's run, in the terms of its own table: what it played, and which write answered that."""

from functools import cached_property

import numpy as np

from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.recording.excerpts import Excerpt
from rl_tui_agents.recording.table_layout import Layout, first_writes
from rl_tui_agents.tracer.log import UNKNOWN


def following(values: Ints, goes_on: Flags) -> Ints:
    """Return for each step the value of the next one, or UNKNOWN where the episode does not go on."""
    return np.where(goes_on, np.append(values[1:], UNKNOWN)[: len(values)], UNKNOWN)


class Experience:
    """An excerpt's steps, each with the write that updated it.

    A row is a state, a column is an action, and a slot is one of a run's tables (see table_layout.py).
    Arrays named `write_…` have an entry for each write, and the others one for each step.
    """

    def __init__(self, excerpt: Excerpt, layout: Layout) -> None:
        self.excerpt = excerpt
        self.layout = layout
        self.reward = excerpt.steps["reward"]
        self.is_first = excerpt.flags("is_first")
        self.is_last = excerpt.flags("is_last")
        self.terminated: Flags = excerpt.flags("terminated") != layout.flag_means_alive
        self.truncated = excerpt.flags("truncated") & ~self.terminated
        self.write_slot, self.write_row, self.write_column = layout.cells(
            excerpt.writes["table"], excerpt.writes["cell"]
        )
        self.state = layout.rows_of(excerpt.whole("state"))  # as the world had it
        self.action = layout.columns_of(excerpt.whole("action"))
        self.next_state = layout.rows_of(excerpt.whole("next_state"))
        self.writes = np.bincount(excerpt.step_of_write, minlength=len(excerpt))  # how many each step has
        self.update = self._updates()  # an index into the writes
        self.is_updated = self.update != UNKNOWN
        self.row = self._of_update(self.write_row)  # as the update had it
        self.column = self._of_update(self.write_column)
        self.slot = self._of_update(self.write_slot)

    def _of_update(self, values: Ints) -> Ints:
        """Return for each step the value of its update. An UNKNOWN update, −1, picks the UNKNOWN at the end."""
        return np.asarray(np.append(values, UNKNOWN)[self.update])

    def _updates(self) -> Ints:
        """Return for each step its write of the pair just played, or else its first write."""
        excerpt = self.excerpt
        updates = np.full(len(excerpt), UNKNOWN)
        steps, writes = first_writes(excerpt)
        updates[steps] = writes
        step = excerpt.step_of_write
        is_known = (self.state[step] != UNKNOWN) & (self.action[step] != UNKNOWN)
        own = np.flatnonzero(is_known & (self.write_row == self.state[step]) & (self.write_column == self.action[step]))
        updates[step[own[::-1]]] = own[::-1]  # backwards, so that a step's first such write is the one that stays
        return updates

    @cached_property
    def episode(self) -> Ints:
        return np.asarray(np.cumsum(self.is_first | (np.arange(len(self.is_first)) == 0)) - 1)

    @cached_property
    def is_training(self) -> Flags:
        """Tell which steps are training. An episode in which nothing is written is an evaluation."""
        return np.asarray(np.bincount(self.episode, self.writes) > 0)[self.episode]

    @cached_property
    def goes_on(self) -> Flags:
        """Tell for each step whether the next one carries on from it."""
        is_followed = np.append(~self.is_first[1:], False)[: len(self.is_first)]
        return np.asarray(is_followed & ~self.is_last & ~self.terminated)

    @cached_property
    def played_row(self) -> Ints:
        """Return the row of each step's state. Where the world does not say, the update does."""
        return np.where(self.state != UNKNOWN, self.state, self.row)

    @cached_property
    def played_column(self) -> Ints:
        return np.where(self.action != UNKNOWN, self.action, self.column)

    @cached_property
    def reached_row(self) -> Ints:
        return np.where(self.next_state != UNKNOWN, self.next_state, following(self.played_row, self.goes_on))
