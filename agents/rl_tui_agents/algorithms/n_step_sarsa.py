"""n-step SARSA: wait for n real rewards, and only then look ahead. At n = 1 it is SARSA.

    Q(s,a) ← Q(s,a) + α [r₁ + γ r₂ + γ² r₃ + … + γⁿ Q(s′,a′) − Q(s,a)], for the pair played n steps ago

Sutton and Barto, "Reinforcement Learning: An Introduction", 2nd edition (2018), section 7.2.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.basics import Floats
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import Q_TABLE, Cell, Transition, Update
from rl_tui_agents.explain.formulas import Target, step_towards
from rl_tui_agents.explain.terms import Explanation, Facts, Sheet, Term
from rl_tui_agents.notation import plural
from rl_tui_agents.parsing import Setting, whole


@compilable
class NStepSarsa(NamedTuple):
    """One table, and the episode so far."""

    q: Floats
    episode: Cells
    rewards: Floats
    touched: Cells
    n: int

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        if step.is_first:
            self.episode.clear()
        self.episode.append(step.state, step.action)
        length = self.episode.length[0]
        self.rewards[length - 1] = step.reward
        self.touched.clear()
        is_over = step.terminated or step.truncated
        if length < self.n and not is_over:
            state, action = self.episode.at(length - 1)
            unread = Cell(Q_TABLE, step.next_state, step.next_action)
            return Update(0.0, 0.0, unread, Cell(Q_TABLE, state, action), step.value, step.value)
        oldest = max(0, length - self.n)
        update = self.back_up(oldest, step, alpha, gamma)
        if is_over:  # no more rewards will come for the younger pairs either
            for time in range(oldest + 1, length):
                self.back_up(time, step, alpha, gamma)
        return update

    def back_up(self, time: int, step: Transition, alpha: float, gamma: float) -> Update:
        """Move the pair of that time towards the rewards since, and the value of what comes next."""
        state, action = self.episode.at(time)
        future = 0.0 if step.terminated else self.q[step.next_state, step.next_action]
        target = future
        for later in range(self.episode.length[0] - 1, time - 1, -1):
            target = self.rewards[later] + gamma * target
        old = self.q[state, action]
        self.q[state, action] += alpha * (target - old)
        self.touched.append(state, action)
        read = Cell(Q_TABLE, step.next_state, step.next_action)
        return Update(target - old, future, read, Cell(Q_TABLE, state, action), old, self.q[state, action])

    def latest_rewards(self) -> Floats:
        return self.rewards[: self.episode.length[0]][-self.n :]


def make(q: Floats, setup: Setup) -> NStepSarsa:
    n = setup.own["n_steps"]
    return NStepSarsa(q, no_cells(setup.max_steps), np.zeros(setup.max_steps), no_cells(n), n)


def explain(agent: NStepSarsa, facts: Facts) -> Explanation:
    step, update, alpha, gamma, *_ = facts
    window = agent.episode.listed()[-agent.n :]
    marked = dict.fromkeys(window, 1.0)
    if not agent.touched.listed():
        waiting = Term(f"nothing changes until there are {agent.n} rewards", f"rewards so far: {len(window)}")
        return Explanation((waiting,), touched=marked, touched_by="waiting")
    rewards = agent.latest_rewards()
    discounted = sum(gamma**wait * reward for wait, reward in enumerate(rewards))
    symbol = {1: "r₁", 2: "r₁+γ r₂"}.get(len(rewards), "r₁+γ r₂+…")
    ahead = "" if step.terminated else facts.name(update.read)
    target = Target(discounted, gamma ** len(window), update.future, ahead, symbol, f"γ^{len(window)}")
    younger = agent.touched.length[0] - 1
    remark = "the rewards: " + ", ".join(f"{reward:g}" for reward in rewards)
    if len(rewards) > 5:
        remark = "/inside lists the rewards"
    if younger:
        remark += f"; it also updated {plural(younger, 'later move')}"
    return replace(
        step_towards(facts.name(update.wrote), update.old, update.new, alpha, target, update.td_error),
        remark=remark,
        written=update.wrote,
        read=() if step.terminated else (update.read,),
        touched=marked,
        touched_by="updated" if younger else "waiting",
    )


def sheet(agent: NStepSarsa, symbols: str) -> Sheet:
    moves = zip(agent.episode.listed()[-agent.n :], agent.latest_rewards(), strict=True)
    rows = [(state, symbols[action], reward) for (state, action), reward in moves]
    return Sheet("The latest moves, oldest first.", ("s", "a", "r"), rows)


N_STEP_SARSA = Algorithm(
    name="n-step-sarsa",
    title="n-step SARSA",
    summary="SARSA, with n real rewards in its target.",
    on_policy=True,
    takes_visits=False,
    make=make,
    explain=explain,
    sheet=sheet,
    needs_next_action=True,
    settings=(Setting("n_steps", 3, whole(1, 1000), "N", "Rewards in each target."),),
    defaults={"episodes": 40_000, "alpha": "exponential:0.1:0.003"},  # longer targets are noisier
)
