"""An update that is replayed from memory, as in Dyna, is of something that really happened."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rl_tui_agents.scripts.algebra import FUTURE, OLD, are_close
from rl_tui_agents.scripts.flaws import Flaw, figure, first
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.training import Training

_MOST_WRITES = 6_000
_LEAST_WRITES = 50


class Replays:
    """Some of the writes that are of pairs played before, each beside the states that its pair has led to."""

    def __init__(self, run: Training, writes_of_the_step_too: bool) -> None:
        self.run = run
        self._led_to = defaultdict[tuple[int, int], dict[int, int]](dict)  # and the step at which it first did
        columns = (run.played_row, run.played_column, run.reached_row)
        for step, (row, column, reached) in enumerate(zip(*(each.tolist() for each in columns), strict=True)):
            self._led_to[row, column].setdefault(reached, step)

        is_chosen = run.write_row != UNKNOWN
        is_chosen[run.update[run.updated]] &= writes_of_the_step_too
        start = first(np.nan_to_num(run.stretch.writes["old"]) != run.stretch.writes["new"])
        writes = start + np.flatnonzero(is_chosen[start:])[: 10 * _MOST_WRITES]
        writes = writes[:: len(writes) // _MOST_WRITES + 1]
        has_happened = np.array([bool(self._reached(write)) for write in writes.tolist()], bool)
        self.writes = writes[has_happened]
        self.form = run.algebra.forms(self.writes)
        looks_ahead = np.nan_to_num(self.form.weight(FUTURE)).any()
        self.are_replays = bool(len(self.writes) >= _LEAST_WRITES and looks_ahead and len(run.layout.slots) == 1)
        self.are_all_of_the_past = bool(has_happened.all())

    def _reached(self, write: int) -> list[int]:
        run = self.run
        outcomes = self._led_to[run.write_row[write], run.write_column[write]]
        return [row for row, step in outcomes.items() if step <= run.stretch.step_of_write[write]]

    def _misread(self) -> Iterator[tuple[int, int]]:
        """Places among the writes, each with a state that it could have read."""
        given = self.form.given(FUTURE)
        for place, write in enumerate(self.writes.tolist()):
            reached = np.array(self._reached(write))
            rows = self.run.values_at(np.full(len(reached), write), 0, reached)
            # Any mean of those rows will do: a model may average its outcomes, or the actions of a policy.
            slack = 1e-5 * abs(rows).max()
            is_between = rows.min() - slack <= given[place] <= rows.max() + slack
            is_one_outcome = len(reached) == 1 and self.is_by_the_highest
            is_right = are_close(rows.max(), given[place]) if is_one_outcome else is_between
            if not (is_right or np.isnan(given[place]) or np.isnan(rows).any()):
                yield place, int(reached[0])

    @cached_property
    def is_by_the_highest(self) -> bool:
        """Of all actions: a script that leaves some out has more than a row between the brackets."""
        formulas = self.run.trace.described["formulas"]
        texts = [
            formulas[formula]["parts"][part]["text"]
            for (formula, part), role in self.run.algebra.roles.items()
            if role == FUTURE
        ]
        return all("max" in text and " for " not in text for text in texts) and bool(self.run.world.get("is_gymnasium"))

    def check(self) -> Iterator[Flaw]:
        run = self.run
        form = self.form
        is_off = (np.nan_to_num(form.alpha) != 0) & ~are_close(form.weight(OLD) + form.alpha, 1)
        is_off &= np.nan_to_num(run.stretch.writes["old"][self.writes]) != 0
        if is_off.any():
            place = first(is_off)
            yield self._flaw(
                place,
                "A replayed update is not a mean of the old value and a target",
                f"It weighs the old value by {figure(form.weight(OLD)[place])} and the reward by "
                f"{figure(form.alpha[place])}, and those must add up to 1.",
            )
        elif len(misread := list(self._misread())) > 0.02 * len(self.writes):
            place, reached = misread[0]
            highest = run.values_at(self.writes[[place]], 0, np.array([reached])).max()
            yield self._flaw(
                place,
                "A replayed update reads the wrong value",
                f"That has led to {run.state_name(reached)}, whose highest value was {figure(highest)}, but the "
                f"update looked ahead to {figure(form.given(FUTURE)[place])}. Check that the next state is stored "
                "with the pair, and that its row is the one that is read.",
            )

    def _flaw(self, place: int, title: str, evidence: str) -> Flaw:
        run = self.run
        write = self.writes[place]
        step = int(run.stretch.step_of_write[write]) + 1
        pair = f"action {run.action_name(run.write_column[write])} in state {run.state_name(run.write_row[write])}"
        site = run.sites[int(run.stretch.writes["site"][write])]
        return Flaw(run.trace.place(site), f"{title}. At step {step:,} it replays {pair}. {evidence}", step)
