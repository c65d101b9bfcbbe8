"""Each rule against an update worked out by hand. Decoy values make a wrong cell or table show."""

import numpy as np
import pytest

from rl_tui_agents import ALGORITHMS
from rl_tui_agents.algorithms.base import Setup
from rl_tui_agents.experience.steps import Cell, Transition
from rl_tui_agents.explain.terms import Facts
from rl_tui_agents.policies.epsilon_greedy import EpsilonGreedy
from rl_tui_agents.training.step_log import empty_log, read_step, write_step
from tests.helpers import Draws

Q = np.array([[7.0, 2.0, -3.0, 9.0], [1.0, 4.0, 3.0, -8.0], [50.0, 60.0, 70.0, 80.0]])
STEP = Transition(
    state=0, action=1, reward=1.0, next_state=1, next_action=2, terminated=False, truncated=False, epsilon=0.2
)
ENDINGS = {"going on": {}, "truncated": {"truncated": True}, "terminated": {"terminated": True}}


def agent_of(algo, q=Q, width=None, **own):
    algorithm = ALGORITHMS[algo]
    own = {setting.name: setting.default for setting in algorithm.settings} | own
    return algorithm.make(
        q.copy(),
        Setup(
            own, max_steps=10, most_outcomes=3, width=width, seed=0, gamma=0.9, rng=Draws(), policy=EpsilonGreedy(True)
        ),
    )


def update_of(agent, step, draws=(), alpha=0.5):
    """At γ 0.9, as the log gives it back."""
    if draws:
        agent.rng.draws = list(draws)
    log, step = empty_log(), step._replace(value=agent.q[step[:2]])
    write_step(log, {"steps": 1, "episodes": 0}, step, agent.learn(step, alpha, 0.9), 0, alpha, agent.q)
    return read_step(log, 1, 0.9).update


def learn(algo, agent, *steps, draws=()):
    for step in steps:
        update = update_of(agent, step, draws)
    names = tuple(ALGORITHMS[algo].tables(agent))
    return ALGORITHMS[algo].explain(agent, Facts(step, update, 0.5, 0.9, "←↓→↑", names))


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
        ("expected-sarsa", "going on", 2.94),  # the mean of Q(1,·) is 0: 2 + 0.5 (1 + 0.9 × 0.8 × 4 − 2)
        ("expected-sarsa", "truncated", 2.94),
        ("expected-sarsa", "terminated", 1.5),
    ],
)
def test_one_table_rules(algo, ending, new):
    agent = agent_of(algo)
    update = update_of(agent, STEP._replace(**ENDINGS[ending]))
    assert only_changed(Q, agent.q) == {(0, 1): pytest.approx(new)}
    assert (update.old, update.td_error, update.new) == pytest.approx((2, 2 * (new - 2), new))


def double_tables(algo="double-q"):
    agent = agent_of(algo)
    agent.pair[1] = [[0.0, 6.0, 0.0, 0.0], [2.0, -1.0, 5.0, 0.5], [0.0, 0.0, 0.0, 0.0]]
    agent.q[:] = agent.pair.mean(axis=0)
    return agent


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
    before, agent = double_tables(), double_tables()
    update_of(agent, STEP._replace(**ENDINGS[ending]), [draw])
    assert only_changed(before.pair, agent.pair) == {(table, 0, 1): pytest.approx(new)}
    assert only_changed(before.q, agent.q) == {(0, 1): pytest.approx(mean)}


def explained(algo, agent, step=STEP, draws=()):
    explanation = learn(algo, agent, step, draws=draws)
    symbols, values, _ = zip(*explanation.terms, strict=True)
    return explanation, " ".join(symbols), " ".join(values)


def test_q_learning_explains_itself():
    explanation, symbols, values = explained("q-learning", agent_of("q-learning"))
    assert symbols == "Q(0,↓) ← Q(0,↓) + α [ r + γ · max Q(1,·) − Q(0,↓) ]"
    assert values == "3.300 ← 2.000 + 0.5 [ 1 + 0.9 · 4.000 − 2.000 ]"
    assert (explanation.written, explanation.read) == (Cell(0, 0, 1), (Cell(0, 1, 1),))
    assert explanation.compared == tuple(Cell(0, 1, action) for action in range(4))


def test_a_terminal_update_reads_nothing():
    agent = agent_of("sarsa")
    explanation, symbols, _ = explained("sarsa", agent, STEP._replace(terminated=True, next_action=-1))
    assert symbols == "Q(0,↓) ← Q(0,↓) + α [ r − Q(0,↓) ]"
    assert explanation.read == explanation.compared == ()


def test_double_q_names_both_tables():
    explanation, symbols, values = explained("double-q", double_tables(), draws=[0.9])
    assert symbols == "A(0,↓) ← A(0,↓) + α [ r + γ · B(1,↓) − A(0,↓) ]"
    assert "0.9 · (-1.000)" in values
    assert explanation.read == (Cell(2, 1, 1),)
    assert {cell.table for cell in explanation.compared} == {1}


