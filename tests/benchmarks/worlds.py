"""How time and memory grow with the lake."""

import time
from statistics import median

import psutil

from rl_tui_agents import Run, configure, solve
from tests.benchmarks.app import ENDLESS, pause_latency, warm_cache
from tests.benchmarks.figures import Figure, timed
from tests.terminal import Terminal


def steps_a_second(lake, steps=5_000_000):
    run = Run(configure(map=lake, episodes=10**6, initial_q=1))
    run.compile()
    return steps / timed(run.advance, steps)


def large_lakes():
    warm_cache()
    for size in (10, 32, 100):
        lake, is_target = f"random:{size}", size == 100
        with Terminal(*ENDLESS, "--map", lake, "--speed", "max", "--initial-q", "1") as terminal:
            terminal.time_until("quit")
            opened = time.perf_counter() - terminal.started
            yield Figure(f"{size}×{size}: opens in", opened, "s", at_most=3 if is_target else None)
            latency = pause_latency(terminal, 100, settle=0)
            yield Figure("  keys p95 from the first frame on, speed max", latency, "ms", at_most=50)
            megabytes = psutil.Process(terminal.child.pid).memory_info().rss / 1e6
            yield Figure("  memory after that", megabytes, "MB", at_most=400)
        yield Figure("  the optimum takes", timed(solve, configure(map=lake).world), "s")
        share = median(steps_a_second(lake) / steps_a_second("4x4") for _ in range(5))
        yield Figure("  steps a second, as a share of the 4×4's", share, at_least=1 / 3)


SECTIONS = (large_lakes,)
