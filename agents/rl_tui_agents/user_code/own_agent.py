"""A user's agent as an algorithm like any other. What it did is told from how its table changed."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.basics import Floats
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import NO_CELL, Q_TABLE, Cell, Choice, Transition, Update, report
from rl_tui_agents.explain.digits import digits_apart
from rl_tui_agents.explain.terms import Explanation, Facts, Role, Sheet, Term, sign
from rl_tui_agents.notation import plural
from rl_tui_agents.policies.base import with_reason
from rl_tui_agents.user_code.agent_files import short_name
from rl_tui_agents.user_code.users_agent import UsersAgent

_CELLS_SHOWN = 2


class OwnAgent(NamedTuple):
    """The stand-in for a user's agent, which is also its policy. `q` is a copy of that agent's table."""

    q: Floats
    before: Floats  # the table before the last update
    touched: Cells
    users_agent: UsersAgent

    def start(self, keeps_own_values: bool) -> None:
        self.users_agent.start()
        if not keeps_own_values:
            self.users_agent.set_values(self.q)
        self.q[:] = self.before[:] = self.users_agent.values()

    def choose(self, q: Floats, state: int, epsilon: float, rng: Generator) -> Choice:
        return with_reason(q, state, self.users_agent.act(state, epsilon))

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        # When it learns from another agent's steps, next_action is −1 at an episode's end, so pass 0 instead.
        after = self.users_agent.learn(step._replace(next_action=max(0, step.next_action)), alpha)
        self.before[:] = self.q
        self.q[:] = after
        states, actions = (after != self.before).nonzero()
        self.touched.length[0] = len(states)
        self.touched.states[: len(states)] = states
        self.touched.actions[: len(states)] = actions
        td_error = (after[step.state, step.action] - step.value) / (alpha or 1)  # as the change implies it
        return report(td_error, 0.0, read=NO_CELL)


def explain(agent: OwnAgent, facts: Facts) -> Explanation:
    """Show the cells that the agent has changed, beside what Q-learning and SARSA would have written."""
    step, update, alpha, gamma, *_ = facts
    played = (step.state, step.action)
    changed = sorted(agent.touched.listed(), key=lambda pair: pair != played)
    digits = max(digits_apart(agent.before[pair], agent.q[pair]) for pair in [played, *changed[:_CELLS_SHOWN]])
    terms: list[Term] = []
    for pair in changed[:_CELLS_SHOWN] or [played]:
        old = Term(f"{facts.name(Cell(Q_TABLE, *pair))} was", digits.value(agent.before[pair]))
        terms += [old, Term("is now", digits.value(agent.q[pair]), Role.WRITTEN), sign(" ")]
    ahead = np.zeros_like(agent.q[0]) if step.terminated else agent.before[step.next_state]
    figures = tuple(
        Term(f"{name} gives", digits.value(update.old + alpha * (step.reward + gamma * future - update.old)))
        for name, future in (("Q-learning", ahead.max()), ("SARSA", ahead[step.next_action]))
    )
    others = {pair: 1.0 for pair in changed if pair != played}
    remark = f"it changed {plural(len(changed), 'cell')}" if changed else "it changed nothing"
    written = update.wrote if played in changed else None
    return Explanation(tuple(terms), figures, remark, written, touched=others, touched_by="changed")


def sheet(agent: OwnAgent, symbols: str) -> Sheet:
    return Sheet(
        "What it has printed, newest first.", ("step", ""), list(reversed(agent.users_agent.output)), is_text=True
    )


@cache
def own_algorithm(path: str) -> Algorithm:
    """Return the algorithm for a user's file, which does not run until `OwnAgent.start`."""

    def make(q: Floats, setup: Setup) -> OwnAgent:
        return OwnAgent(q, q.copy(), no_cells(q.size), UsersAgent(path, (len(q), q.shape[1]), setup.gamma, setup.rng))

    return Algorithm(
        name=short_name(path),
        title=short_name(path),
        summary="Your own agent. ctrl+r loads the file again.",
        on_policy=None,
        make=make,
        explain=explain,
        sheet=sheet,
        needs_next_action=True,
        own_policy=lambda agent: agent,
        is_built_in=False,
        needs_every_action=True,
    )