def moved(state, action, reward, next_state, next_action=0, terminated=False, truncated=False, first=False):
    return Transition(state, action, reward, next_state, next_action, terminated, truncated, first)


@pytest.mark.parametrize(
    ("draw", "table", "new"),
    [
        (0.9, 0, 1.05),  # A picks ↓: min(4, −1), so 2 + 0.5 (1 − 0.9 − 2)
        (0.1, 1, 4.85),  # B picks →: min(5, 3), so 6 + 0.5 (1 + 2.7 − 6)
    ],
)
def test_clipped_double_q_believes_the_other_table_when_it_is_lower(draw, table, new):
    before, agent = double_tables(), double_tables("clipped-double-q")
    learn("clipped-double-q", agent, STEP, draws=[draw])
    assert only_changed(before.pair, agent.pair) == {(table, 0, 1): pytest.approx(new)}


def test_clipped_double_q_believes_its_own_table_when_that_is_lower():
    agent = double_tables("clipped-double-q")
    agent.pair[1, 1, 1] = 30
    learn("clipped-double-q", agent, STEP, draws=[0.9])
    assert agent.pair[0, 0, 1] == pytest.approx(3.3)  # min(4, 30)


def test_delayed_q_gathers_lowers_rests_and_wakes():
    agent = agent_of("delayed-q", samples=2, tolerance=0.1)
    good, bad = moved(0, 0, 1.0, 1), moved(0, 0, 0.0, 1, terminated=True)  # samples of 4.6 and 0
    assert "1/2" in learn("delayed-q", agent, good).figures[0].value
    assert only_changed(Q, agent.q) == {}
    assert "too high" in learn("delayed-q", agent, bad).remark
    assert only_changed(Q, agent.q) == {(0, 0): pytest.approx(2.4)}  # 2.3 + ε₁

    # 2.4 − 2.3 is less than 2ε₁, and no value has changed since the attempt before.
    assert "LEARN goes off" in learn("delayed-q", agent, good, bad).remark
    assert "LEARN is off" in learn("delayed-q", agent, bad, bad, bad).remark
    assert (agent.q[0, 0], agent.gathered[0, 0]) == (pytest.approx(2.4), 0)

    learn("delayed-q", agent, *[moved(2, 0, 0.0, 1)] * 2)
    assert "on again" in learn("delayed-q", agent, bad).remark
    assert agent.gathered[0, 0] == 0
    learn("delayed-q", agent, bad, bad)
    assert agent.q[0, 0] == pytest.approx(0.1)


def test_delayed_q_keeps_learning_after_a_failed_attempt_if_another_value_moved():
    agent = agent_of("delayed-q", samples=1, tolerance=0.1)
    learn("delayed-q", agent, moved(2, 0, 0.0, 1))
    assert "gathers anew" in learn("delayed-q", agent, STEP).remark
    assert agent.learning[0, 1]


def test_greedy_gq():
    agent = agent_of("greedy-gq", beta_ratio=0.2)
    agent.w[:] = 100
    agent.w[0, 1] = 0.6
    learn("greedy-gq", agent, STEP)  # δ = 1 + 0.9 × 4 − 2 = 2.6
    expected = {(0, 1): pytest.approx(3.3), (1, 1): pytest.approx(3.73)}  # 4 − 0.5 × 0.9 × 0.6
    assert only_changed(Q, agent.theta) == only_changed(Q, agent.q) == expected
    assert agent.w[0, 1] == pytest.approx(0.8)  # 0.6 + 0.1 (2.6 − 0.6)

    learn("greedy-gq", agent, STEP._replace(terminated=True))
    assert agent.q[1, 1] == pytest.approx(3.73)


def test_tiles_generalise_to_neighbours():
    agent = agent_of("greedy-gq", np.zeros((16, 4)), width=4, features="tiles")
    assert len(agent.theta) == 4 + 9
    learn("greedy-gq", agent, moved(5, 2, 1.0, 6, terminated=True))
    shared = dict.fromkeys([(0, 2), (1, 2), (4, 2), (6, 2), (9, 2), (10, 2)], 0.25)
    assert only_changed(np.zeros((16, 4)), agent.q) == pytest.approx(shared | {(5, 2): 0.5})


@pytest.mark.parametrize("ending", ["terminated", "truncated"])
def test_monte_carlo_uses_the_return_after_the_first_visit(ending):
    agent = agent_of("monte-carlo")
    learn("monte-carlo", agent, moved(2, 3, 5.0, 0, first=True))  # an episode that never ended
    learn("monte-carlo", agent, moved(0, 1, 1.0, 1, first=True), moved(1, 2, 2.0, 0))
    assert only_changed(Q, agent.q) == {}
    learn("monte-carlo", agent, moved(0, 1, 10.0, 2, **{ending: True}))
    # The returns are 10, 2 + 9 = 11 and 1 + 9.9 = 10.9.
    assert only_changed(Q, agent.q) == pytest.approx({(1, 2): 7.0, (0, 1): 6.45})


