"""The task that copies of a learner are given: a table of transitions, and the score that counts as learning it."""

from functools import cached_property

import numpy as np

from rl_tui_agents.advice.estimates import estimate
from rl_tui_agents.advice.moves import Moves
from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.diagnosis.health import HEALTHY_SHARE
from rl_tui_agents.planning.exact_scores import score_policies, score_random_play
from rl_tui_agents.worlds.model import Model

FAR_SIGHTED = 0.99
_NEAR_SIGHTED = 0.9
_SWEEPS = 400
_MANY_VISITS = 10
_NEARLY_ALWAYS = 0.98
_HEALTHY_ON_AN_ESTIMATE = 0.65  # an estimate flatters its own best policy, so less is asked of the script there


def best_policy(model: Model, reward: Floats, gamma: float) -> Ints:
    """Return the best policy for these rewards. The sweeps are limited, since a script's returns may have no bound."""
    at_once = (model.probability * reward).sum(axis=2)
    weight = min(gamma, 0.999) * model.probability * ~model.terminated
    q = at_once
    for _ in range(_SWEEPS):
        before = q
        q = at_once + np.einsum("sao,sao->sa", weight, q.max(axis=1)[model.next_state])
        if np.allclose(q, before, rtol=1e-7, atol=0):
            break
    return np.asarray(q.argmax(axis=1))


class Task:
    """A table of transitions, and how well the script's own run does on it."""

    def __init__(self, moves: Moves, model: Model) -> None:
        self.model = model
        self.is_estimated = not moves.seen.world.has_model
        self.is_guessed = len(model.reward) > len(moves.was_played)  # it has states that the script has not met
        self.is_certain = bool(np.isin(model.probability, (0, 1)).all())  # each action has one outcome
        self.has_goal = bool(model.success.any())
        self.reward = _shaped_rewards(moves, model)  # as the learner takes them
        self.is_shaped = self.reward is not model.reward
        self.lowest = 0.0 if self.has_goal else score_random_play(model).expected_return
        self.script_score = max(self.score(self.padded(table, 0).argmax(axis=1)) for table in _last_tables(moves))

    def padded(self, table: Floats, value: float) -> Floats:
        """Return a table of the script's with a row for each guessed state too."""
        return np.pad(table, [(0, len(self.reward) - len(table)), (0, 0)], constant_values=value)

    def score(self, policy: Ints) -> float:
        [score] = score_policies(self.model, policy[np.newaxis])
        return score.success_rate if self.has_goal else score.expected_return

    @cached_property
    def best(self) -> float:
        """Return the best policy's score. A far-sighted one may circle for a bonus, so a nearer sight is tried too."""
        rewards = [self.model.reward, self.reward] if self.is_shaped else [self.reward]
        gammas = (FAR_SIGHTED, _NEAR_SIGHTED)
        return max(self.score(best_policy(self.model, each, gamma)) for each in rewards for gamma in gammas)

    def part_way(self, share: float) -> float:
        """Return the score that lies this share of the way from the lowest to the best."""
        return self.lowest + share * (self.best - self.lowest)

    @property
    def bar(self) -> float:
        """Return the score that a copy must reach. In a known world without chance, it should nearly always win."""
        return self.part_way(_NEARLY_ALWAYS if self.is_certain and not self.is_estimated else HEALTHY_SHARE)

    @property
    def is_surely_poor(self) -> bool:
        return self.script_score < self.part_way(0.5) and not self.is_guessed

    @property
    def is_learned(self) -> bool:
        share = _HEALTHY_ON_AN_ESTIMATE if self.is_estimated else HEALTHY_SHARE
        return self.script_score >= self.part_way(share) - 1e-9


def task_of(moves: Moves, goal_reward: float | None = None) -> Task | None:
    """Return a run's task, or None if its world cannot be told. `goal_reward` is for a goal that was never seen."""
    world = moves.seen.world
    model = world.model if world.has_model else estimate(moves, goal_reward)
    if not model:
        return None
    if not (model.success.any() or (world.has_model and world.grid)):  # a map shows its goals
        model = model._replace(success=_goals(model, moves.usual_reward))
    return Task(moves, model)


def _last_tables(moves: Moves) -> list[Floats]:
    """Return the script's last table. If it seems to forbid some actions, also return it without the untried ones."""
    values = moves.seen.table(moves.run.last_values)
    of_tried = np.where(moves.was_played, values, -np.inf)
    visits = np.bincount(moves.state.clip(0), minlength=len(values))
    skips_the_best = ~moves.was_played[np.arange(len(values)), values.argmax(axis=1)] & (visits >= _MANY_VISITS)
    return [values, of_tried] if skips_the_best.any() and not moves.seen.world.has_model else [values]


def _goals(model: Model, usual_reward: float) -> Flags:
    """Mark the endings that pay most, provided that ending so is better than going on."""
    ends = model.terminated & (model.probability > 0)
    highest = model.reward[ends].max(initial=-np.inf)
    # A goal pays more than a step, as 1 against 0, or it ends a run of costs, as where every step pays −1.
    is_worth_it = highest > usual_reward + 1e-9 or usual_reward - 1e-9 <= highest < 0
    nearly_highest = highest - 0.4 * (highest - usual_reward) - 1e-9
    return np.asarray(ends & is_worth_it & (model.reward >= nearly_highest))


def _shaped_rewards(moves: Moves, model: Model) -> Floats:
    """Return the rewards with the script's own shaping, by the simplest rule that fits its watched updates."""
    steps, used = moves.used_rewards()
    if np.allclose(used, moves.reward[steps], rtol=1e-3, atol=1e-4):
        return model.reward
    # The shaping may depend on these, for each watched step and for each outcome in the table.
    state, action, _ = np.indices(model.reward.shape)
    of_steps = (moves.reward, moves.ended, moves.state == moves.reached, moves.reached, moves.state, moves.action)
    of_table = (model.reward, model.terminated, state == model.next_state, model.next_state, state, action)
    features = np.vstack([np.column_stack(of_steps)[steps], np.column_stack([each.ravel() for each in of_table])])
    reward = model.reward.ravel()
    for count in range(2, len(of_steps) + 1):  # group by ever more features, until each group has one reward
        groups = np.unique(features[:, :count].round(6), axis=0, return_inverse=True)[1].ravel()
        step_groups, table_groups = np.split(groups, [len(steps)])
        sizes = np.bincount(step_groups, minlength=len(groups))
        means = np.bincount(step_groups, used, len(groups)) / sizes.clip(1)
        reward = np.where(sizes[table_groups] > 0, means[table_groups], reward)
        if np.allclose(means[step_groups], used, rtol=1e-3, atol=1e-4):
            break
    return reward.reshape(model.reward.shape)
