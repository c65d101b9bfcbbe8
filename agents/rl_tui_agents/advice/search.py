"""Looking for the smallest edit of a script's numbers with which nearly every seed learns."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from rl_tui_agents.advice.edits import MULTIPLES, TIES, Edit, Edits, possible_edits
from rl_tui_agents.advice.trials import FEWEST_SEEDS, STEP_BUDGET, EditTrials
from rl_tui_agents.diagnosis.seed_trials import FRESH_SEEDS

_NEARLY_ALL = 0.85  # of the fresh seeds must learn to end the search
_FEWEST_FRESH_SEEDS = 5  # if fewer could be run, the others count as misses
_FAR_TOO_LOW = {"alpha": 0.01, "gamma": 0.45}
# A textbook's settings, as means over a run, in the order in which they are tried.
_GAMMA, _STEP_LIMIT = 0.99, 200
_ALPHAS, _EPSILONS = (0.05, 0.02), (0.4, 0.8, 0.15)
_CERTAIN_ALPHAS, _CERTAIN_EPSILONS = (0.5, 0.1), (0.4, 1, 0.8, 0.15)  # a world without chance needs no averaging
_NOISES = (0.3, 1, 0.1, 0.03)  # in place of ε, for `argmax(Q[s] + noise * randn(4))` or a softmax
_KEPT_FOR_SEVERAL = 0.55 * STEP_BUDGET  # single edits leave this much for edits of several numbers
_KEPT_FOR_FRESH_SEEDS = 0.2 * STEP_BUDGET
_SHARE_OF_ONE_TRY = 0.15  # of the steps that are left


class Remedy(NamedTuple):
    """Some edits, and how many seeds learn with them, of those that had no part in choosing them."""

    edits: Edits
    hits: int
    seeds: int

    @property
    def share(self) -> float:
        return self.hits / max(self.seeds, _FEWEST_FRESH_SEEDS)


def _gives_up(hits: int, misses: int) -> bool:
    """Allow no miss among the first ten seeds, and one after them."""
    return misses > hits // 10


class Search:
    """Tries single edits first. Failing those, it makes several at once, and takes back each that is not needed."""

    def __init__(self, trials: EditTrials, is_often_cut: bool) -> None:
        self._trials = trials
        self._hits: dict[Edits, int] = {}  # of each set of edits that was tried
        self._too_long = math.inf  # a number of episodes that has proved too costly to try
        edits = possible_edits(trials.copy.settings)
        edits = [
            edit for edit in edits if (is_often_cut or edit.setting != "limit") and self._keeps_schedule_falling(edit)
        ]
        # An α or a γ that is far too low is the first to be suspected, and a small change of it would be no cure.
        self._suspects = [name for name in ("alpha", "gamma") if self._mean(name, ()) < _FAR_TOO_LOW[name]]
        first = [edit for edit in edits if edit.setting in self._suspects]
        self._edits = sorted(first, key=lambda edit: -self._mean(edit.setting, (edit,)))
        self._edits += sorted((edit for edit in edits if edit not in first), key=lambda edit: edit.size)

    def remedies(self) -> list[Remedy]:
        """Return the best edit of numbers, which may be poor, and random ties if those are enough by themselves."""
        found = [self._best_remedy()]
        if not self._trials.copy.habits.random_ties and TIES not in found[0].edits and self._works((TIES,)):
            found.append(self._confirmed((TIES,)))
        return found

    def _best_remedy(self) -> Remedy:
        found = []
        for edits in self._working_edits():
            found.append(self._confirmed(edits))
            if found[-1].share >= _NEARLY_ALL:
                return found[-1]
        near_misses = sorted(filter(self._hits.get, self._hits), key=lambda edits: -self._hits[edits])
        found += map(self._confirmed, near_misses[:4])
        return max(found, key=lambda remedy: remedy.share, default=Remedy((), 0, 0))

    def _confirmed(self, edits: Edits) -> Remedy:
        """Measure some edits on fresh seeds. An estimated world may be too easy, so there the run is made longer."""
        if self._trials.task.is_estimated:
            edits = tuple(each._replace(value=2 * each.value) if each.setting in MULTIPLES else each for each in edits)
        scores = self._trials.scores(edits, FRESH_SEEDS, lambda hits, misses: misses > hits + 3)
        return Remedy(edits, self._trials.hits(scores), len(scores))

    def _works(self, edits: Edits) -> bool:
        """Tell whether nearly every seed learns with these edits."""
        episodes = self._mean("episodes", edits)
        if self._trials.steps_left < _KEPT_FOR_FRESH_SEEDS or episodes >= self._too_long:
            return False
        scores = self._trials.scores_within(_SHARE_OF_ONE_TRY, edits, _gives_up)
        if not scores and episodes > self._mean("episodes", ()):
            self._too_long = episodes
        hits = self._hits[edits] = self._trials.hits(scores)
        return hits >= FEWEST_SEEDS and not _gives_up(hits, len(scores) - hits)

    def _working_edits(self) -> Iterator[Edits]:
        """Yield the edits that work, the smallest first."""
        for edit in self._distinct_edits():
            if self._trials.steps_left < _KEPT_FOR_SEVERAL:
                break
            # A huge number of episodes can make up for a tiny α, but that would be poor advice.
            if not (self._suspects and edit.setting == "episodes") and self._works((edit,)):
                yield (edit,)
        self._too_long = math.inf  # a learner that does better may need fewer steps
        for edits in self._textbook_edits():
            if edits and edits not in self._hits and self._works(edits):
                yield self._only_those_needed(edits)

    def _distinct_edits(self) -> Iterator[Edit]:
        """Yield the single edits, without those that leave a schedule's mean much as it is or as it was tried."""
        tried = set()
        for edit in self._edits:
            # Means are compared by their first digit, so 0.12 and 0.14 count as the same.
            before, after = (f"{max(self._mean(edit.setting, edits), 0.01):.1g}" for edits in ((), (edit,)))
            is_new = after != before and (edit.number, after) not in tried
            tried.add((edit.number, after))
            if is_new or not self._trials.copy.settings[edit.setting].varies:
                yield edit

    def _only_those_needed(self, edits: Edits) -> Edits:
        """Try to take back each edit: the largest first, but more episodes last."""
        for edit in sorted(edits, key=lambda each: (each.setting == "episodes", -each.size)):
            fewer = tuple(each for each in edits if each != edit)
            if fewer and self._works(fewer):
                edits = fewer
        return edits

    def _textbook_edits(self) -> Iterator[Edits]:
        """Yield the edits that bring γ, the step limit, ε and α near to a textbook's values, for ever longer runs."""
        alphas = _CERTAIN_ALPHAS if self._trials.task.is_certain else _ALPHAS
        if self._trials.copy.rule == "monte-carlo":  # whole returns vary more than one step's target
            alphas = (alphas[0] / 4, alphas[1] / 4)
        for length in [(), *((edit,) for edit in self._edits_of("episodes")[1::2])]:  # every other one, to save steps
            if self._trials.steps_left < _KEPT_FOR_FRESH_SEEDS or self._too_long < math.inf:
                return
            base = length + self._nearest(self._edits_of("gamma"), _GAMMA, length)
            base += self._nearest(self._edits_of("limit"), _STEP_LIMIT, length)
            for epsilon, alpha in product(self._ways_to_explore(length), alphas):
                # α may depend on ε, as where it drops once ε is 0.
                yield base + self._nearest(self._edits_of("alpha"), alpha, length + epsilon) + epsilon

    def _ways_to_explore(self, length: Edits) -> list[Edits]:
        """Return edits that make a run explore well. Each of ε's numbers gives its schedule another shape."""
        aims: tuple[float, ...] = _CERTAIN_EPSILONS if self._trials.task.is_certain else _EPSILONS
        if self._trials.copy.habits.noise:
            aims = _NOISES
        numbers = dict.fromkeys(edit.number for edit in self._edits_of("epsilon"))
        ways = []
        for aim, number in product(aims, numbers):
            way = self._nearest([edit for edit in self._edits if edit.number == number], aim, length)
            if self._mean("epsilon", length + way) > aim / 2:
                ways.append(way)
        return ways or [() if self._trials.copy.habits.random_ties else (TIES,)]

    def _edits_of(self, setting: str) -> list[Edit]:
        return [edit for edit in self._edits if edit.setting == setting]

    def _nearest(self, edits: list[Edit], aim: float, others: Edits) -> Edits:
        """Return the one of a setting's edits that brings its mean nearest to an aim, or none if none is better."""
        if not edits:
            return ()
        options: list[Edits] = [(), *((edit,) for edit in edits)]
        return min(options, key=lambda option: round(abs(self._mean(edits[0].setting, others + option) / aim - 1), 2))

    def _keeps_schedule_falling(self, edit: Edit) -> bool:
        """Tell whether an edit leaves a schedule falling or level, and slows it if it is meant to."""
        before, after = (self._trials.values(edit.setting, edits, most_ticks=1000) for edits in ((), (edit,)))
        return bool(after[-1] <= after[:2].max() and (not edit.slows or after.mean() > before.mean()))

    def _mean(self, setting: str, edits: Edits) -> float:
        """Return a setting's mean over a run with these edits."""
        return float(np.nan_to_num(self._trials.values(setting, edits).clip(0).mean(), nan=math.inf))
