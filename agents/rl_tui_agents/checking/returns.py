"""The targets of a Monte Carlo learner, each beside the steps of its episode that it may be the return of."""

from collections.abc import Callable

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.checking.findings import first, mostly
from rl_tui_agents.checking.formulas import formulas_of, likely_gammas
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates
from rl_tui_agents.tracer.log import UNKNOWN

_MOST_UPDATES = 2000
_LONGEST_EPISODE = 1000  # each update is compared with every step of its episode
_NEARLY_ALL = 0.98

Summing = Callable[[Floats, float], Floats]  # from an episode's rewards and γ, to a target for each of its steps


def true_returns(rewards: Floats, gamma: float) -> Floats:
    """Return, for each step of an episode, the discounted sum of its reward and all that follow."""
    returns = np.zeros(len(rewards))
    later = 0.0
    for time in reversed(range(len(rewards))):
        later = returns[time] = rewards[time] + gamma * later
    return returns


def later_returns(rewards: Floats, gamma: float) -> Floats:
    """Return, for each step of an episode, the return of the step after it."""
    return np.append(true_returns(rewards, gamma)[1:], 0)


class Returns:
    """The targets of updates that do not look ahead, to be compared with different ways of summing rewards."""

    def __init__(self, run: TrainingRun, updates: Updates) -> None:
        self.run = run
        self.gammas = likely_gammas(run)
        self._bounds = np.searchsorted(run.episode, np.arange(run.episode[-1] + 2))  # the episodes' first steps
        # G is in the place of the reward in `Q += α * (G - Q)`, and is the latest sample in `Q = mean(returns)`.
        is_blended = updates.reads_old & (updates.old_weight < 1)
        target = np.where(is_blended, updates.reward, np.where(np.isnan(updates.sample), updates.new, updates.sample))
        # A mean that is only worked out again has no new return in it.
        is_new = is_blended | (updates.new != updates.old) | (updates.sample == updates.new)
        is_short = np.diff(self._bounds)[run.episode[updates.step]] <= _LONGEST_EPISODE
        chosen = np.flatnonzero(is_new & is_short)[:_MOST_UPDATES] if is_short.any() else np.flatnonzero(is_new)[:20]

        # These have an entry for each update.
        self.updates = updates.where(chosen)
        self.target = target[chosen]
        self.episode = run.episode[self.updates.step]
        self._start = self._bounds[self.episode]
        self._length = np.diff(self._bounds)[self.episode]
        self._sums_before = self._count_sums()

        # These have an entry for each pair of an update and a step of its episode.
        self._update = np.repeat(np.arange(len(chosen)), self._length)
        self._step = np.concatenate(list(map(np.arange, self._start, self._start + self._length)))

    def _is_visit(self, states: Ints) -> Flags:
        """Tell which of the steps are visits of their update's cell. Any may be, where the table has its own names."""
        action = self.run.action[self._step]
        is_its_action = (action == self.updates.column[self._update]) | (action == UNKNOWN)
        is_its_state = states[self._step] == self.updates.row[self._update]
        return np.asarray((is_its_state & is_its_action) | (not self.run.rows_are_states))

    def first_visit(self, update: int) -> int:
        """Return the first step at which the pair of an update was played in its episode."""
        return int(self._step[first((self._update == update) & self._is_visit(self.run.state))])

    def matches(self, gamma: float, summing: Summing = true_returns, states: Ints | None = None) -> Flags:
        """Tell for each update whether one of its visits gives its target. `states` may stand in for those played."""
        rewards = np.nan_to_num(self.run.reward)  # some worlds answer None until the end
        sums = np.zeros(len(rewards))
        for episode in np.unique(self.episode):
            steps = slice(*self._bounds[episode : episode + 2])
            sums[steps] = summing(rewards[steps], gamma)
        is_equal = np.isclose(
            sums[self._step], self.target[self._update], rtol=1e-4, atol=1e-5 * abs(self.target).max()
        )
        is_visit = self._is_visit(self.run.state if states is None else states)
        return np.asarray(np.bincount(self._update, is_equal & is_visit, minlength=len(self.target)) > 0)

    def gammas_that_fit(self, summing: Summing = true_returns, states: Ints | None = None) -> list[float]:
        """Return each γ with which this way of summing gives nearly all the targets. A target of 0 fits any γ."""
        nonzero = self.target != 0 if np.count_nonzero(self.target) >= 5 else slice(None)
        fits = {gamma: self.matches(gamma, summing, states) for gamma in self.gammas}
        return [gamma for gamma, found in fits.items() if min(found.mean(), found[nonzero].mean()) > _NEARLY_ALL]

    def gammas_from_arrival(self) -> list[float]:
        """Return each γ with which a state's value is rightly learned from the rewards after it was reached."""
        return [] if self.run.layout.has_actions else self.gammas_that_fit(later_returns, self.run.next_state)

    # A script may shape its rewards. Then only the order in which it sums them can be seen.

    def sums_forwards(self) -> bool:
        """Tell whether the k-th run of `G = …` is followed by an update of the episode's k-th pair."""
        return self._goes_through(self._start + self._sums_before - 1)

    def sums_backwards(self) -> bool:
        """Tell whether the sums go from the episode's last pair to its first, or are all done before any update."""
        is_summed_first = mostly(self._sums_before == self._length, self._length > 2)
        return is_summed_first or self._goes_through(self._start + self._length - self._sums_before)

    def _goes_through(self, steps: Ints) -> bool:
        """Tell whether each update is of the pair that was played at its entry in `steps`."""
        steps = steps.clip(0, len(self.run.state) - 1)
        is_its_pair = (self.updates.row == self.run.state[steps]) & (self.updates.column == self.run.action[steps])
        return mostly(is_its_pair, (self._length > 2) & (self._sums_before > 0), _NEARLY_ALL, min_cases=20)

    def _count_sums(self) -> Ints:
        """Return how often a statement like `G = γ × G + reward` has run between the last step and each update."""
        excerpt = self.run.excerpt
        for formula in formulas_of(self.run, self.updates):
            if formula.name in formula.texts and "[" not in formula.name:
                at_step = np.searchsorted(formula.ticks, excerpt.steps["tick"][self.updates.step])
                at_update = np.searchsorted(formula.ticks, excerpt.writes["tick"][self.updates.write])
                return np.asarray(at_update - at_step)
        return np.zeros(self.updates.size, np.int64)
