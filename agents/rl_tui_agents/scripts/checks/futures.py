"""The value that an update looks ahead to is read in the state reached, and by one of the known rules."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.scripts.algebra import FUTURE, REWARD, are_close
from rl_tui_agents.scripts.code import Code, Where, names_in
from rl_tui_agents.scripts.experience import following
from rl_tui_agents.scripts.flaws import Flaw, figure, figures, first, mostly
from rl_tui_agents.scripts.sources import Place
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.tracer.names import identifier
from rl_tui_agents.scripts.training import Training

_MOST_STEPS = 40_000
_MISFITS_FORGIVEN = 0.002  # as a share of the steps that tell anything
_PLAIN_CALLS = re.compile(r"(\w*(max|min|mean|sum)\w*|dot|get|item|values|float|int|average|range|len)")


class Slip(NamedTuple):
    """A way to read the wrong value."""

    values: Floats
    what: str
    mend: str


class Futures:
    """What each rule would have looked ahead to, beside what the script did, at steps where an episode goes on."""

    def __init__(self, run: Training) -> None:
        self.run = run
        usable = run.is_updated & (run.reached_row != UNKNOWN) & ~run.terminated & ~run.has_ended
        if not run.world or run.world["is_told_state"]:
            usable &= ~run.is_last
        # While the table is still blank, every rule fits.
        start = max(0, first(run.is_updated & (run.new != run.old)) - 10)
        self.steps = start + np.flatnonzero(usable[start:])[:_MOST_STEPS]
        self.row = self._rows(run.slot[self.steps], run.reached_row[self.steps])
        self.given = run.form.given(FUTURE)[self.steps]
        with np.errstate(all="ignore"):
            self.is_telling = (
                ~np.isnan(self.given)
                & np.isfinite(self.row).all(axis=1)
                & ((np.ptp(self.row, axis=1) > 0) | (self.given != self.row[:, 0]))
            )

    def _rows(self, slots: Ints, rows: Ints) -> Floats:
        return self.run.values_at(np.searchsorted(self.run.stretch.step_of_write, self.steps), slots, rows)

    def _cells(self, rows: Floats, columns: Ints) -> Floats:
        return np.asarray(np.where(columns == UNKNOWN, np.nan, rows[np.arange(len(rows)), columns]))

    @cached_property
    def other_row(self) -> Floats | None:
        """That of the other table, where two are written by turns."""
        slots = self.run.slot[self.steps]
        takes_turns = len(self.run.layout.slots) == 2 and np.count_nonzero(np.diff(slots)) > 2
        return self._rows(1 - slots, self.run.reached_row[self.steps]) if takes_turns else None

    @cached_property
    def by_rule(self) -> dict[str, Floats]:
        """One value for each step. Where a rule leaves a choice, it is the one nearest to the script's."""
        run = self.run
        row = self.row
        is_allowed = run.was_played[run.reached_row[self.steps]]
        with np.errstate(all="ignore"):
            best_allowed = np.where(is_allowed, row, -np.inf).max(axis=1, keepdims=True)
            is_best = row >= best_allowed
            if (other := self.other_row) is not None:
                return {
                    "double-q": self._nearest(other, is_best),
                    "clipped-double-q": self._nearest(np.minimum(row, other), is_best),
                }
            next_action = following(run.played_column, run.goes_on)[self.steps]
            is_next = (np.arange(row.shape[1]) == next_action[:, np.newaxis]) | (next_action == UNKNOWN)[:, np.newaxis]
            chance = run.chance_of_exploring
            epsilon = np.column_stack([chance[self.steps], np.append(chance[1:], np.nan)[self.steps], self._epsilon])
            highest = row.max(axis=1, keepdims=True)
            others = (row.sum(axis=1, keepdims=True) - highest) / max(1, row.shape[1] - 1)
            means = np.hstack(
                [(1 - epsilon) * highest + epsilon * rest for rest in (row.mean(axis=1, keepdims=True), others)]
            )
            return {
                "q-learning": self._nearest(row, is_best),
                "sarsa": self._nearest(row, is_next),
                "expected-sarsa": self._nearest(means, ~np.isnan(means)),
            }

    @cached_property
    def _epsilon(self) -> Floats:
        """That which its targets imply, if it never rises. A script that draws from probabilities has no test of it."""
        highest = self.row.max(axis=1)
        gap = highest - self.row.mean(axis=1)
        places = np.flatnonzero((gap > 1e-4 * abs(highest) + 1e-9) & ~np.isnan(self.given))
        implied = (highest - self.given)[places] / gap[places]
        if len(places) < 10 or (np.diff(implied) > 1e-3).any() or not 1e-3 < np.median(implied) < 1 - 1e-3:
            return np.full(len(gap), np.nan)
        return np.asarray(np.interp(np.arange(len(gap)), places, implied))

    def _nearest(self, values: Floats, is_allowed: Flags) -> Floats:
        """Of several that are as near, or where the script's is not known, the highest."""
        highest = np.where(is_allowed, values, -np.inf).max(axis=1)
        distance = np.where(is_allowed, abs(values - self.given[:, np.newaxis]), np.inf)
        nearest = values[np.arange(len(values)), np.nan_to_num(distance, nan=np.inf).argmin(axis=1)]
        return np.asarray(np.where(are_close(nearest, self.given), nearest, highest))

    def misfits(self, values: Floats) -> Flags:
        scale = np.nan_to_num(abs(self.row).max(axis=1) + abs(self.given))
        return np.asarray(self.is_telling & ~(abs(values - self.given) <= 2e-6 * scale))

    def _fits(self, values: Floats) -> bool:
        return bool(self.misfits(values).sum() <= _MISFITS_FORGIVEN * self.is_telling.sum())

    @cached_property
    def rules(self) -> list[str]:
        """Those that fit, the best first. Several do where the run has never told them apart."""
        if not self.is_telling.any():
            return []
        counts = {rule: int(self.misfits(values).sum()) for rule, values in self.by_rule.items() if self._fits(values)}
        return [rule for rule, count in counts.items() if count == min(counts.values())]

    # The text behind it

    def parts(self, step: int) -> list[Where]:
        """Those of that step's update that stand for the future."""
        algebra = self.run.algebra
        algebra.forms(self.run.update[[step]])
        formulas = self.run.trace.described["formulas"]
        return [
            formulas[visit.formula] | part
            for visit in algebra.visits
            for place, part in enumerate(formulas[visit.formula]["parts"])
            if algebra.roles.get((visit.formula, place)) == FUTURE
            and not any(each.formula in part["sources"] for each in algebra.visits)
        ]

    @cached_property
    def is_plain(self) -> bool:
        """Whether those parts only read the table, and hide no more arithmetic."""
        for part in self.parts(int(self.steps[0])) if len(self.steps) else ():
            node = ast.parse(part["text"], mode="eval").body
            calls = [identifier(each) for each in ast.walk(node) if isinstance(each, ast.Call)]
            calls = calls[:1] if calls[:1] == ["dot"] else calls  # whatever gives the weights
            if not all(map(_PLAIN_CALLS.fullmatch, calls)) or isinstance(node, ast.BinOp):
                return False
        return True

    def place(self, step: int, may_be_the_pick: bool = False) -> Place:
        """Where the table is read. With `may_be_the_pick`, where the action for that is picked."""
        run = self.run
        for part in self.parts(step)[:1]:
            code = Code(run.trace, part)
            node = code.node(ast.expr)
            reads: list[ast.AST] = [
                each.place for each in code.flow.definitions(node) if each.value and code.roles.reads_table(each.value)
            ]
            reads += filter(code.roles.reads_table, code.flow.results(node))
            indices = [
                each
                for subscript in ast.walk(node)
                if isinstance(subscript, ast.Subscript)
                for each in ast.walk(subscript.slice)
            ]
            picks = [
                pick.place
                for each in indices
                for pick in code.flow.definitions(each)
                if pick.value and code.ranking_call([pick.place]) and not code.flow.results(pick.value)
            ]
            if picks and may_be_the_pick:
                return code.place(
                    max(
                        (pick for pick in picks if pick.lineno <= node.lineno),
                        key=lambda pick: pick.lineno,
                        default=None,
                    )
                )
            return code.place(reads[-1] if reads else None)
        return run.trace.place(run.site_of_update(step))

    # Faults

    def evidence(self, misfits: Flags) -> tuple[int, int, str]:
        """A place among these steps, the step itself, and what happened there."""
        run = self.run
        at = first(misfits)
        step = int(self.steps[at])
        reached = (
            f"reached {run.state_name(run.reached_row[step])}, whose values were "
            f"{figures(self._in_order(self.row[at]))}"
        )
        return at, step, f"{run.story(step)} and {reached}. The update looked ahead to {figure(self.given[at])}"

    def _in_order(self, row: Floats) -> Floats:
        columns = list(self.run.layout.columns)
        return row[
            sorted(range(len(columns)), key=lambda column: [(type(part).__name__, part) for part in columns[column]])
        ]

    def _slips(self) -> Iterator[Slip]:
        run = self.run
        row = self.row
        here = self._rows(run.slot[self.steps], run.played_row[self.steps])
        there = "Read the row of the next state."
        if (other := self.other_row) is not None:
            mend = "Let the table that is updated pick the action, and the other one value it."
            yield Slip(
                row.max(axis=1),
                "the highest value of the table that it updates, so the second table plays no part",
                mend,
            )
            yield Slip(other.max(axis=1), "the highest value of the other table, which so both picks and values", mend)
        yield Slip(
            self._nearest(here, here >= here.max(axis=1, keepdims=True)),
            "the highest value of the state that it came from",
            there,
        )
        numbers = np.array([parts[0] if isinstance(parts[0], int) else np.nan for parts in run.layout.columns], float)
        yield Slip(
            self._nearest(np.broadcast_to(numbers, row.shape), row == row.max(axis=1, keepdims=True)),
            "the number of the best action, not its value",
            "Use max, not argmax.",
        )
        yield Slip(row.min(axis=1), "the lowest of them", "Use max, not min.")
        yield Slip(row.sum(axis=1), "their sum", "Use the highest value.")
        yield Slip(
            row.mean(axis=1), "their plain mean", "Use the highest value, or weigh each by its chance of being played."
        )
        yield Slip(
            self._cells(row, run.played_column[self.steps]),
            "the value of the action just played",
            "Use the highest value, or that of the next action.",
        )
        yield Slip(self._nearest(here, np.ones(here.shape, bool)), "a value of the state that it came from", there)

    def check(self) -> Iterator[Flaw]:
        """For a script that no rule fits."""
        run = self.run
        misfits = np.logical_and.reduce([self.misfits(values) for values in self.by_rule.values()])
        misfits = (
            misfits
            if misfits.any()
            else min((self.misfits(values) for values in self.by_rule.values()), key=np.count_nonzero)
        )
        _, step, found = self.evidence(misfits)
        cells = self.row if self.other_row is None else self.other_row
        is_a_cell = self._fits(self._nearest(cells, np.ones(cells.shape, bool)))
        sites = run.stretch.writes["site"][run.update[self.steps]]
        is_same_line = sites == sites[first(misfits)]
        for slip in self._slips():
            if not (self.misfits(slip.values) & is_same_line).any() and misfits.sum() >= 2:
                is_picked = "lowest" in slip.what or "other table" in slip.what
                yield Flaw(
                    self.place(step, is_picked), f"The wrong value is read. {found}: {slip.what}. {slip.mend}", step + 1
                )
                return
        if not run.world or misfits.sum() < 3:
            return
        if is_a_cell:
            yield self._unplayed_action(step, found)
        elif self.is_plain or self.is_outside:
            message = (
                f"The target fits no rule. {found}, which is not the highest of them, nor that of the next action, "
                "nor their mean under the policy. Check the row and the action that are read."
            )
            if self.is_outside or self.other_row is not None or not np.isnan(run.chance_of_exploring[step]):
                yield Flaw(self.place(step), message, step + 1)

    @cached_property
    def is_outside(self) -> bool:
        """Whether it often lies where no mean of the row could."""
        slack = 1e-5 * abs(self.row).max(axis=1)
        is_outside = (self.given > self.row.max(axis=1) + slack) | (self.given < self.row.min(axis=1) - slack)
        return (
            self.other_row is None
            and mostly(is_outside, self.is_telling, share=0.02, least=3)
            and bool(self.run.form.weight(REWARD)[self.steps].any())
        )

    def _unplayed_action(self, step: int, found: str) -> Flaw:
        run = self.run
        place = self.place(step, may_be_the_pick=True)
        if (
            place != self.place(step)
            or any("max" in part["text"] for part in self.parts(step))
            or self.other_row is not None
        ):
            return Flaw(
                place,
                (
                    f"The wrong value is read. {found}, which is not that of the best action. Check which actions the "
                    "best is picked from."
                ),
                step + 1,
            )
        at, step, found = self.evidence(self.misfits(self.by_rule["sarsa"]))
        code = Code(run.trace, run.site_of_step(step))
        played = identifier(next(reversed(code.node(ast.Call).args), None))
        anew = [
            each
            for each in code.assignments(played, code.loop or code.node())
            if any(isinstance(part, ast.Call) for part in ast.walk(each))
        ]
        message = (
            f"The action that it looks ahead to is not the one that it plays. {found}, but the next step played action "
            f"{run.action_name(run.played_column[step + 1])}, worth {figure(self.by_rule['sarsa'][at])}. Choose "
            "the next action once, "
            "use it in the update, and then play that very action."
        )
        reads_it = any(played in names_in(ast.parse(part["text"])) for part in self.parts(step))
        return Flaw(code.place(anew[0]) if anew and not reads_it else place, message, step + 1)
