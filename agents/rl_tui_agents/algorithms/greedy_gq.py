"""Greedy-GQ: linear Q-learning with a gradient correction, which steadies it off-policy.

Q(s,a) is θ·φ(s,a). A second vector, w, learns the TD error that each pair can expect, and corrects the step.
The proof of convergence needs a fixed behaviour policy, falling step sizes, and w to learn faster than θ.
A run here need not meet any of these, and with shared features it can diverge when α is large or β small.
Maei et al., "Toward off-policy learning control with function approximation" (2010).
"""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.algorithms.features import KINDS, Features, add, dot, features_of, values_of, weights_for
from rl_tui_agents.basics import Floats
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.cells import Cells, no_cells
from rl_tui_agents.experience.steps import Q_TABLE, Cell, Transition, Update, report
from rl_tui_agents.explain.digits import Digits, enough_digits
from rl_tui_agents.explain.formulas import Target, error_term
from rl_tui_agents.explain.one_step import explain_max
from rl_tui_agents.explain.terms import Explanation, Facts, Role, Sheet, Term, sign
from rl_tui_agents.parsing import Setting, one_of, real
from rl_tui_agents.values import best_action


@compilable
class GreedyGQ(NamedTuple):
    """Two weight vectors, and the Q-values that θ gives."""

    q: Floats
    theta: Floats  # features × actions
    w: Floats
    expected_error: Floats  # for the screen: w·φ in the last update
    touched: Cells
    features: Features
    beta_ratio: float

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        best = best_action(self.q, step.next_state)
        future = 0.0 if step.terminated else self.q[step.next_state, best]
        td_error = step.reward + gamma * future - self.q[step.state, step.action]
        expected = dot(self.w, self.features, step.state, step.action)
        self.expected_error[0] = expected

        self.touched.clear()
        add(self.w, self.features, step.state, step.action, self.beta_ratio * alpha * (td_error - expected))
        self.move_theta(step.state, step.action, alpha * td_error)
        if not step.terminated:  # the gradient correction
            self.move_theta(step.next_state, best, -alpha * gamma * expected)
        return report(td_error, future, read=Cell(Q_TABLE, step.next_state, best))

    def move_theta(self, state: int, action: int, amount: float) -> None:
        """Add amount · φ(s,a) to θ, and bring Q up to date in every state that shares a feature."""
        features = self.features
        add(self.theta, features, state, action, amount)
        for slot in range(features.active.shape[1]):
            feature = features.active[state, slot]
            for member in range(features.n_members[feature]):
                other = features.members[feature, member]
                self.q[other, action] = dot(self.theta, features, other, action)
                self.touched.append(other, action)


def from_weights(theta: Floats, features: Features, beta_ratio: float) -> GreedyGQ:
    """Return an agent that starts from these weights θ."""
    touched = no_cells(2 * features.active.shape[1] * features.members.shape[1])
    return GreedyGQ(values_of(theta, features), theta, np.zeros_like(theta), np.zeros(1), touched, features, beta_ratio)


def make(q: Floats, setup: Setup) -> GreedyGQ:
    features = features_of(setup.own["features"], len(q), setup.width)
    return from_weights(weights_for(q, features), features, setup.own["beta_ratio"])


def explain(agent: GreedyGQ, facts: Facts) -> Explanation:
    step, update, alpha, gamma, *_ = facts
    here, there = (facts.name(cell).replace("Q", "φ", 1) for cell in (update.wrote, update.read))
    target = Target(step.reward) if step.terminated else Target(step.reward, gamma, update.future, there)

    def adds_up(digits: Digits) -> bool:
        return digits.agrees(target.by_hand(digits) - Decimal(digits.given(update.old)), update.td_error)

    digits = enough_digits(update.old, update.new, adds_up)
    weights = Term("γ", f"{gamma:g}"), Term("w·φ", Digits().operand(agent.expected_error[0]))
    correction = () if step.terminated else (sign("−"), *weights, Term(there, there, Role.READ))
    lead = sign("θ += "), Term("α", digits.factor(alpha)), sign("[")
    error = error_term("δ", update.td_error, digits)
    aim = " ".join(term.value for term in target.terms(digits))
    return replace(
        explain_max(agent, facts),
        terms=(*lead, error, Term(here, here, Role.WRITTEN), *correction, sign("]")),
        figures=(Term(facts.name(update.wrote), f"{digits.value(update.old)} to {digits.value(update.new)}"),),
        remark=f"the TD error δ is {aim} − {digits.operand(update.old)}",
        touched=dict.fromkeys(agent.touched.listed(), 1.0),
        touched_by="shared",
    )


def sheet(agent: GreedyGQ, symbols: str) -> Sheet:
    rows = []
    for feature, (theta, w) in enumerate(zip(agent.theta, agent.w, strict=True)):
        members = agent.features.members[feature, : agent.features.n_members[feature]]
        rows += [(" ".join(map(str, members)), "θ", *theta), ("", "w", *w)]
    return Sheet("Both weight vectors, by the states that have each feature.", ("states", "", *symbols), rows)


GREEDY_GQ = Algorithm(
    name="greedy-gq",
    title="Greedy-GQ",
    summary="Linear, with a stabilising correction.",
    on_policy=False,
    takes_visits=False,
    needs_every_action=True,
    make=make,
    explain=explain,
    tables=lambda agent: {"Q": agent.q, "w": values_of(agent.w, agent.features)},
    sheet=sheet,
    settings=(
        Setting("features", "one-hot", one_of(KINDS), "one-hot|tiles", "Tiles share values between neighbours."),
        # At 0.003 tiles diverge on the cliff; from 0.01 the correction slows one-hot features on the 8×8.
        Setting("beta_ratio", 0.007, real(0, 100), "R", "The step size of w, as a multiple of α."),
    ),
    defaults={
        "alpha": "linear:0.2:0.002",  # from 0.5, tiles diverge on the 8×8
        "episodes": 60_000,  # to make up for the smaller steps and the stronger correction
    },
)
