"""Greedy-GQ: linear Q-learning with a gradient correction, which steadies it off-policy.

Q(s,a) is θ·φ(s,a). A second vector, w, learns the TD error that each pair can expect, and corrects the step.
The proof of convergence needs a fixed behaviour policy, falling step sizes, and w to learn faster than θ.
A run here need not meet any of these, and with shared features it can diverge when α is large or β small.
Maei et al., "Toward off-policy learning control with function approximation" (2010).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.acting import first_best
from rl_tui_agents.algorithms.base import Algorithm, Parameters, Setup, Transition, Update
from rl_tui_agents.algorithms.cells import Cells, append, listed, no_cells
from rl_tui_agents.algorithms.explanation import (
    Explanation,
    Role,
    Sheet,
    Term,
    error_term,
    explain_td,
    operand,
    row_of,
    sign,
)
from rl_tui_agents.algorithms.features import KINDS, Features, add, dot, features_of, values_of, weights_for
from rl_tui_agents.basics import Floats, compilable
from rl_tui_agents.notation import number
from rl_tui_agents.parsing import Setting, one_of, real


class Tables(NamedTuple):
    q: Floats
    theta: Floats  # features × actions
    w: Floats
    expected_error: Floats  # w·φ in the last update
    touched: Cells
    features: Features
    beta_ratio: float


def linear_tables(theta: Floats, features: Features, beta_ratio: float) -> Tables:
    touched = no_cells(2 * features.active.shape[1] * features.members.shape[1])
    return Tables(
        values_of(theta, features), theta, np.zeros_like(theta), np.zeros(1), touched, features, beta_ratio
    )


def make_tables(q: Floats, setup: Setup) -> Tables:
    features = features_of(setup.own["features"], len(q), setup.width)
    return linear_tables(weights_for(q, features), features, setup.own["beta_ratio"])


@compilable
def update(tables: Tables, step: Transition, parameters: Parameters, rng: Generator) -> Update:
    q, features, alpha = tables.q, tables.features, parameters.alpha
    best, highest = first_best(q, step.next_state)
    bootstrap = 0.0 if step.terminated else highest
    old = q[step.state, step.action]
    td_error = step.reward + parameters.gamma * bootstrap - old
    expected = tables.expected_error[0] = dot(tables.w, features, step.state, step.action)

    tables.touched.length[0] = 0
    add(tables.w, features, step.state, step.action, tables.beta_ratio * alpha * (td_error - expected))
    _move_theta(tables, step.state, step.action, alpha * td_error)
    if not step.terminated:  # the gradient correction
        _move_theta(tables, step.next_state, best, -alpha * parameters.gamma * expected)
    return Update(old, best, bootstrap, td_error, q[step.state, step.action], 0)


@compilable
def _move_theta(tables: Tables, state: int, action: int, amount: float) -> None:
    """And bring Q up to date in every state that shares a feature."""
    features = tables.features
    add(tables.theta, features, state, action, amount)
    for slot in range(features.active.shape[1]):
        feature = features.active[state, slot]
        for member in range(features.n_members[feature]):
            other = features.members[feature, member]
            tables.q[other, action] = dot(tables.theta, features, other, action)
            append(tables.touched, other, action)


def explain(
    tables: Tables, step: Transition, parameters: Parameters, done: Update, arrows: str
) -> Explanation:
    here, there = f"φ({step.state},{arrows[step.action]})", f"φ({step.next_state},{arrows[done.read_action]})"
    plain = explain_td(
        step, parameters, done, arrows, bootstrap="", compared=row_of("Q", step.next_state, arrows)
    )
    gamma, expected = Term("γ", f"{parameters.gamma:g}"), Term("w·φ", operand(tables.expected_error[0]))
    correction = () if step.terminated else (sign("−"), gamma, expected, Term(there, there, Role.READ))
    lead = sign("θ += "), Term("α", f"{parameters.alpha:.3g}"), sign("[")
    change = f"{number(done.old, 6)} to {number(done.new, 6)}"
    future = "" if step.terminated else f" + {parameters.gamma:g} · {operand(done.bootstrap)}"
    return replace(
        plain,
        terms=(*lead, error_term("δ", done.td_error), Term(here, here, Role.WRITTEN), *correction, sign("]")),
        figures=(Term(f"Q({step.state},{arrows[step.action]})", change),),
        remark=f"the TD error δ is {step.reward:g}{future} − {operand(done.old)}",
        touched=dict.fromkeys(listed(tables.touched), 1.0),
        touched_by="shared",
    )


def sheet(tables: Tables, arrows: str) -> Sheet:
    rows: list[tuple[str | float, ...]] = []
    for feature, (theta, w) in enumerate(zip(tables.theta, tables.w, strict=True)):
        members = tables.features.members[feature, : tables.features.n_members[feature]]
        rows += [(" ".join(map(str, members)), "θ", *theta), ("", "w", *w)]
    return Sheet("Both weight vectors, by the states that have each feature.", ("states", "", *arrows), rows)


GREEDY_GQ = Algorithm(
    name="greedy-gq",
    title="Greedy-GQ",
    summary="Linear, with a stabilising correction.",
    on_policy=False,
    update=update,
    explain=explain,
    make_tables=make_tables,
    shown_tables=lambda tables: {"w": values_of(tables.w, tables.features), "Q": tables.q},
    sheet=sheet,
    writes_elsewhere=True,
    settings=(
        Setting(
            "features", "one-hot", one_of(KINDS), "one-hot|tiles", "Tiles share values between neighbours."
        ),
        # At 0.003 tiles diverge on the cliff; from 0.01 the correction slows one-hot features on the 8×8.
        Setting("beta_ratio", 0.007, real(0, 100), "R", "The step size of w, as a multiple of α."),
    ),
    defaults={
        "alpha": "linear:0.2:0.002",  # from 0.5, tiles diverge on the 8×8
        "episodes": 60_000,  # to make up for the smaller steps and the stronger correction
    },
)
