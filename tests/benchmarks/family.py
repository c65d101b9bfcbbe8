"""Every algorithm: what it reaches, how fast it runs, and whether the app stays quick with it."""

from statistics import median

import numpy as np

from rl_tui_agents import ALGORITHMS, Run, configure
from tests.benchmarks.app import ENDLESS, pause_latency, warm_cache
from tests.benchmarks.debugging import back_and_jump_seconds, history_megabytes, long_run
from tests.benchmarks.figures import Figure, timed
from tests.benchmarks.learning import plain_rate, rate
from tests.reference import plain_q_learning
from tests.terminal import Terminal

ONE_STEP_TABULAR = ("expected-sarsa", "clipped-double-q", "delayed-q")
POLICY_METHODS = ("reinforce", "actor-critic")
WORLDS = {"4×4": {"map": "4x4"}, "8×8": {"map": "8x8"}, "cliff": {"env": "CliffWalking-v1"}}


def family_quality():
    """A good seed ends within a tenth of the optimum's success on a lake, or 5 steps of its route."""
    variants = {algo: {"algo": algo} for algo in ALGORITHMS if algo not in POLICY_METHODS}
    yield from _quality(variants | {"ucb": {"exploration": "ucb"}}, WORLDS)


def policy_quality():
    """They have a target on the 4×4 alone."""
    yield from _quality({algo: {"algo": algo} for algo in POLICY_METHODS}, ["4×4"])


def _quality(variants, worlds_with_a_target):
    for algo, settings in variants.items():
        seeds = 100 if "dqn" not in algo else 20
        for name, world in WORLDS.items():
            runs = (Run(configure(seed=seed, **settings, **world)) for seed in range(seeds))
            scores, best = [run.train().score() for run in runs], Run(configure(**world)).optimum.score
            if name == "cliff":
                results, bar = [score.expected_return for score in scores], best.expected_return - 5
            else:
                results, bar = [score.success_rate for score in scores], 0.9 * best.success_rate
            yield Figure(f"{algo}, {name}: median of {seeds} seeds", median(results))
            good = sum(result >= bar for result in results)
            yield Figure(
                f"  the share that reach {bar:.3g}",
                good / seeds,
                at_least=0.95 if name in worlds_with_a_target else None,
            )


def family_speed():
    for algo in list(ALGORITHMS)[3:]:
        if "dqn" not in algo:
            ratio = median(rate(algo=algo, seed=seed) / plain_rate() for seed in range(9))
            yield Figure(
                f"{algo} against the plain loop",
                ratio,
                "×",
                300 if algo in ONE_STEP_TABULAR else None if algo == "dyna-q" else 100,
            )
    ratio = median(rate(exploration="ucb", seed=seed) / plain_rate() for seed in range(9))
    yield Figure("ucb against the plain loop", ratio, "×", 100)
    plain = timed(lambda: plain_q_learning(20_000, reseed=False))
    for algo in ("dqn", "double-dqn"):
        share = median(timed(Run(configure(algo=algo, seed=seed)).train) for seed in range(3)) / plain
        yield Figure(f"a default {algo} run, as a share of the plain loop's time", share, at_most=0.5)


def family_app():
    warm_cache(ALGORITHMS)
    for algo in ALGORITHMS:
        with Terminal(*ENDLESS, "--speed", "max", "--algo", algo) as terminal:
            yield Figure(f"{algo}: keys p95, speed max", pause_latency(terminal, 40), "ms", at_most=50)
    for algo, steps, most in (("dqn", 200_000, 200), ("dyna-q", 10**8, 50), ("sarsa-lambda", 10**8, 50)):
        back, jump = back_and_jump_seconds(long_run(steps, algo=algo, episodes=steps // 20), 10)
        yield Figure(f"{algo}, {steps:.0e} steps: a step back, p95", 1000 * np.percentile(back, 95), "ms", at_most=most)
        yield Figure("  a jump, slowest of 10", 1000 * max(jump), "ms", at_most=None if algo == "dqn" else 500)
    yield Figure("dqn: history after 200,000 steps", history_megabytes(200_000, algo="dqn"), "MB", at_most=200)


SECTIONS = (family_quality, policy_quality, family_speed, family_app)
