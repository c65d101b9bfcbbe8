"""The actions that a learner played, beside its table at the time and its test `if random() < epsilon`."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints, RecordArray
from rl_tui_agents.checking.code import Code
from rl_tui_agents.checking.findings import first
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.tracer.log import UNKNOWN

_MOST_STEPS = 40_000
_FEWEST_TESTS = 20  # a comparison that ran less often is not the test against ε
_HIGHEST_CHANCE = 1.5  # ε may overshoot 1 a little, but a threshold above this is on another scale


class ExploringTest(NamedTuple):
    """A script's comparison of a random draw with a threshold."""

    site: int
    explores_if: bool  # the outcome after which it explores
    explores_below: bool  # it does so when the draw is below the threshold

    def chance(self, threshold: Floats) -> Floats:
        """Return the chance of exploring. It is NaN for a threshold that is no chance, such as a percentage."""
        chance = threshold if self.explores_below else 1 - threshold
        return np.asarray(np.where(threshold > _HIGHEST_CHANCE, np.nan, chance).clip(0, 1))


class Acting:
    """A learner's choices. Its flags have an entry for each step of the run."""

    def __init__(self, run: TrainingRun) -> None:
        self.run = run
        self.steps = self._steps_to_judge()
        # A choice may rightly go by any of these rows. SARSA chooses before the update of the step before.
        self.rows = [*self._rows_before(self.steps), *self._rows_before(self.steps - 1)]
        spread = np.fmax.reduce(self.rows[0], axis=1) - np.fmin.reduce(self.rows[0], axis=1)
        self.values_differ = run.mask_of(self.steps[spread > 1e-7])  # else every action is a best one
        self.is_best = self._is_extreme(1)
        self.is_worst = self._is_extreme(-1)

        sites = run.excerpt.whole("choice")  # of the test before each step; the commonest is the one against ε
        tested = sites[run.is_training & (sites != UNKNOWN)]
        self.site = int(np.bincount(tested).argmax()) if len(tested) >= _FEWEST_TESTS else UNKNOWN
        self.is_tested = run.is_training & (sites == self.site) & (self.site != UNKNOWN)
        self.threshold = run.excerpt.steps["threshold"]
        self.outcome = run.excerpt.flags("outcome")

        self.reads, self.step_of_read = self._reads_for_choosing()
        self.ran_argmax = run.mask_of(self.step_of_read[self.reads["pick"] != 0])  # or max, argmin or min
        self.explores_if = self._exploring_outcome()
        self.explored = self.is_tested & (self.outcome == self.explores_if)
        self.is_greedy = self.is_tested & ~self.explored

    def _steps_to_judge(self) -> Ints:
        """Return the closely watched steps, and the first many after the table has begun to change."""
        run = self.run
        steps = np.flatnonzero(run.is_training & (run.played_row != UNKNOWN) & (run.played_column != UNKNOWN))
        after_a_change = steps[steps >= first(run.changes > 0)]
        return np.union1d(after_a_change[:_MOST_STEPS], steps[np.isin(steps, run.updates.step)])

    def _rows_before(self, steps: Ints) -> list[Floats]:
        """Return the row of each table before the writes of these steps, and first the sum of those rows."""
        run = self.run
        writes = np.searchsorted(run.excerpt.step_of_write, steps)
        rows = [run.values_at(writes, slot, run.played_row[self.steps]) for slot in range(len(run.layout.slots))]
        return [np.sum(rows, axis=0), *rows] if len(rows) > 1 else rows

    def row_at(self, step: int) -> Floats:
        return np.asarray(self.rows[0][np.searchsorted(self.steps, step)])

    def _is_extreme(self, sign: int) -> Flags:
        """Tell at which steps the action was a best one of those ever played there, or for a sign of −1 a worst one."""
        is_allowed = self.run.was_played[self.run.played_row[self.steps]]
        played = (np.arange(len(self.steps)), self.run.played_column[self.steps])
        # An action is beaten only if each of the rows that it may have been chosen from has a better one.
        is_beaten = np.ones(len(self.steps), bool)
        for row in self.rows:
            best = np.fmax.reduce(np.where(is_allowed, sign * row, -np.inf), axis=1)
            is_beaten &= sign * row[played] < best - 1e-5 * abs(best) - 1e-8
        return self.run.mask_of(self.steps[~is_beaten])

    def _reads_for_choosing(self) -> tuple[RecordArray, Ints]:
        """Return the reads of the table that went into no update, and the step that each came before."""
        run = self.run
        lines = [(site["file"], site["line"]) for site in run.sites]
        learning = {lines[site] for site in np.unique(run.excerpt.rows("terms")["picked_at"]).astype(int)}
        reads = run.reads[np.isin(run.reads["site"], [site for site, line in enumerate(lines) if line not in learning])]
        steps = run.excerpt.step_of(reads) + 1
        return reads[steps < len(run.excerpt)], steps[steps < len(run.excerpt)]

    @cached_property
    def is_watched(self) -> Flags:
        """Tell before which steps all reads were recorded."""
        run = self.run
        watched = run.mask_of(run.updates.step)
        # Monte Carlo updates only at the end, so there it takes two whole episodes in a row.
        episodes = (np.bincount(run.episode, run.writes > 0) == 1) & (np.bincount(run.episode, watched) > 0)
        is_in_a_row = (watched & np.roll(watched, 1)) | (episodes & np.roll(episodes, 1))[run.episode]
        return np.asarray(is_in_a_row & run.is_training)

    def _exploring_outcome(self) -> bool | None:
        """Return the outcome of the test after which it explores, or None if the test is not about that."""
        # The greedy branch always plays a best action, or a worst one if argmin stands for argmax.
        for is_extreme in (self.is_best, self.is_worst):
            for outcome in (True, False):
                after_this, after_other = self._shares(is_extreme, self.values_differ, outcome, min_cases=10)
                if after_other > 0.99 and not after_this > 0.9:  # unlike `<=`, this is true for NaN
                    return outcome
        # While all values are equal, the greedy branch is the one that reads the table.
        for has_read in (self.ran_argmax, self.run.mask_of(self.step_of_read)):
            for outcome in (True, False):
                after_this, after_other = self._shares(has_read, self.is_watched, outcome, min_cases=2)
                # A few reads may be for something else, such as printing the policy.
                if (after_this == 0 and after_other > 0.02) or (after_this < 0.1 and after_other > 0.9):
                    return outcome
        return None

    def _shares(self, holds: Flags, among: Flags, outcome: bool, min_cases: int) -> list[float]:
        """Return how often something holds after one outcome of the test, and after the other. Too few give NaN."""
        sides = [self.is_tested & among & (self.outcome == each) for each in (outcome, not outcome)]
        return [holds[side].mean() if side.sum() >= min_cases else np.nan for side in sides]

    @property
    def exploring_test(self) -> ExploringTest | None:
        if self.explores_if is None:
            return None
        explores_below = self.run.sites[self.site]["is_true_below"] == self.explores_if
        return ExploringTest(self.site, self.explores_if, explores_below)

    @cached_property
    def chance(self) -> Floats:
        """Return the chance of exploring at each step, by the script's own test. It is NaN where that is not known."""
        test = self.exploring_test
        return np.where(self.is_tested, test.chance(self.threshold) if test else np.nan, np.nan)

    def describe(self) -> str:
        """Return a sentence on how often it explores, or nothing."""
        chance = self.chance[np.isfinite(self.chance)]
        if not len(chance):
            return ""
        if not np.ptp(chance):
            return f"It explores with a chance of {chance[0]:.2g}."
        until = "" if self.run.is_seen_to_its_end else f" by step {len(self.run.excerpt):,}"
        return f"Its chance of exploring goes from {chance[0]:.2g} to {chance[-1]:.2g}{until}."

    @property
    def test(self) -> Code:
        return self.run.code(self.site)

    @cached_property
    def greedy_line(self) -> Code | None:
        for pick in (-1, 1, 0):  # an argmin, else an argmax, else any read
            sites, counts = np.unique(self.reads["site"][self.reads["pick"] == pick], return_counts=True)
            codes = [self.run.code(site) for site in sites[np.argsort(-counts, kind="stable")]]
            if self.is_tested.mean() > 0.5:  # an update may pick a best action too, and more often
                codes.sort(key=lambda code: code.scope is not self.test.scope)
            if codes:
                return codes[0]
        return None
