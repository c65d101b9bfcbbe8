"""Signals, lost terminals and stray input, in real pseudo-terminals."""

import signal
import termios

import psutil
import pytest

from rl_tui.session.autosave_files import latest_autosave
from rl_tui_agents.storage.saved_runs import load
from tests.terminal import COMMAND, Terminal, wait_until_gone


def after_three_steps(**options):
    terminal = Terminal("--paused", **options)
    terminal.wait_for("PAUSED")
    terminal.send("nnn")
    terminal.wait_for("step 3")
    return terminal


def is_restored(terminal):
    echoes = termios.tcgetattr(terminal.child.child_fd)[3] & termios.ECHO
    return echoes and terminal.output.rfind(b"\x1b[?1049l") > terminal.output.rfind(b"\x1b[?1049h")


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGINT])
def test_a_signal_saves_and_restores_the_terminal(number):
    with after_three_steps() as terminal:
        for sent in (number, signal.SIGCONT, number):
            terminal.child.kill(sent)
        assert terminal.wait_for_exit() == 128 + number
        assert is_restored(terminal)
    assert load(latest_autosave()).timeline.run.steps == 3


@pytest.mark.parametrize("ignore_sighup", [False, True])
def test_a_closed_terminal_saves_and_ends(ignore_sighup):
    with after_three_steps(ignore_sighup=ignore_sighup) as terminal:
        terminal.close_pty()
        wait_until_gone(psutil.Process(terminal.child.pid))
    assert load(latest_autosave()).timeline.run.steps == 3


def test_a_terminal_that_reads_nothing_does_not_hold_up_the_end():
    with Terminal("--speed", "1000", "--map", "8x8", "--initial-q", "1", size=(200, 60), answers=False) as terminal:
        terminal.time_until("quit")
        process = psutil.Process(terminal.child.pid)
        with pytest.raises(psutil.TimeoutExpired):
            process.wait(2)
        process.terminate()
        wait_until_gone(process)
    assert load(latest_autosave()).timeline.run.steps > 500


def test_after_a_kill_the_periodic_autosave_opens(state_folder):
    with after_three_steps() as terminal:
        while not list(state_folder.rglob("*.rltui")):
            terminal.read(0.1)
        terminal.child.kill(signal.SIGKILL)
    assert load(latest_autosave()).timeline.run.steps == 3


def test_it_waits_in_the_background_and_can_be_suspended():
    with Terminal("--norc", "-i", "-b", command="bash", env={"PS1": "ready> ", "HISTFILE": ""}) as terminal:
        terminal.send(f"{COMMAND} --paused &\r")
        terminal.wait_for("Stopped")
        terminal.send("fg\r")
        terminal.wait_for("PAUSED")
        terminal.time_until("Stopped", "n\x1a")  # in new output, since the first "Stopped" may still be on the screen
        assert terminal.output.rfind(b"\x1b[?1049l") > 0
        terminal.send("bg\r")
        terminal.read(0.7)
        terminal.send("clear; fg\r")
        terminal.wait_for(r"step 1[\s\S]*TD error[\s\S]*q quit")
        terminal.send("n")
        terminal.wait_for("step 2")
        terminal.time_until("Autosaved at step 2", "q")


def test_stray_input():
    with after_three_steps() as terminal:
        terminal.send(b"\xff\xfe\xc3")
        for paste in (b"\x1b[200~" + b"quit and restart\n" * 20_000 + b"\x1b[201~", b"quit and restart\n" * 200):
            terminal.child.send(paste)
            terminal.read(0.5)
        terminal.send("n")
        terminal.wait_for("Q-learning.*PAUSED.*step 4")
        terminal.child.send("n" * 20_000 + "-")
        terminal.wait_for("pinned")
        assert terminal.number("step") < 1000


def test_a_terminal_that_never_answers():
    with Terminal("--speed", "60", answers=False) as terminal:
        terminal.wait_for(r"step ([5-9]\d|\d\d\d)")  # by then it has stopped asking
        terminal.send("q")
        assert terminal.wait_for_exit() == 0


def test_without_a_terminal(cli):
    cli("").assert_refused("rl-tui train")
    with Terminal(env={"TERM": "dumb"}) as terminal:
        assert terminal.wait_for_exit() == 2
        assert terminal.output.count(b"\n") == 1
        assert b"rl-tui train" in terminal.output
