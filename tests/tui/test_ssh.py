"""End to end, through a real sshd and ssh."""

import psutil
import pytest

from tests import ssh
from tests.terminal import wait_until_gone

pytestmark = pytest.mark.skipif(not ssh.AVAILABLE, reason="needs sshd and ssh; install openssh-server")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ssh.ssh_server(tmp_path_factory.mktemp("ssh")) as server:
        yield server


def test_a_slow_link_drops_frames(server):
    flat_out = ("--map", "8x8", "--speed", "max", "--episodes", "1e9", "--initial-q", "1")
    with server.app(*flat_out, rate=30_000, round_trip=0.05) as (terminal, _, _):
        terminal.time_until("quit")
        assert terminal.read(4) > 30_000
        before = len(terminal.output)
        terminal.time_until("PAUSED", " ")
        assert len(terminal.output) - before < 15_000  # what the link carries in half a second
        terminal.send("q")
        assert terminal.wait_for_exit() == 0


def test_resuming_after_a_stalled_link_drops(server):
    with server.app("--paused", ssh_options=("-t", "-C")) as (terminal, link, pid):
        terminal.wait_for("PAUSED")
        terminal.send("nnnnn")
        terminal.wait_for("step 5")
        process = psutil.Process(pid())
        link.flowing.clear()
        terminal.send("n")
        terminal.read(0.3)
        link.drop()
        wait_until_gone(process)
    with server.app("--resume") as (terminal, _, _):
        terminal.wait_for("PAUSED.*step 5")


def test_without_t_it_says_what_to_do(server):
    with server.app(ssh_options=()) as (terminal, _, _):
        assert terminal.wait_for_exit() == 2
        assert b"ssh -t" in terminal.output
