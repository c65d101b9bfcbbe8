"""Each rule against an update worked out by hand. Decoy values make a wrong cell or table show."""

import numpy as np
import pytest

from rl_tui_agents import ALGORITHMS
from rl_tui_agents.algorithms.base import Parameters, Transition
from rl_tui_agents.algorithms.explanation import Cell
from tests.helpers import Draws

PARAMETERS = Parameters(alpha=0.5, gamma=0.9, epsilon=0.2, exploration=0, random_ties=True)
Q = np.array([[7.0, 2.0, -3.0, 9.0], [1.0, 4.0, 3.0, -8.0], [50.0, 60.0, 70.0, 80.0]])
STEP = Transition(
    state=0, action=1, reward=1.0, next_state=1, next_action=2, terminated=False, truncated=False
)
ENDINGS = {"going on": {}, "truncated": {"truncated": True}, "terminated": {"terminated": True}}


def only_changed(before, after):
    return {tuple(cell): after[tuple(cell)] for cell in np.argwhere(before != after).tolist()}


@pytest.mark.parametrize(
    ("algo", "ending", "new"),
    [
        ("q-learning", "going on", 3.3),  # 2 + 0.5 (1 + 0.9 × 4 − 2)
        ("q-learning", "truncated", 3.3),
        ("q-learning", "terminated", 1.5),  # 2 + 0.5 (1 − 2)
        ("sarsa", "going on", 2.85),  # 2 + 0.5 (1 + 0.9 × 3 − 2)
        ("sarsa", "truncated", 2.85),
        ("sarsa", "terminated", 1.5),
    ],
)
def test_one_table_rules(algo, ending, new):
    algorithm = ALGORITHMS[algo]
    tables = algorithm.make_tables(Q.copy())
    update = algorithm.update(tables, STEP._replace(**ENDINGS[ending]), PARAMETERS, Draws())
    assert only_changed(Q, tables.q) == {(0, 1): pytest.approx(new)}
    assert (update.old, update.td_error, update.new) == pytest.approx((2, 2 * (new - 2), new))


def double_tables():
    tables = ALGORITHMS["double-q"].make_tables(Q.copy())
    tables.pair[1] = [[0.0, 6.0, 0.0, 0.0], [2.0, -1.0, 5.0, 0.5], [0.0, 0.0, 0.0, 0.0]]
    tables.q[:] = tables.pair.mean(axis=0)
    return tables


@pytest.mark.parametrize(
    ("draw", "ending", "table", "new", "mean"),
    [
        (0.9, "going on", 0, 1.05, 3.525),  # A picks ↓, worth −1 in B: 2 + 0.5 (1 − 0.9 − 2)
        (0.9, "truncated", 0, 1.05, 3.525),
        (0.9, "terminated", 0, 1.5, 3.75),
        (0.1, "going on", 1, 4.85, 3.425),  # B picks →, worth 3 in A: 6 + 0.5 (1 + 2.7 − 6)
    ],
)
def test_double_q(draw, ending, table, new, mean):
    before, tables = double_tables(), double_tables()
    ALGORITHMS["double-q"].update(tables, STEP._replace(**ENDINGS[ending]), PARAMETERS, Draws(draw))
    assert only_changed(before.pair, tables.pair) == {(table, 0, 1): pytest.approx(new)}
    assert only_changed(before.q, tables.q) == {(0, 1): pytest.approx(mean)}


def explained(algo, tables, step=STEP, draws=()):
    algorithm = ALGORITHMS[algo]
    update = algorithm.update(tables, step, PARAMETERS, Draws(*draws))
    explanation = algorithm.explain(step, PARAMETERS, update, "←↓→↑")
    symbols, values, _ = zip(*explanation.terms, strict=True)
    return explanation, " ".join(symbols), " ".join(values)


def test_q_learning_explains_itself():
    explanation, symbols, values = explained("q-learning", ALGORITHMS["q-learning"].make_tables(Q.copy()))
    assert symbols == "Q(0,↓) ← Q(0,↓) + α [ r + γ · max Q(1,·) − Q(0,↓) ]"
    assert values == "3.300 ← 2.000 + 0.5 [ 1 + 0.9 · 4.000 − 2.000 ]"
    assert (explanation.written, explanation.read) == (Cell("Q", 0, 1), (Cell("Q", 1, 1),))
    assert explanation.compared == tuple(Cell("Q", 1, action) for action in range(4))


def test_a_terminal_update_reads_nothing():
    tables = ALGORITHMS["sarsa"].make_tables(Q.copy())
    explanation, symbols, _ = explained("sarsa", tables, STEP._replace(terminated=True, next_action=-1))
    assert symbols == "Q(0,↓) ← Q(0,↓) + α [ r − Q(0,↓) ]"
    assert explanation.read == explanation.compared == ()


def test_double_q_names_both_tables():
    explanation, symbols, values = explained("double-q", double_tables(), draws=[0.9])
    assert symbols == "A(0,↓) ← A(0,↓) + α [ r + γ · B(1,↓) − A(0,↓) ]"
    assert "0.9 · (-1.000)" in values
    assert explanation.read == (Cell("B", 1, 1),)
    assert {cell.table for cell in explanation.compared} == {"A"}
