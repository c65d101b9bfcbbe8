"""How fast and how well the agents learn."""

import time
from statistics import median

from rl_tui_agents import Run, configure
from tests.benchmarks.figures import Figure, timed
from tests.reference import plain_q_learning

FIRST_THREE = ("q-learning", "sarsa", "double-q")


def plain_rate(episodes=400):
    began = time.perf_counter()
    _, steps = plain_q_learning(episodes, reseed=False)
    return steps / (time.perf_counter() - began)


def rate(**settings):
    run = Run(configure(**settings))
    run.compile()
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


def success_rates(seeds, **settings):
    return [Run(configure(seed=seed, **settings)).train().score().success_rate for seed in range(seeds)]


def quality():
    good = sum(success >= 0.735 for success in success_rates(100))
    yield Figure("q-learning, 4×4: seeds of 100 that reach 0.735", good, at_least=99)
    for algo in FIRST_THREE:
        yield Figure(
            f"{algo}, 4×4: median of 100 seeds", median(success_rates(100, algo=algo)), at_least=0.725
        )
        rates = success_rates(20, algo=algo, map="8x8")
        yield Figure(f"{algo}, 8×8: median of 20 seeds", median(rates), at_least=0.84)


SECTIONS = (speed, quality)