def test_sarsa_lambda():
    agent = agent_of("sarsa-lambda", lambda_=0.5)
    explanation = learn("sarsa-lambda", agent, STEP, moved(1, 2, 0.0, 2, 0))  # δ = 1.7, then 45 − 3 = 42
    assert only_changed(Q, agent.q) == pytest.approx({(0, 1): 2.85 + 0.5 * 42 * 0.45, (1, 2): 24})
    assert explanation.touched == pytest.approx({(0, 1): 0.45, (1, 2): 1})
    assert learn("sarsa-lambda", agent, STEP).touched == pytest.approx({(0, 1): 1, (1, 2): 0.45})
    assert learn("sarsa-lambda", agent, moved(2, 0, 0.0, 0, first=True)).touched == {(2, 0): 1}
    assert np.count_nonzero(agent.traces) == 1


@pytest.mark.parametrize(
    ("action", "changed"),
    [
        (1, {(0, 1): 3.3 + 0.5 * 68 * 0.45, (1, 1): 38}),  # greedy; δ = 72 − 4
        (2, {(0, 1): 3.3, (1, 2): 37.5}),  # exploring cuts the trace
    ],
)
def test_watkins_q_lambda(action, changed):
    agent = agent_of("q-lambda", lambda_=0.5)
    explanation = learn("q-lambda", agent, STEP, moved(1, action, 0.0, 2))
    assert only_changed(Q, agent.q) == pytest.approx(changed)
    assert ("cut" in explanation.remark) == (action == 2)


def test_dyna_q_plans_from_the_outcomes_that_it_has_counted():
    agent = agent_of("dyna-q", planning_steps=1)
    learn("dyna-q", agent, STEP, draws=[0.0, 0.0])
    assert only_changed(Q, agent.q) == {(0, 1): pytest.approx(3.95)}  # 3.3, then 3.3 + 0.5 (4.6 − 3.3)
    fall = moved(0, 1, 0.0, 2, terminated=True)
    learn("dyna-q", agent, fall, draws=[0.0, 0.4])  # really falls, and imagines the first outcome
    assert agent.q[0, 1] == pytest.approx((1.975 + 4.6) / 2)
    explanation = learn("dyna-q", agent, moved(1, 3, 0.0, 0, terminated=True), draws=[0.4, 0.6])
    assert only_changed(Q, agent.q) == pytest.approx({(0, 1): 3.2875 / 2, (1, 3): -4})
    assert explanation.touched.keys() == {(0, 1)}


@pytest.mark.parametrize(
    ("algo", "ending", "target"),
    [
        ("dqn", "going on", 5.5),  # the copy's best is 5
        ("dqn", "truncated", 5.5),
        ("dqn", "terminated", 1),
        ("double-dqn", "going on", 0.1),  # the network picks ↓, worth −1 in the copy
    ],
)
def test_the_networks_target(algo, ending, target):
    agent = agent_of(algo, batch=1, learn_every=1, warm_up=0, target_every=2)
    agent.target_weights[:] = agent_of(algo, double_tables().pair[1]).weights
    agent, step = agent._replace(rng=np.random.default_rng(0)), STEP._replace(**ENDINGS[ending])
    copy_before = agent.target_weights.copy()
    update = update_of(agent, step, alpha=1e-4)
    assert update.td_error == pytest.approx(target - 2)
    assert np.sign(update.new - 2) == np.sign(target - 2)
    assert (agent.target_weights == copy_before).all()
    update_of(agent, step, alpha=1e-4)
    assert (agent.target_weights == agent.weights).all()


def test_n_step_sarsa():
    agent = agent_of("n-step-sarsa", n_steps=2)
    assert "nothing changes" in learn("n-step-sarsa", agent, moved(0, 1, 1.0, 1, 2, first=True)).terms[0].symbol
    assert only_changed(Q, agent.q) == {}
    explanation = learn("n-step-sarsa", agent, moved(1, 2, 2.0, 2, 0))  # G = 1 + 0.9 × 2 + 0.81 × 50 = 43.3
    assert only_changed(Q, agent.q) == {(0, 1): pytest.approx(22.65)}
    assert " ".join(term.value for term in explanation.terms) == "22.65 ← 2.00 + 0.5 [ 2.8 + 0.81 · 50.00 − 2.00 ]"
    assert (explanation.written, explanation.read) == (Cell(0, 0, 1), (Cell(0, 2, 0),))


@pytest.mark.parametrize(
    ("ending", "older", "younger"),
    [("terminated", 7.0, 30.0), ("truncated", 9.835, 33.15)],  # G is 11 and 10, and then + 0.81 × 7 and + 0.9 × 7
)
def test_n_step_sarsa_at_the_end_of_an_episode(ending, older, younger):
    agent = agent_of("n-step-sarsa", n_steps=3)
    learn("n-step-sarsa", agent, moved(1, 2, 2.0, 2, first=True), moved(2, 0, 10.0, 0, 0, **{ending: True}))
    assert only_changed(Q, agent.q) == pytest.approx({(1, 2): older, (2, 0): younger})
