"""The app through a real sshd, and hanging up on it."""

import random
import signal
import tempfile
import time
from statistics import median

import psutil

from tests import ssh
from tests.benchmarks.app import ENDLESS, steps_after, warm_cache
from tests.benchmarks.figures import Figure
from tests.terminal import Terminal, wait_until_gone

FLAT_OUT = (*ENDLESS, "--map", "8x8", "--speed", "max")


def frames_a_second(terminal, seconds=5):
    """Every frame changes the title line."""
    mark = len(terminal.output)
    terminal.read(seconds)
    pieces = terminal.output[mark:].split(b"\x1b[6n")
    return sum(piece.startswith(b"\x1b[1;") for piece in pieces) / seconds


def links():
    if not ssh.AVAILABLE:
        print("  skipped: there is no sshd")
        return
    warm_cache()
    moments, rates = random.Random(0), {}
    with tempfile.TemporaryDirectory() as folder, ssh.ssh_server(folder) as server:
        for name, rate, options in (("fast", None, ()), ("30 KB/s", 30_000, ()), ("30 KB/s, -C", 30_000, ("-C",))):
            with server.app(*FLAT_OUT, rate=rate, round_trip=0.05, ssh_options=("-t", *options)) as (terminal, *_):
                terminal.time_until("quit")
                terminal.read(4)
                least = None if rate else 30
                yield Figure(f"{name}, 50 ms: frames", frames_a_second(terminal), "/s", at_least=least)
                pauses = []
                for _ in range(20):
                    pauses.append(terminal.pause())
                    terminal.send(" ")
                    terminal.read(moments.uniform(1, 2))
                yield Figure("  a pause shows, median of 20", 1000 * median(pauses), "ms")
                yield Figure("  slowest", 1000 * max(pauses), "ms", at_most=500)
                terminal.pause()
                terminal.skip_output()
                before = terminal.number("step")
                steps, seconds = steps_after(terminal, 6)
                rates[name] = (steps - before) / seconds
    yield Figure("learning at 30 KB/s, as a share of the fast link's", rates["30 KB/s"] / rates["fast"])


def hang_ups():
    warm_cache()
    endings = {
        "SIGHUP": lambda terminal: terminal.child.kill(signal.SIGHUP),
        "SIGTERM": lambda terminal: terminal.child.kill(signal.SIGTERM),
        "a closed pty": Terminal.close_pty,
    }
    for name, end in endings.items():
        with Terminal(*FLAT_OUT) as terminal:
            terminal.time_until("quit")
            terminal.read(4)
            process, began = psutil.Process(terminal.child.pid), time.perf_counter()
            end(terminal)
            wait_until_gone(process)
            yield Figure(f"{name}: saved and gone", time.perf_counter() - began, "s", at_most=2)
    if ssh.AVAILABLE:
        with (
            tempfile.TemporaryDirectory() as folder,
            ssh.ssh_server(folder) as server,
            server.app(*FLAT_OUT) as (terminal, link, pid),
        ):
            terminal.time_until("quit")
            link.flowing.clear()
            terminal.read(5)
            process, began = psutil.Process(pid()), time.perf_counter()
            link.drop()
            wait_until_gone(process)
            yield Figure("a stalled link that drops", time.perf_counter() - began, "s", at_most=2)


SECTIONS = (links, hang_ups)
