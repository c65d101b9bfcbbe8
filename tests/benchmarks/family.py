"""Every algorithm: what it reaches, how fast it runs, and whether the app stays quick with it."""

from statistics import median

import numpy as np

from rl_tui_agents import ALGORITHMS, Run, configure
from tests.benchmarks.app import ENDLESS, pause_latency, warm_cache
from tests.benchmarks.debugging import back_and_jump_seconds, history_megabytes, long_run
from tests.benchmarks.figures import Figure, timed
from tests.benchmarks.learning import plain_rate, rate, success_rates
from tests.reference import plain_q_learning
from tests.terminal import Terminal

ONE_STEP_TABULAR = ("expected-sarsa", "clipped-double-q", "delayed-q")


def family_quality():
    for algo, algorithm in ALGORITHMS.items():
        seeds = 20 if algorithm.compiles else 10
        for lake, least in (("4x4", 0.65 if algo == "monte-carlo" else 0.72), ("8x8", 0.75)):
            rates = success_rates(seeds, algo=algo, map=lake)
            yield Figure(f"{algo}, {lake}: median of {seeds} seeds", median(rates), at_least=least)


def family_speed():
    for algo, algorithm in list(ALGORITHMS.items())[3:]:
        if algorithm.compiles:
            ratio = median(rate(algo=algo, seed=seed) / plain_rate() for seed in range(9))
            yield Figure(
                f"{algo} against the plain loop", ratio, "×", 300 if algo in ONE_STEP_TABULAR else None
            )
    plain = timed(lambda: plain_q_learning(20_000, reseed=False))
    for algo in ("dqn", "double-dqn"):
        share = median(timed(Run(configure(algo=algo, seed=seed)).train) for seed in range(3)) / plain
        yield Figure(f"a default {algo} run, as a share of the plain loop's time", share, at_most=0.5)


def family_app():
    warm_cache()
    for algo in ALGORITHMS:
        with Terminal(*ENDLESS, "--speed", "max", "--algo", algo) as terminal:
            yield Figure(f"{algo}: keys p95, speed max", pause_latency(terminal, 40), "ms", at_most=50)
    for algo, steps, most in (("dqn", 200_000, 200), ("dyna-q", 10**8, 50), ("sarsa-lambda", 10**8, 50)):
        back, jump = back_and_jump_seconds(long_run(steps, algo=algo, episodes=steps // 20), 10)
        yield Figure(
            f"{algo}, {steps:.0e} steps: a step back, p95", 1000 * np.percentile(back, 95), "ms", at_most=most
        )
        yield Figure(
            "  a jump, slowest of 10", 1000 * max(jump), "ms", at_most=None if algo == "dqn" else 500
        )
    yield Figure(
        "dqn: history after 200,000 steps", history_megabytes(200_000, algo="dqn"), "MB", at_most=200
    )


SECTIONS = (family_quality, family_speed, family_app)
