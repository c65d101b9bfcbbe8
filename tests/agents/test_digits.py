"""A formula can be redone from its digits. The sums here are done afresh, in exact fractions, from the text alone."""

import re
from fractions import Fraction

import numpy as np
import pytest

from rl_tui_agents import ALGORITHMS, configure
from rl_tui_agents.explain.formulas import Target, step_towards
from rl_tui_agents.planning import planners
from rl_tui_agents.planning.backups import explain_backup
from rl_tui_agents.planning.optimum import best_actions
from rl_tui_agents.planning.routes import greedy_route
from tests.helpers import DOWN, RIGHT, make_run

WORLDS = {"lake": {}, "8x8": {"map": "8x8"}, "cliff": {"env": "CliffWalking-v1"}, "taxi": {"env": "Taxi-v4"}}


def by_hand(values):
    text = " ".join(values).translate(str.maketrans("·−[]", "*-()")).replace(" ( ", " * ( ")
    return eval(re.sub(r"[\d.]+(e-?\d+)?", lambda number: f"Fraction('{number[0]}')", text), {"Fraction": Fraction})


def rounds_to(result, shown):
    digits, _, power = shown.partition("e")
    unit = Fraction(10) ** (int(power or 0) - len(digits.partition(".")[2])) if float(shown) else Fraction(1, 1000)
    return abs(result - Fraction(shown)) <= unit / 2


def text_of(explanation):
    return " ".join(term.value for term in explanation.terms)


def test_a_small_change_gets_the_digits_that_show_it():
    # 0.55120 + 0.02 · (0.99 · 0.56 − 0.55120) = 0.551264
    update = step_towards("Q", 0.5512, 0.551264, 0.02, Target(0, 0.99, 0.56, "max"), 0.0032)
    assert text_of(update) == "0.55126 ← 0.55120 + 0.02 [ 0 + 0.99 · 0.56000 − 0.55120 ]"
    assert update.figures[0].value == "+0.00320"


def test_a_change_that_cannot_be_shown_is_said():
    assert step_towards("Q", 1, 1 + 1e-12, 0.5, Target(1 + 2e-12), 2e-12).remark.endswith("1e-12, is too small to show")
    assert step_towards("Q", 1, 1, 0.5, Target(1), 0).remark == "the value equals its target"
    assert "nan" in text_of(step_towards("Q", np.inf, np.nan, 0.5, Target(1, 1, np.inf, "max"), np.nan))


@pytest.mark.parametrize("algo", [name for name in ALGORITHMS if name != "greedy-gq"])
@pytest.mark.parametrize("world", ["lake", "cliff"])
def test_every_update_adds_up(algo, world):
    q = np.random.default_rng(0).random((48 if world == "cliff" else 16, 4)) * (-30 if world == "cliff" else 1)
    q = None if algo == "delayed-q" else q
    run = make_run(q=q, algo=algo, episodes=30, max_steps=12, samples=2, warm_up=2, learn_every=2, **WORLDS[world])
    checked = 0
    for _ in range(150):
        run.step()
        explanation = run.explain()
        values = [term.value for term in explanation.terms]
        if place := next((place for place, value in enumerate(values) if value in ("←", "=")), 0):
            assert rounds_to(by_hand(values[place + 1 :]), values[place - 1]), text_of(explanation)
            checked += 1
        if values[1:2] == ["←"] and not run.algorithm.has_preferences:
            assert (
                float(values[0]) != by_hand(values[2:3]) or "too small" in explanation.remark or not by_hand(values[5:])
            )
            assert rounds_to(by_hand(values[6:-1]), explanation.figures[0].value.removeprefix("+"))
    assert checked >= 10


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("method", [planners.value_iteration, planners.policy_iteration])
def test_every_backup_adds_up(world, method):
    world = configure(**WORLDS[world]).world
    for sweep, _ in zip(method(world, 0.8), range(70), strict=False):
        for state in world.playable[sweep.number % 7 :: 1 + world.n_states // 10] if sweep.number else ():
            new, _, *others = (term.value for term in explain_backup(world, 0.8, sweep, state).terms)
            assert rounds_to(by_hand(others), new), (new, others)
            assert sweep.phase == planners.IMPROVEMENT or rounds_to(Fraction(sweep.v[state]), new)


def test_a_backup_by_hand():
    world = configure().world
    second = list(zip(planners.value_iteration(world, 0.9), range(3), strict=False))[2][0]
    # From 14, ↓ reaches the goal, stays, or slips to 13, each one time in three. V(14) was 1/3.
    assert text_of(explain_backup(world, 0.9, second, 14)) == "0.433 ← 0.333 + 0.9 [ 1/3 · 0 + 1/3 · 0.333 ]"


def test_routes():
    def route(world, q):
        return [hop.next_state for hop in greedy_route(world, best_actions(q))]

    dry = configure(slippery=False).world
    q = np.zeros((16, 4))
    assert route(dry, q) == []
    q[0, DOWN] = q[4, RIGHT] = 1
    assert route(dry, q) == [4, 5]  # into the hole
    q[4, DOWN] = q[8, RIGHT] = q[9, DOWN] = q[13, RIGHT] = q[14, RIGHT] = 2
    assert route(dry, q) == [4, 8, 9, 13, 14, 15]
