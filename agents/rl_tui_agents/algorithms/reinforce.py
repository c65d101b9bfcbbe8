"""REINFORCE: at an episode's end, make each action likelier in proportion to the return that followed it.

    H(s,·) ← H(s,·) + α γ^t (G − V(s)) grad ln π(a|s), for each step t of the episode

V is a baseline, which stays 0 unless it is asked for. It makes the updates less noisy, and adds no bias.
Williams, "Simple statistical gradient-following algorithms", Machine Learning 8 (1992), in the form of Sutton and
Barto (2018), sections 13.3 and 13.4.

Where every step costs, the first returns are in the hundreds, and a few episodes would fix the policy for good. Two
options prevent that. One divides G − V by its usual size in the state, and the other adds a bonus for rare actions.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms import preferences
from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.algorithms.monte_carlo import explain_waiting
from rl_tui_agents.algorithms.preferences import CRITIC_ALPHA, Actor, explain_climb, new_actor
from rl_tui_agents.basics import Floats
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import NO_CELL, Q_TABLE, Cell, Transition, Update, report
from rl_tui_agents.explain.terms import Explanation, Facts, Role, Term
from rl_tui_agents.notation import number, plural
from rl_tui_agents.parsing import Setting, real, switch

_SCALE_RATE = 0.01  # so a state's scale follows about its last hundred errors


@compilable
class Reinforce(NamedTuple):
    """An actor, a baseline, and the episode so far."""

    q: Floats  # the actor's preferences, which rank the actions as values would
    actor: Actor
    v: Floats
    mean_square: Floats  # of each state's errors G − V; empty unless steps are scaled
    episode: Cells
    returns: Floats  # each step's reward, until the episode is over
    opening: Floats  # for the screen, of the episode's first step: H before and after, the advantage, and π
    opening_parts: Floats  # the same step's error, scale and bonus; empty if the advantage is just the error
    touched: Cells
    beta: float
    entropy: float

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        if step.is_first:
            self.episode.clear()
            self.touched.clear()
        self.episode.append(step.state, step.action)
        length = self.episode.length[0]
        self.returns[length - 1] = step.reward
        if not (step.terminated or step.truncated):
            return report(0.0, 0.0, read=NO_CELL)

        for time in range(length - 2, -1, -1):
            self.returns[time] += gamma * self.returns[time + 1]
        discount = 1.0
        first_advantage = 0.0
        for time in range(length):
            state, action = self.episode.at(time)
            error = self.returns[time] - self.v[state]
            self.v[state] += self.beta * error
            old = self.q[state, action]
            chance = self.actor.chances[state, action]
            scale = self.updated_scale(state, error)
            bonus = self.bonus(chance)
            advantage = error / scale + bonus
            self.actor.climb(state, action, alpha * discount * advantage, self.touched)
            discount *= gamma
            if time == 0:
                first_advantage = advantage
                _note(self.opening, (old, self.q[state, action], advantage, chance))
                _note(self.opening_parts, (error, scale, bonus))
        return report(first_advantage, 0.0, read=NO_CELL)

    def updated_scale(self, state: int, error: float) -> float:
        """Take in an error, and return the root mean square of the state's recent ones, but at least 1."""
        if len(self.mean_square) == 0:
            return 1.0
        self.mean_square[state] += _SCALE_RATE * (error * error - self.mean_square[state])
        return max(1.0, math.sqrt(self.mean_square[state]))

    def bonus(self, chance: float) -> float:
        """Return the bonus of an action, which is above 0 if it is rarer than in random play. It raises π's entropy."""
        if self.entropy == 0:
            return 0.0
        return -self.entropy * math.log(max(chance * self.q.shape[1], 1e-9))


@compilable
def _note(array: Floats, values: tuple[float, ...]) -> None:
    for place in range(len(array)):
        array[place] = values[place]


def make(q: Floats, setup: Setup) -> Reinforce:
    own = setup.own
    return Reinforce(
        q=q,
        actor=new_actor(q),
        v=np.zeros(len(q)),
        mean_square=np.zeros(len(q) if own["scale_steps"] else 0),
        episode=no_cells(setup.max_steps),
        returns=np.zeros(setup.max_steps),
        opening=np.zeros(4),
        opening_parts=np.zeros(3 if own["scale_steps"] or own["entropy"] else 0),
        touched=no_cells(setup.max_steps * q.shape[1]),
        beta=own["critic_alpha"] if own["baseline"] else 0.0,
        entropy=own["entropy"],
    )


def explain(agent: Reinforce, facts: Facts) -> Explanation:
    episode = agent.episode.listed()
    if not (facts.step.terminated or facts.step.truncated):
        return explain_waiting(episode, agent.returns)

    old, new, advantage, chance = agent.opening.tolist()
    symbol = "(G − V)" if agent.beta else "G"
    remark = f"the first of {plural(len(episode), 'step')}; each climbs by its own return"
    if len(agent.opening_parts):
        error, scale, bonus = (number(part, 7) for part in agent.opening_parts)
        remark = f"A = {symbol} / scale + bonus = {error} / {scale} + {bonus}".replace("+ -", "− ")
        symbol = "A"
    figures = [Term("for step", f"1 of {len(episode)}")]
    if symbol != "G":
        figures.append(Term("return G", number(agent.returns[0], 7)))
    first = Update(advantage, 0.0, NO_CELL, Cell(Q_TABLE, *episode[0]), old, new)
    formula = explain_climb(facts, first, 1.0, Term(symbol, "", Role.REWARD), chance)
    touched = dict.fromkeys(episode, 1.0)
    return replace(formula, figures=tuple(figures), remark=remark, touched=touched, touched_by="episode")


REINFORCE = Algorithm(
    name="reinforce",
    title="REINFORCE",
    summary="Learns a policy from whole episodes' returns.",
    on_policy=True,
    make=make,
    explain=explain,
    tables=preferences.tables,
    overlays=lambda agent: preferences.overlays(agent, has_values=bool(agent.beta)),
    sheet=preferences.sheet,
    own_policy=lambda agent: agent.actor,
    has_preferences=True,
    takes_visits=False,
    settings=(
        Setting("baseline", False, switch, "", "Subtract a learned V(s) from each return."),
        CRITIC_ALPHA,
        Setting("scale_steps", False, switch, "", "Divide each G − V by its usual size in that state."),
        Setting("entropy", 0.0, real(0, 1000), "W", "The weight of a bonus for rare actions."),
    ),
    defaults={"episodes": 100_000, "alpha": 0.05},
)
