"""A full room, on 127.0.0.1. The viewers share the presenter's two cores, which real ones would not."""

import random
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from statistics import median

import psutil

from tests.audience import demo
from tests.benchmarks.app import ENDLESS, first_frame_seconds, pause_latency, steps_after, warm_cache
from tests.benchmarks.figures import Figure
from tests.terminal import Terminal

FLAT_OUT = (*ENDLESS, "--speed", "max", "--paused")


@contextmanager
def reading(*terminals):
    """In the background, as real terminals do."""
    is_done = threading.Event()

    def read(terminal):
        while not is_done.is_set() and terminal.read_once(0.02):
            pass

    threads = [threading.Thread(target=read, args=(terminal,)) for terminal in terminals]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        is_done.set()
        for thread in threads:
            thread.join()


def learning_rate(terminal):
    terminal.skip_output()
    before = terminal.number("step")
    steps, seconds = steps_after(terminal, 4)
    return (steps - before) / seconds


def pause_delays(presenter, viewers, rounds=15):
    """For each viewer, the seconds from the presenter's space bar to its PAUSED."""
    moments, delays = random.Random(0), [[] for _ in viewers]
    for _ in range(rounds):
        presenter.send(" ")
        time.sleep(moments.uniform(1, 1.5))
        waiting = {place: len(viewer.output) for place, viewer in enumerate(viewers)}
        began = time.perf_counter()
        presenter.send(" ")
        while waiting:
            time.sleep(0.002)
            assert time.perf_counter() < began + 20
            for place in [place for place, mark in waiting.items() if viewers[place].output.find(b"PAUSED", mark) >= 0]:
                delays[place].append(time.perf_counter() - began)
                del waiting[place]
        time.sleep(0.3)
    return delays


def audience():
    warm_cache()
    sharing = ("--web-port", "0", "--ssh-port", "0", "--share")
    ratio = median(first_frame_seconds(*sharing) / first_frame_seconds() for _ in range(7))
    yield Figure("the first frame with --share, against without", ratio, "×", at_most=1.1)
    with demo(*FLAT_OUT) as room, Terminal(*FLAT_OUT) as alone:
        presenter = room.presenter
        alone.wait_for("PAUSED")
        for terminal in (presenter, alone):
            learning_rate(terminal)  # it loads the compiled loop
        command = [sys.executable, "-m", "tests.benchmarks.crowd", str(room.web_port), str(room.ssh_port), "200"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as crowd:
            slow_port = int(crowd.stdout.readline())
            presenter.wait_for("200 viewers")
            presenter.send(" ")
            with room.viewer() as fast, room._replace(ssh_port=slow_port).viewer() as slow, reading(presenter):
                fast.time_until("viewers")
                yield Figure(
                    "with 200 viewers, one more sees the screen after",
                    time.perf_counter() - fast.started,
                    "s",
                    at_most=1,
                )
                presenter.send(" ")
                with reading(fast, slow):
                    quick, late = pause_delays(presenter, (fast, slow))
            for name, delays, most in (("a fast viewer", quick, 200), ("one at 30 KB/s", late, 500)):
                yield Figure(f"a pause reaches {name}, median of 15", 1000 * median(delays), "ms")
                yield Figure("  slowest", 1000 * max(delays), "ms", at_most=most)
            presenter.skip_output()
            presenter.send(" ")
            yield Figure("the presenter's keys, p95", pause_latency(presenter), "ms", at_most=50)
            presenter.pause()
            share = median(learning_rate(presenter) / learning_rate(alone) for _ in range(3))
            yield Figure("learning, as a share of its speed without sharing", share, at_least=0.7)
            children = psutil.Process(presenter.child.pid).children()
            [server] = [child for child in children if "rl_tui.sharing.server" in child.cmdline()]
            yield Figure("the server's memory", server.memory_info().rss / 1e6, "MB", at_most=150)
            crowd.kill()


SECTIONS = (audience,)
