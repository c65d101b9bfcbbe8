import numpy as np
import pytest

from rl_tui_agents import ALGORITHMS, InputError
from rl_tui_agents.timeline.breakpoints import Breakpoint, advance_to_breakpoint, parse_breakpoint
from rl_tui_agents.timeline.timeline import Timeline
from tests.helpers import RIGHT, make_run

WORLD = make_run().world
HOLES = (5, 7, 11, 12)


def greedy(q):
    return q == q.max(axis=1, keepdims=True)


def is_optimal(run, q):
    """By a walk over Gymnasium's table."""
    model, seen, waiting = run.world.model, {0}, [0]
    while waiting:
        state = waiting.pop()
        for action in np.flatnonzero(greedy(q)[state]):
            if not run.optimum.optimal[state, action]:
                return False
            new = set(model.next_state[state, action].tolist()) - seen - {*HOLES, 15}
            seen |= new
            waiting += new
    return True


# What each condition means, in terms of the step and the table before it.
MEANINGS = {
    "goal": lambda run, step, before: step.transition.next_state == 15,
    "hole": lambda run, step, before: step.transition.next_state in HOLES,
    "timeout": lambda run, step, before: step.transition.truncated,
    "slip": lambda run, step, before: step.transition.move != step.transition.action,
    "state=13": lambda run, step, before: step.transition.next_state == 13,
    "pair=10,right": lambda run, step, before: step.transition[:2] == (10, RIGHT),
    "td>0.3": lambda run, step, before: abs(step.update.td_error) > 0.3,
    "value-change": lambda run, step, before: (run.q != before).any(),
    "policy-change": lambda run, step, before: (greedy(run.q) != greedy(before)).any(),
}


def stops(condition, steps, chunk, **settings):
    timeline, point, found = Timeline(make_run(**settings)), parse_breakpoint(condition, WORLD), []
    timeline.run.compile()
    while timeline.run.steps < steps:
        if met := advance_to_breakpoint(timeline, [point], min(chunk, steps - timeline.run.steps)):
            assert met == [point]
            found.append(timeline.run.steps)
    return found


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_each_stops_on_exactly_the_steps_that_meet_it(algo):
    settings = {"algo": algo, "max_steps": 25, "episodes": 400, "seed": 3, "samples": 3}
    run, expected = make_run(**settings), {condition: [] for condition in MEANINGS}
    while run.steps < 2500:
        before, step = run.q.copy(), run.step()
        for condition, is_met in MEANINGS.items():
            if is_met(run, step, before):
                expected[condition].append(step.number)
    assert all(expected[condition] for condition in ("hole", "slip", "value-change"))
    for condition in MEANINGS if algo == "q-learning" else ("td>0.3", "value-change", "policy-change"):
        assert stops(condition, 2500, 10**6, **settings) == expected[condition], condition


@pytest.mark.parametrize("chunk", [7, 10**6])
def test_conditions_that_fire_once(chunk):
    run = make_run()
    while not run.step().transition.reward:
        if run.episodes == 12 and run.now["episode_steps"] == 0:
            twelfth_ending = run.steps
    assert stops("first-reward", 5000, chunk) == [run.steps]
    assert stops("episode=12", 5000, chunk) == [twelfth_ending]
    assert stops("step=4321", 5000, chunk) == [4321]


def test_the_policy_becomes_optimal():
    run, was, expected = make_run(episodes=3000), False, []
    run.compile()
    while len(expected) < 3:
        before = greedy(run.q)
        run.advance(1)
        now = is_optimal(run, run.q) if (greedy(run.q) != before).any() else was
        expected += [run.steps] * (now and not was)
        was = now
    assert stops("optimal", run.steps, 10**6, episodes=3000) == expected


def test_a_value_that_is_not_finite():
    timeline = Timeline(make_run())
    timeline.run.q[4] = np.inf
    assert advance_to_breakpoint(timeline, [Breakpoint("not-finite")], 1000)
    assert timeline.run.recent_steps(1)[0].transition.next_state == 4


def test_all_that_fire_are_named():
    points = [Breakpoint("hole"), Breakpoint("goal"), Breakpoint("first-reward"), Breakpoint("td", 5)]
    timeline = Timeline(make_run(slippery=False, q=np.eye(4)[[1, 0, 0, 0] * 2 + [2, 1, 0, 0, 0, 2, 2, 0]], epsilon=0))
    assert advance_to_breakpoint(timeline, points, 1000) == points[1:3]


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [
        ("First Reward", "first-reward"),
        ("time-out", "timeout"),
        ("state 14", "state=14"),
        ("pair=14,→", "pair=14,right"),
        ("state=14, 2", "pair=14,right"),
        ("step=1e6", "step=1000000"),
        ("episode=20,000", "episode=20000"),
        ("td > .5", "td>0.5"),
    ],
)
def test_spellings(typed, spelled):
    point = parse_breakpoint(typed, WORLD)
    assert point.spell(WORLD) == spelled
    assert parse_breakpoint(spelled, WORLD) == point


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("q[0] > 1", "a breakpoint is one of"),
        ("state=16", "from 0 to 15"),
        ("pair=5,left", "episodes end in 5"),
        ("pair=4", "needs an action"),
        ("td>nan", "finite"),
        ("step=0", "from 1"),
    ],
)
def test_refusals(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_breakpoint(typed, WORLD)
