"""The usual causes of poor learning, looked for in a world whose tables are known."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.acting import EPSILON_GREEDY
from rl_tui_agents.notation import number, percent, plural, rate
from rl_tui_agents.planning.evaluation import Score, score_policies, score_random_play
from rl_tui_agents.planning.reach import best_success_rate, goal_trouble, reachable, trapped
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.schedules import value_at
from rl_tui_agents.training.statistics import merit
from rl_tui_agents.training.watch import plays_optimally

_HEALTHY = 0.85  # of the optimal success rate
_HEALTHY_GAP = 0.35  # of the optimal return, where that is what counts
_UNLUCKY = 1e-4
_LOW_EPSILON = 0.1
_HIGH_ALPHA = 0.25
_FEW_REWARDS = 30


class Finding(NamedTuple):
    kind: str
    is_alarm: bool  # else it is good news, or normal at this point of a run
    title: str
    detail: str

    def __str__(self) -> str:
        return f"{self.title}. {self.detail}"


def _some(items: list[str]) -> str:
    return ", ".join(items[:5]) + (" and more" if len(items) > 5 else "")


class Examination:
    def __init__(self, run: Run) -> None:
        self.run, self.world, self.model = run, run.world, run.world.model
        self.score, self.optimal = run.score(), run.optimum.score
        self.finished = run.episodes >= run.settings.episodes
        self.rewarded = bool(run.now["first_reward_step"])
        self.healthy = self._is_healthy(self.score)
        self.standing = (
            f"The greedy policy {self._fares(self.score)}, and the optimum {self._fares(self.optimal)}."
        )

    def _is_healthy(self, score: Score) -> bool:
        if self.world.counts_successes:
            return score.success_rate >= _HEALTHY * self.optimal.success_rate > 0
        return self.optimal.expected_return - score.expected_return <= _HEALTHY_GAP * abs(
            self.optimal.expected_return
        )

    def _fares(self, score: Score) -> str:
        if self.world.counts_successes:
            return f"wins {percent(score.success_rate)} of episodes"
        return f"returns {number(score.expected_return, 7, 2)}"

    def findings(self) -> list[Finding]:
        if decisive := [*self._divergence(), *self._hopeless_goal()]:
            return decisive
        found = [*self._short_sight(), *self._high_alpha()]
        if self.healthy:
            return [*found, self._good_news()]
        found += [*self._scarce_reward(), *self._early_decay(), *self._one_way_ties()]
        found += [*self._loop(), *self._untried_pairs()]
        if not any(finding.is_alarm for finding in found) and (self.rewarded or self.finished):
            found.append(self._falling_short())
        return found

    def _divergence(self) -> Iterator[Finding]:
        run, reward, ends = self.run, abs(self.model.reward), self.model.terminated
        horizon = 1 / max(1 - run.settings.gamma, 1e-6)
        possible = reward[ends].max(initial=0) + horizon * reward[~ends].max(initial=0)
        size = np.nan_to_num(abs(run.q), nan=np.inf, posinf=np.inf)
        if size.max() > 5 * max(possible, min(abs(run.curve.q[0]).max(), 1e300), 1):
            state, action = np.unravel_index(size.argmax(), size.shape)
            yield Finding(
                "diverging",
                True,
                "The values are diverging",
                f"Q({state},{self.world.arrows[action]}) is {number(run.q[state, action], 9)}, but no return "
                f"in this world is beyond ±{possible:.3g}. Lower α or γ.",
            )

    def _hopeless_goal(self) -> Iterator[Finding]:
        if trouble := goal_trouble(self.world):
            yield Finding("unreachable", True, *trouble)

    def _short_sight(self) -> Iterator[Finding]:
        if (
            self.world.counts_successes
            and self.optimal.success_rate < 0.5
            and self.optimal.success_rate < (best := best_success_rate(self.model)) / 2
        ):
            yield Finding(
                "short-sighted",
                True,
                "With these rewards and this γ, the goal is hardly worth reaching",
                f"At γ {self.run.settings.gamma:g} even the optimum wins only "
                f"{percent(self.optimal.success_rate)} of episodes, where {percent(best)} is possible.",
            )

    def _high_alpha(self) -> Iterator[Finding]:
        run, settings = self.run, self.run.settings
        final = run.pinned("alpha") or value_at(
            settings.alpha, max(run.episodes, settings.episodes), settings.episodes
        )
        is_random = ((self.model.probability > 0) & (self.model.probability < 1)).any()
        if (
            run.algorithm.is_optimistic
            or final < _HIGH_ALPHA
            or not is_random
            or run.now["successes"] < _FEW_REWARDS
        ):
            return
        latest = run.curve.q[: run.now["curve_points"]][-16:].argmax(axis=2)
        worst, *_, best = sorted(
            [self.score, *score_policies(self.model, latest)], key=partial(merit, self.world)
        )
        if not self._is_healthy(worst):
            yield Finding(
                "high-alpha",
                True,
                "α is too high for slippery ice",
                f"At α {rate(final)}, one lucky or unlucky slip replaces {final:.0%} of a value, so the "
                f"values never settle: lately the greedy policy {self._fares(worst)} at worst, and "
                f"{self._fares(best)} at best. Let α fall, as with --alpha exponential:0.5:0.01.",
            )

    def _good_news(self) -> Finding:
        if plays_optimally(self.model, self.run.q, self.run.optimum.optimal):
            why = (
                " No policy can avoid every slip."
                if self.world.rows and self.optimal.success_rate < 0.99
                else ""
            )
            return Finding("optimal", False, "This is already optimal", self.standing + why)
        return Finding("healthy", False, "Learning has gone well", self.standing)

    def _scarce_reward(self) -> Iterator[Finding]:
        run, wins = self.run, int(self.run.now["successes"])
        if wins >= _FEW_REWARDS or not self.model.success.any():
            return
        chance = score_random_play(self.model).success_rate
        odds = f"1 episode in {1 / chance:,.0f}" if chance > 1e-12 else "practically no episode"
        luck = f"Random play reaches the goal in {odds}"
        episodes = plural(run.episodes, "episode")
        if not wins:
            nothing = (1 - chance) ** run.episodes
            advice = (
                "Train for more episodes." if self.finished else "The agent needs luck before it can learn."
            )
            advice = "Explore more." if nothing < 0.05 else advice
            if chance * run.settings.episodes < 0.01:
                advice = "More episodes will hardly help. Make untried actions look best, with --initial-q 1."
            yield Finding(
                "no-reward",
                self.finished
                or nothing < _UNLUCKY
                or (not self.rewarded and chance * run.settings.episodes < 0.5),
                "The goal has not been reached yet" if self.rewarded else "No reward has been seen yet",
                f"{luck}, so in {episodes} it would have found it with a chance of "
                f"{percent(1 - nothing)}. {advice}",
            )
        else:
            yield Finding(
                "few-rewards",
                self.finished,
                "Too few rewards to learn from" if self.finished else "Rewards are still few",
                f"The goal was reached in {wins} of {episodes}, and each reward moves value back only so "
                f"far. {luck}. Train for more episodes.",
            )

    def _early_decay(self) -> Iterator[Finding]:
        run, start = self.run, self.run.settings.epsilon.start
        epsilon = float(run.now["first_reward_epsilon"]) if self.rewarded else run.parameters.epsilon
        if epsilon < _LOW_EPSILON and epsilon < start / 2:
            episode = run.now["first_reward_episode"]
            then = f"was {rate(epsilon)} at the first reward, in episode {episode:,}"
            yield Finding(
                "early-decay",
                True,
                "ε decayed before the first reward",
                f"It began at {rate(start)} and {then if self.rewarded else f'is down to {rate(epsilon)}'}. "
                "With so little exploration left, the agent keeps to the first actions that gain any value. "
                "Let ε fall more slowly.",
            )

    def _one_way_ties(self) -> Iterator[Finding]:
        run = self.run
        if (run.parameters.random_ties and not run.host) or run.parameters.exploration != EPSILON_GREEDY:
            return
        visits = run.memory.visits[run.q.min(axis=1) == run.q.max(axis=1)]
        if visits.sum() >= 100 and (share := visits[:, 0].sum() / visits.sum()) > 0.6:
            advice = "Pick among the best at random" if run.host else "Use --ties random"
            yield Finding(
                "one-way-ties",
                True,
                "Ties always break one way",
                f"Where all values are equal the agent takes {self.world.arrows[0]}, which was {share:.0%} "
                f"of its {visits.sum():,} moves in such states. {advice}.",
            )

    def _loop(self) -> Iterator[Finding]:
        if not self.rewarded or self.score.timeout_rate < self.optimal.timeout_rate + 0.25:
            return
        policy = self.run.policy
        stuck = [f"{state} ({self.world.arrows[policy[state]]})" for state in trapped(self.model, policy)]
        where = f" It can never end an episode from state {_some(stuck)}." if stuck else ""
        undiscounted = (
            " At γ 1, waiting costs nothing; use a γ below 1." if self.run.settings.gamma == 1 else ""
        )
        yield Finding(
            "loop",
            self.finished,
            "The greedy policy goes round in circles",
            f"It runs out of time in {percent(self.score.timeout_rate)} of episodes.{where}{undiscounted}",
        )

    def _untried_pairs(self) -> Iterator[Finding]:
        states = reachable(self.model)
        untried = np.argwhere(self.run.memory.visits[states] == 0)
        if len(untried) and self.run.episodes:
            pairs = [f"{self.world.arrows[action]} in {states[place]}" for place, action in untried[:6]]
            yield Finding(
                "untried",
                self.finished,
                "Some actions have never been tried",
                f"{len(untried):,} of {len(states) * self.world.n_actions:,} state-action pairs have no "
                f"visit, so nothing is known of them: {_some(pairs)}.",
            )

    def _falling_short(self) -> Finding:
        if not self.finished:
            progress = f"{self.run.episodes:,} of {self.run.settings.episodes:,} episodes are done."
            return Finding("learning", False, "Still learning", f"{self.standing} {progress}")
        states = reachable(self.model)
        visits = self.run.memory.visits[states]
        place, action = np.unravel_index(visits.argmin(), visits.shape)
        return Finding(
            "falling-short",
            True,
            "The policy falls short of the optimum",
            f"{self.standing} The least tried pair, {self.world.arrows[action]} in {states[place]}, has "
            f"{plural(int(visits.min()), 'visit')}. {self._advice()}",
        )

    def _advice(self) -> str:
        run = self.run
        if run.host:
            return "rl-tui check compares its updates with a built-in rule."
        if (
            run.algorithm.on_policy
            and run.parameters.exploration == EPSILON_GREEDY
            and run.parameters.epsilon > 0.3
        ):
            return "An on-policy agent learns the values of its own exploring, so let ε fall."
        if abs(run.q - run.curve.q[0]).max() < 0.1 * abs(run.optimum.q - run.curve.q[0]).max():
            return "The values have hardly moved: raise α, or train for more episodes."
        return "Train for more episodes, or explore more."
