"""Monte Carlo control: at an episode's end, move each value towards the return that really followed.

This is the first-visit form with a step size. It never bootstraps, so a time-out simply ends the return.
Sutton and Barto, "Reinforcement Learning: An Introduction", 2nd edition (2018), section 5.4.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.base import NO_ACTION, Algorithm, Parameters, Setup, Transition, Update
from rl_tui_agents.algorithms.cells import Cells, append, listed, no_cells
from rl_tui_agents.algorithms.explanation import (
    Cell,
    Explanation,
    Role,
    Sheet,
    Term,
    error_term,
    operand,
    step_towards,
)
from rl_tui_agents.basics import Floats, Ints, compilable
from rl_tui_agents.notation import number, plural


class Tables(NamedTuple):
    q: Floats
    episode: Cells
    rewards: Floats
    times_played: Ints  # in this episode
    opening: Floats  # the old value and the return of the episode's first pair
    touched: Cells


def make_tables(q: Floats, setup: Setup) -> Tables:
    longest = setup.max_steps
    return Tables(
        q, no_cells(longest), np.zeros(longest), np.zeros(q.shape, np.int64), np.zeros(2), no_cells(longest)
    )


@compilable
def update(tables: Tables, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    q, episode = tables.q, tables.episode
    if step.is_first:
        for time in range(episode.length[0]):
            tables.times_played[episode.states[time], episode.actions[time]] = 0
        episode.length[0] = tables.touched.length[0] = 0
    append(episode, step.state, step.action)
    tables.rewards[episode.length[0] - 1] = step.reward
    tables.times_played[step.state, step.action] += 1

    old, error = q[step.state, step.action], 0.0
    if step.terminated or step.truncated:
        future = 0.0
        for time in range(episode.length[0] - 1, -1, -1):
            cell = episode.states[time], episode.actions[time]
            future = tables.rewards[time] + parameters.gamma * future
            tables.times_played[cell] -= 1
            if tables.times_played[cell] == 0:  # this was its first visit
                tables.opening[0], tables.opening[1], error = q[cell], future, future - q[cell]
                q[cell] += parameters.alpha * error
                append(tables.touched, cell[0], cell[1])
    return Update(old, NO_ACTION, 0.0, error, q[step.state, step.action], 0)


def explain(
    tables: Tables, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    episode = listed(tables.episode)
    touched = dict.fromkeys(episode, 1.0)
    if not (step.terminated or step.truncated):
        terms = (Term("remembered", plural(len(episode), "step")),)
        figures = (Term("rewards so far", number(tables.rewards[: len(episode)].sum(), 7)),)
        remark = "nothing changes until the episode is over"
        return Explanation(terms, figures, remark, touched=touched, touched_by="waiting")
    (state, action), (old, future) = episode[0], tables.opening.tolist()
    target = (Term("return G", operand(future), Role.REWARD),)
    return Explanation(
        step_towards(f"Q({state},{arrows[action]})", old, tables.q[state, action], parameters.alpha, target),
        (error_term("error", done.td_error),),
        f"the first of {plural(len(touched), 'pair')}; each moves towards its own return",
        Cell("Q", state, action),
        touched=touched,
        touched_by="episode",
    )


def sheet(tables: Tables, arrows: str) -> Sheet:
    steps = enumerate(listed(tables.episode))
    rows = [(time + 1, s, arrows[a], tables.rewards[time], tables.q[s, a]) for time, (s, a) in steps]
    return Sheet("The episode as it is remembered.", ("step", "s", "a", "r", "Q"), list(rows))


MONTE_CARLO = Algorithm(
    name="monte-carlo",
    title="Monte Carlo control",
    summary="Learns from the returns of whole episodes.",
    on_policy=True,
    update=update,
    explain=explain,
    make_tables=make_tables,
    sheet=sheet,
    writes_elsewhere=True,
    defaults={
        "episodes": 300_000,  # returns are noisy, and the 8×8's actions differ little
        "alpha": "exponential:0.01:0.001",  # so each value averages many of them
        "epsilon": "linear:1:0.1:0.9",  # a quicker fall locks in a poor route
    },
)
