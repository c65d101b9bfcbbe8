"""The real app in a pseudo-terminal."""

import random
import tempfile
import time
from statistics import median

import numpy as np
import psutil

from rl_tui_agents import Run, configure
from tests.benchmarks.figures import Figure, timed
from tests.terminal import Terminal

ENDLESS = ("--episodes", "1e9")


def warm_cache(algos=("q-learning", "sarsa", "double-q")):
    for algo in algos:
        Run(configure(algo=algo)).compile(watching=False)
        Run(configure(algo=algo)).compile()


def first_frame_seconds(*arguments, **options):
    with Terminal(*arguments, **options) as terminal:
        terminal.time_until("quit")
        return time.perf_counter() - terminal.started


def first_frame():
    warm_cache()
    first_frame_seconds()
    yield Figure("with numba's cache, median of 9", median(first_frame_seconds() for _ in range(9)), "s", at_most=1)
    with tempfile.TemporaryDirectory() as empty:
        cold = [first_frame_seconds("--map", "8x8", env={"XDG_CACHE_HOME": empty}) for _ in range(9)]
    yield Figure("without it, 8×8", median(cold), "s", at_most=1)


def pause_latency(terminal, presses=60, settle=2.5):
    """The 95th percentile, in ms, from a space bar at a random moment to PAUSED."""
    moments, seconds = random.Random(0), []
    if b"quit" not in terminal.output:
        terminal.time_until("quit")
    terminal.read(settle)
    for _ in range(presses):
        seconds.append(terminal.time_until("PAUSED", " "))
        terminal.read(0.04)
        terminal.send(" ")
        terminal.read(moments.uniform(0.1, 0.25))
    return 1000 * np.percentile(seconds, 95)


def keys():
    warm_cache()
    for speed, lake, size in (
        ("8", "4x4", (80, 24)),
        ("1000", "4x4", (80, 24)),
        ("max", "4x4", (80, 24)),
        ("max", "8x8", (140, 45)),
    ):
        with Terminal(*ENDLESS, "--speed", speed, "--map", lake, size=size) as terminal:
            yield Figure(
                f"p95, speed {speed}, {lake} on {size[0]}×{size[1]}", pause_latency(terminal), "ms", at_most=50
            )
    with (
        tempfile.TemporaryDirectory() as empty,
        Terminal(*ENDLESS, "--speed", "max", env={"XDG_CACHE_HOME": empty}) as terminal,
    ):
        yield Figure("p95, speed max, while numba compiles", pause_latency(terminal, 40, 0), "ms", at_most=50)


def steps_after(terminal, seconds):
    """Run a paused app for a while; returns its step count and the seconds that it ran."""
    began = time.perf_counter()
    terminal.send(" ")
    terminal.read(seconds)
    ran = time.perf_counter() - began + terminal.pause()
    terminal.skip_output()
    return terminal.number("step"), ran


def app_speed():
    warm_cache()
    headless, ratios = Run(configure(episodes=10**9)), []
    with Terminal(*ENDLESS, "--speed", "max", "--paused") as terminal:
        terminal.time_until("quit")
        before, _ = steps_after(terminal, 3)
        for _ in range(5):
            steps, seconds = steps_after(terminal, 2)
            ratios.append(timed(headless.advance, steps - before) / seconds)
            before = steps
    yield Figure("the app at --speed max, as a share of the headless rate", median(ratios), at_least=0.5)


def output():
    for lake in ("4x4", "8x8"):
        # Unequal values that all change are the most to send.
        with Terminal("--speed", "8", "--map", lake, "--initial-q", "0.5", "--algo", "double-q") as terminal:
            terminal.time_until("quit")
            terminal.read(1)
            yield Figure(f"8 steps a second, Double Q, {lake} on 80×24", terminal.read(8) / 8000, "KB/s", at_most=20)
            terminal.pause()
            process = psutil.Process(terminal.child.pid)
            process.cpu_percent()
            yield Figure("  paused for 5 s", terminal.read(5), "bytes", at_most=0)
            yield Figure("  its CPU meanwhile", process.cpu_percent(), "%", at_most=2)


def memory():
    warm_cache()
    with Terminal(*ENDLESS, "--speed", "max", "--paused") as terminal:
        terminal.time_until("quit")
        steps = 0
        for power in (8, 9):
            while steps < 10**power:
                steps, _ = steps_after(terminal, 1 if power == 8 else 5)
            megabytes = psutil.Process(terminal.child.pid).memory_info().rss / 1e6
            yield Figure(f"the app after {steps:.1e} steps", megabytes, "MB", at_most=300)


SECTIONS = (first_frame, keys, app_speed, output, memory)
