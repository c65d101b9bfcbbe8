"""How fast and how well the agents learn."""

import os
import subprocess
import tempfile
import time
from statistics import median

import numba
import numpy as np

from rl_tui_agents import Run, configure
from tests.benchmarks.figures import Figure, timed
from tests.reference import plain_q_learning
from tests.terminal import COMMAND

FIRST_THREE = ("q-learning", "sarsa", "double-q")


def plain_rate(episodes=400):
    began = time.perf_counter()
    _, steps = plain_q_learning(episodes, reseed=False)
    return steps / (time.perf_counter() - began)


def rate(**settings):
    run = Run(configure(**settings))
    run.compile(watching=False)
    seconds = timed(run.train)
    return run.steps / seconds


def speed():
    """Each round times both, so that a busy moment slows both."""
    for algo in FIRST_THREE:
        rounds = [(median(rate(algo=algo, seed=seed) for _ in range(3)), plain_rate()) for seed in range(15)]
        yield Figure(f"{algo}, 4×4", median(ours for ours, _ in rounds), "steps/s")
        yield Figure("  the plain loop over env.step", median(plain for _, plain in rounds), "steps/s")
        ratio = median(ours / plain for ours, plain in rounds)
        yield Figure("  ratio", ratio, "×", at_least=600 if algo == "q-learning" else 400)


def first_run():
    """The whole command with an empty cache, against the plain loop's 20,000 episodes alone."""
    rounds = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"XDG_CACHE_HOME": cache}
            ours = timed(
                lambda env=environment: subprocess.run([COMMAND, "train"], env=env, capture_output=True, check=True)
            )
        rounds.append((ours, timed(lambda: plain_q_learning(20_000, reseed=False))))
    yield Figure("rl-tui train with nothing compiled", median(ours for ours, _ in rounds), "s")
    yield Figure("  as a share of the plain loop's time", median(ours / plain for ours, plain in rounds), at_most=0.6)


def step_time():
    """Where a compiled step's time goes: each line takes one cost away, or measures it alone."""

    @numba.njit
    def draw(rng, count):
        total = 0.0
        for _ in range(count):
            total += rng.random()
        return total

    def nanoseconds(q=None, **settings):
        run = Run(configure(episodes=10**9, **settings), q)
        run.compile(watching=False)
        return min(timed(run.advance, 10**6) for _ in range(25)) * 1000

    rng, best = np.random.default_rng(0), Run(configure()).optimum.q
    yield Figure("a step at ε 0.5 on slippery ice", nanoseconds(best, epsilon=0.5, alpha=0.001), "ns")
    yield Figure("  at ε 0", nanoseconds(best, epsilon=0, alpha=0.001), "ns")
    yield Figure(
        "  two draws from numpy's generator, alone", min(timed(draw, rng, 2 * 10**6) for _ in range(25)) * 1000, "ns"
    )


def ceiling():
    """Q-learning and nothing else in one numba function: no ties, counters, curve or breakpoints."""

    @numba.njit
    def bare(q, model, agent_rng, world_rng, episodes):
        steps = 0
        for episode in range(episodes):
            epsilon, alpha = max(0.01, 1 - episode / (0.8 * episodes)), 0.5 * 0.02 ** (episode / episodes)
            state = np.uint32(0)
            for _ in range(100):
                action = int(agent_rng.random() * 4) if agent_rng.random() < epsilon else first_best(q, state)
                draw, cumulative = world_rng.random(), model.cumulative
                at = (
                    state,
                    action,
                    int(cumulative[state, action, 0] <= draw) + int(cumulative[state, action, 1] <= draw),
                )
                ahead = model.next_state[at]
                future = 0.0 if model.terminated[at] else max(q[ahead, 0], q[ahead, 1], q[ahead, 2], q[ahead, 3])
                q[state, action] += alpha * (model.reward[at] + 0.99 * future - q[state, action])
                state, steps = ahead, steps + 1
                if model.terminated[at]:
                    break
        return steps

    ratios, model = [], configure().world.model
    for seed in range(16):
        rngs, began = np.random.default_rng(seed).spawn(2), time.perf_counter()
        steps = bare(np.zeros((16, 4)), model, *rngs, 20_000)
        ratios.append(steps / (time.perf_counter() - began) / plain_rate())
    yield Figure("a bare numba loop against the plain loop", median(ratios[1:]), "×")


@numba.njit(inline="always")
def first_best(q, state):
    best, highest = 0, q[state, 0]
    for action in range(1, 4):
        if q[state, action] > highest:
            best, highest = action, q[state, action]
    return best


def success_rates(seeds, **settings):
    return [Run(configure(seed=seed, **settings)).train().score().success_rate for seed in range(seeds)]


def quality():
    good = sum(success >= 0.735 for success in success_rates(100))
    yield Figure("q-learning, 4×4: seeds of 100 that reach 0.735", good, at_least=99)
    for algo in FIRST_THREE:
        yield Figure(f"{algo}, 4×4: median of 100 seeds", median(success_rates(100, algo=algo)), at_least=0.725)
        rates = success_rates(20, algo=algo, map="8x8")
        yield Figure(f"{algo}, 8×8: median of 20 seeds", median(rates), at_least=0.84)


SECTIONS = (speed, first_run, step_time, ceiling, quality)
