"""The installed command in a real pseudo-terminal."""

import sys
import termios

from tests.terminal import Terminal

LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"


def test_a_whole_visit():
    with Terminal() as terminal:
        terminal.wait_for(r"Q-learning.*step [2-9]")
        terminal.pause()
        steps = terminal.number("step")
        terminal.send("n-")
        terminal.wait_for(rf"step {steps + 1}\b[\s\S]*ε 0\.95 pinned")
        terminal.send("?")
        terminal.wait_for("Help")
        terminal.send("?")
        terminal.wait_for("TD error")
        terminal.resize(60, 15)
        terminal.wait_for("too small: 60×15")
        terminal.resize(140, 45)
        terminal.wait_for("FrozenLake 4×4 slippery[\\s\\S]*q quit")
        terminal.send("/unpin epsilon\r/flat out\r ")
        terminal.wait_for("episode 20,000[\\s\\S]*greedy 74.0%", timeout=90)
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
        assert LEAVE_ALTERNATE_SCREEN in terminal.output
        assert termios.tcgetattr(terminal.child.child_fd)[3] & termios.ECHO


def test_it_needs_no_slow_import_and_what_was_sent_piecemeal_equals_a_full_redraw():
    def cells(terminal):
        return [[terminal.screen.buffer[y][x] for x in range(80)] for y in range(24)]

    script = (
        "import sys; sys.modules.update(dict.fromkeys(['numba', 'aiohttp', 'asyncssh', 'segno', 'psutil']));"
        "import rl_tui.cli; rl_tui.cli.main()"
    )
    with Terminal("-c", script, "--speed", "60", "--initial-q", "1", command=sys.executable) as terminal:
        terminal.wait_for(r"step \d\d")
        terminal.send("oa")
        terminal.wait_for(r"SARSA.*step \d\d")
        terminal.pause()
        piecemeal = cells(terminal)
        assert terminal.read(0.5) == 0
        terminal.skip_output()
        assert cells(terminal) == piecemeal
        assert "Error" not in terminal.text
