"""REINFORCE: at an episode's end, make each action likelier in proportion to the return that followed it.

    H(s,·) ← H(s,·) + α γ^t (G − V(s)) grad ln π(a|s), for each step t of the episode

V is a baseline, which stays 0 unless it is asked for. It makes the updates less noisy, and adds no bias.
Williams, "Simple statistical gradient-following algorithms", Machine Learning 8 (1992), in the form of Sutton and
Barto (2018), sections 13.3 and 13.4.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms import preferences
from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.algorithms.preferences import CRITIC_ALPHA, Actor, explain_climb, new_actor
from rl_tui_agents.basics import Floats
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import NO_CELL, Q_TABLE, Cell, Transition, Update, report
from rl_tui_agents.explain.terms import Explanation, Facts, Role, Term
from rl_tui_agents.notation import number, plural
from rl_tui_agents.parsing import Setting, switch


@compilable
class Reinforce(NamedTuple):
    """An actor, a baseline, and the episode so far."""

    q: Floats  # the actor's preferences, which rank the actions as values would
    actor: Actor
    v: Floats
    episode: Cells
    returns: Floats  # each step's reward, until the episode is over
    opening: Floats  # for the screen, of the episode's first step: H before and after, G − V, and π
    touched: Cells
    beta: float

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
        for time in range(length):
            state, action = self.episode.at(time)
            error = self.returns[time] - self.v[state]
            old = self.q[state, action]
            chance = self.actor.chances[state, action]
            self.v[state] += self.beta * error
            self.actor.climb(state, action, alpha * discount * error, self.touched)
            discount *= gamma
            if time == 0:
                self.note_opening(old, self.q[state, action], error, chance)
        return report(self.opening[2], 0.0, read=NO_CELL)

    def note_opening(self, old: float, new: float, error: float, chance: float) -> None:
        self.opening[0] = old
        self.opening[1] = new
        self.opening[2] = error
        self.opening[3] = chance


def make(q: Floats, setup: Setup) -> Reinforce:
    most = setup.max_steps
    memory = no_cells(most), np.zeros(most), np.zeros(4), no_cells(most * q.shape[1])
    return Reinforce(q, new_actor(q), np.zeros(len(q)), *memory, setup.own["critic_alpha"] * setup.own["baseline"])


def explain(agent: Reinforce, facts: Facts) -> Explanation:
    episode = agent.episode.listed()
    touched = dict.fromkeys(episode, 1.0)
    if not (facts.step.terminated or facts.step.truncated):
        terms = (Term("remembered", plural(len(episode), "step")),)
        figures = (Term("rewards so far", number(agent.returns[: len(episode)].sum(), 7)),)
        remark = "nothing changes until the episode is over"
        return Explanation(terms, figures, remark, touched=touched, touched_by="waiting")

    old, new, error, chance = agent.opening.tolist()
    first = Update(error, 0.0, NO_CELL, Cell(Q_TABLE, *episode[0]), old, new)
    formula = explain_climb(facts, first, 1.0, Term("(G − V)" if agent.beta else "G", "", Role.REWARD), chance)
    remark = f"the first of {plural(len(episode), 'step')}; each climbs by its own return"
    whole_return = (Term("return G", number(agent.returns[0], 7)),) * bool(agent.beta)
    return replace(
        formula,
        figures=(Term("for step", f"1 of {len(episode)}"), *whole_return),
        remark=remark,
        touched=touched,
        touched_by="episode",
    )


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
    settings=(Setting("baseline", False, switch, "", "Subtract a learned V(s) from each return."), CRITIC_ALPHA),
    defaults={"episodes": 100_000, "alpha": 0.05},
)
