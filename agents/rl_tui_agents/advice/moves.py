"""The training steps of a script's run, with states and actions as its world numbers them."""

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.checking.findings import Fit
from rl_tui_agents.checking.seen_worlds import SeenWorld
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.played_steps import following
from rl_tui_agents.recording.updates import Updates
from rl_tui_agents.tracer.log import UNKNOWN

ONE_STEP_RULES = ("q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q")
_LAST_STEPS = 5000  # a script that was stopped this soon after an update was still training


def has_known_rewards(run: TrainingRun, fit: Fit) -> bool:
    """Tell whether a run's rewards are known, from its world or else from its updates."""
    can_be_implied = fit.rule in ("q-learning", "sarsa") and fit.alpha and fit.gamma is not None
    is_one_a_step = run.writes_once_a_step and not run.is_swept
    return run.layout.has_actions and (run.has_steps or bool(can_be_implied and is_one_a_step))


def _implied_rewards(run: TrainingRun, fit: Fit, steps: Ints) -> Floats:
    """Return the rewards of a world that was not seen, by solving each update for its reward."""
    assert fit.alpha
    assert fit.gamma is not None
    writes = run.excerpt.writes[run.update[steps]]
    old = np.where(np.isnan(writes["old"]), run.default, writes["old"])
    target = old + (writes["new"] - old) / fit.alpha
    rows = run.values_at(run.update[steps], 0, run.reached_row[steps])
    if fit.rule == "sarsa":
        futures = [rows[np.arange(len(steps)), following(run.played_column, run.goes_on)[steps]]]
    else:  # it may take the highest of the whole row, or only of the actions that are allowed there
        allowed = np.where(run.was_played[run.reached_row[steps]], rows, np.nan)
        futures = [np.fmax.reduce(each, axis=1) for each in (rows, allowed)]
    solutions = [(target - fit.gamma * np.where(run.goes_on[steps], future, 0)).round(5) for future in futures]
    # A world has few different rewards, and a wrong future would give many.
    return np.asarray(min(solutions, key=lambda rewards: len(np.unique(rewards))))


class Moves:
    """The whole episodes in which a script learned. Most of its arrays have an entry for each of their steps."""

    def __init__(self, run: TrainingRun, fit: Fit) -> None:
        self.fit = fit
        self.run = run
        self.seen = seen = SeenWorld(run)
        was_training = run.span.last_update > run.recording.steps - _LAST_STEPS
        self.is_stopped = run.recording.ending["kind"] == "stopped" and was_training
        self.is_complete = run.is_seen_to_its_end and not self.is_stopped
        steps = np.flatnonzero(run.is_training & (self.is_complete | (run.episode < run.episode[-1])))
        if fit.rule in ONE_STEP_RULES and len(run.updated):  # other steps may run on into the first or last episode
            steps = steps[(run.updated[0] <= steps) & (steps <= run.updated[-1])]
        self.steps = steps
        self.state = seen.states(run.played_row[steps])
        self.action = seen.actions(run.played_column[steps])
        self.reached = seen.states(run.reached_row[steps])
        self.reward = run.reward[steps] if run.has_steps else _implied_rewards(run, fit, steps)
        self.usual_reward = float(np.median(self.reward)) if len(steps) else 0.0
        # The world's answers are no keys of the table, as in CartPole.
        self.is_binned = run.has_steps and bool((run.excerpt.steps["next_state"][steps] == UNKNOWN).all())
        self.is_first = np.diff(run.episode[steps], prepend=-1) > 0
        self.episode = np.cumsum(self.is_first) - 1
        self.lengths = np.bincount(self.episode)  # of each episode
        is_last = np.roll(self.is_first, -1)
        self.ended = self._endings(is_last)
        self.is_cut = is_last & ~self.ended  # by a step limit
        if not run.has_steps:  # where such a step led is not known, and so neither is its reward
            self.reward[self.is_cut] = self.usual_reward
        played = np.zeros((seen.world.n_states + 1, seen.world.n_actions + 1), bool)  # the last are for UNKNOWN
        played[self.state, self.action] = True
        self.was_played = played[:-1, :-1]  # states × actions

    def _endings(self, is_last: Flags) -> Flags:
        """Tell at which steps the world ended an episode, as opposed to a step limit such as `for t in range(100)`."""
        run = self.run
        has_flags = run.terminated.any() or run.world.get("is_gymnasium")
        ended = run.terminated[self.steps] if has_flags else is_last & ~run.truncated[self.steps]
        limit = self.lengths[:-1].max(initial=0)  # the last episode may run on into an evaluation
        is_longest = is_last & (self.lengths[self.episode] >= limit)
        # A game of five moves also has a greatest length, which counts only if it has no `done` and is often reached.
        may_be_a_limit = limit > 5 or (not has_flags and is_longest.sum() > is_last.sum() / 3)
        has_a_limit = may_be_a_limit and (self.lengths == limit).sum() >= 2
        if self.seen.world.has_model or not has_a_limit:
            return ended
        # With `done = at_goal or t >= 100`, the longest episodes have ended only if they reached a true exit.
        arrivals = np.bincount(self.reached + 1)[self.reached + 1]
        is_dead_end = (self.reached != UNKNOWN) & ~np.isin(self.reached, self.state) & (arrivals >= 3)
        ends_shorter_ones = np.isin(self.reached, self.reached[ended & ~is_longest])
        is_exit = is_dead_end & (ends_shorter_ones | (self.reward != self.usual_reward))
        return np.asarray(ended & (~is_longest | is_exit))

    def own_updates(self) -> Updates:
        """Return the closely watched updates that each answer the step just played."""
        updates = self.run.updates
        return updates.where(self.run.answers_its_step(updates) & (self.fit.rule in ONE_STEP_RULES))

    def used_rewards(self) -> tuple[Ints, Floats]:
        """Return the closely watched steps, and the reward that the update of each went by."""
        run = self.run
        updates = self.own_updates()
        is_clear = (updates.row == run.played_row[updates.step]) & (updates.alpha > 0)
        is_clear &= np.isin(updates.step, self.steps[~self.is_cut])
        # Where a step stays in place, the old value may be the future too, and then α seems smaller than it is.
        is_clear &= (updates.row != run.reached_row[updates.step]) | np.isclose(updates.alpha, self.fit.alpha or -1)
        updates = updates.where(is_clear)
        steps = np.searchsorted(self.steps, updates.step)
        return steps, np.where(updates.uses(self.reward[steps]), self.reward[steps], updates.reward)
