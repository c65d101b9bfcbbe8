"""Monte Carlo control: at an episode's end, move each value towards the return that really followed.

This is the first-visit form with a step size. It never bootstraps, so a time-out simply ends the return.
Sutton and Barto, "Reinforcement Learning: An Introduction", 2nd edition (2018), section 5.4.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import BY_VISITS, NO_CELL, Q_TABLE, Cell, Transition, Update, report
from rl_tui_agents.explain.formulas import Target, step_towards
from rl_tui_agents.explain.terms import Explanation, Facts, Sheet, Term
from rl_tui_agents.notation import number, plural


@compilable
class MonteCarlo(NamedTuple):
    """One table, and the episode so far."""

    q: Floats
    episode: Cells
    rewards: Floats
    times_played: Ints  # in this episode
    returns_seen: Ints  # in all episodes, while α is 1/visits
    opening: Floats  # for the screen: the old value and the return of the episode's first pair
    touched: Cells

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        self.remember(step)
        error = 0.0
        if step.terminated or step.truncated:
            total = 0.0  # the return G, worked out backwards
            for time in range(self.episode.length[0] - 1, -1, -1):
                state, action = self.episode.at(time)
                total = self.rewards[time] + gamma * total
                self.times_played[state, action] -= 1
                if self.times_played[state, action] == 0:  # this was its first visit
                    self.opening[0] = self.q[state, action]
                    self.opening[1] = total
                    error = total - self.q[state, action]
                    if alpha == BY_VISITS:
                        self.returns_seen[state, action] += 1
                    self.q[state, action] += self.step_size(state, action, alpha) * error
                    self.touched.append(state, action)
        return report(error, 0.0, read=NO_CELL)

    def step_size(self, state: int, action: int, alpha: float) -> float:
        """Return the α for this pair. At 1/visits, each value is the plain mean of its returns."""
        return float(1 / self.returns_seen[state, action]) if alpha == BY_VISITS else alpha

    def remember(self, step: Transition) -> None:
        if step.is_first:
            for time in range(self.episode.length[0]):
                self.times_played[self.episode.at(time)] = 0
            self.episode.clear()
            self.touched.clear()
        self.episode.append(step.state, step.action)
        self.rewards[self.episode.length[0] - 1] = step.reward
        self.times_played[step.state, step.action] += 1


def make(q: Floats, setup: Setup) -> MonteCarlo:
    return MonteCarlo(
        q=q,
        episode=no_cells(setup.max_steps),
        rewards=np.zeros(setup.max_steps),
        times_played=np.zeros(q.shape, np.int64),
        returns_seen=np.zeros(q.shape, np.int64),
        opening=np.zeros(2),
        touched=no_cells(setup.max_steps),
    )


def explain_waiting(episode: list[tuple[int, int]], rewards: Floats) -> Explanation:
    """Explain a step that is only remembered, because the episode is not over."""
    terms = (Term("remembered", plural(len(episode), "step")),)
    figures = (Term("rewards so far", number(rewards[: len(episode)].sum(), 7)),)
    remark = "nothing changes until the episode is over"
    return Explanation(terms, figures, remark, touched=dict.fromkeys(episode, 1.0), touched_by="waiting")


def explain(agent: MonteCarlo, facts: Facts) -> Explanation:
    episode = agent.episode.listed()
    if not (facts.step.terminated or facts.step.truncated):
        return explain_waiting(episode, agent.rewards)
    touched = dict.fromkeys(episode, 1.0)
    first = Cell(Q_TABLE, *episode[0])
    old, total = agent.opening.tolist()
    target = Target(total, reward_symbol="return G")
    alpha = agent.step_size(*episode[0], facts.alpha)
    return replace(
        step_towards(facts.name(first), old, agent.q[episode[0]], alpha, target, total - old, "error"),
        remark=f"the first of {plural(len(touched), 'pair')}; each moves towards its own return",
        written=first,
        touched=touched,
        touched_by="episode",
    )


def sheet(agent: MonteCarlo, symbols: str) -> Sheet:
    steps = enumerate(agent.episode.listed())
    rows = [(time + 1, s, symbols[a], agent.rewards[time], agent.q[s, a]) for time, (s, a) in steps]
    return Sheet("The episode as it is remembered.", ("step", "s", "a", "r", "Q"), rows)


MONTE_CARLO = Algorithm(
    name="monte-carlo",
    title="Monte Carlo control",
    summary="Learns from the returns of whole episodes.",
    on_policy=True,
    make=make,
    explain=explain,
    sheet=sheet,
    counts_visits=True,
    defaults={
        "episodes": 300_000,  # returns are noisy, and the 8×8's actions differ little
        "alpha": "exponential:0.01:0.001",  # so each value averages many of them
        "epsilon": "linear:1:0.1:0.9",  # a quicker fall locks in a poor route
    },
)
