"""Colour depths, ASCII and tmux."""

import re
import unicodedata
from itertools import pairwise
from pathlib import Path

import pytest
from rich.color import Color, ColorSystem

import rl_tui
import rl_tui_agents
from rl_tui.drawing.look import make_look
from rl_tui.terminal.ascii import lookalike
from tests.terminal import Terminal

DEPTHS = {
    "truecolor": ({}, rb"8;5;"),
    "256": ({"COLORTERM": None}, rb"8;2;"),
    "16": ({"COLORTERM": None, "TERM": "xterm"}, rb"[34]8;[25];"),
    "none": ({"NO_COLOR": "1"}, rb"\x1b\[(?:[\d;]*;)?(?:[349]|10)[0-8][;m]"),
}
DIALOGS = {"?": "Help", "x": "Breakpoints", "d": "Diagnosis", "s": "Save", "j": "Jump", "/": "Search"}
SEARCHED = {"log": "Transition log", "command line": "Command line", "settings": "Settings", "inside": "Inside"}
SEARCHED |= {"planning": "Value iteration", "edit lake": "Lake editor", "side by side": "Side by side"}
SEARCHED |= {"compare": "Compare", "export table": "Export"}
DIALOGS |= {f"/{name}\r": heading for name, heading in SEARCHED.items()}


def drawn_characters():
    sources = [path for package in (rl_tui, rl_tui_agents) for path in Path(package.__path__[0]).rglob("*")]
    sources = [path for path in sources if path.suffix in (".py", ".toml")]
    return {character for path in sources for character in path.read_text(encoding="utf-8") if ord(character) > 127}


def test_every_character_is_narrow_no_emoji_and_has_an_ascii_form():
    emoji = set("↔↕↖↗↘↙↩↪▪▫▶◀◻◼◽◾✔✖❄➡⬅⬆⬇‼⁉™ℹ⚠")  # noqa: RUF001
    for character in drawn_characters():
        assert unicodedata.east_asian_width(character) not in "WF"
        assert character not in emoji
        assert lookalike(character) != "?", character


@pytest.mark.parametrize("is_light", [False, True])
@pytest.mark.parametrize("colours", [ColorSystem.TRUECOLOR, ColorSystem.EIGHT_BIT])
def test_ramps_change_steadily_in_brightness(colours, is_light):
    look = make_look(colours, is_light)
    for ramp in (look.values, look.errors, look.visits):
        shades = [Color.parse(shade).downgrade(colours).get_truecolor() for shade in ramp]
        brightness = [0.2126 * red + 0.7152 * green + 0.0722 * blue for red, green, blue in shades]
        assert all((high < low) == is_light and high != low for low, high in pairwise(brightness))


@pytest.mark.parametrize("depth", DEPTHS)
def test_what_matters_stays_distinct(depth):
    def look_at(x, y):
        cell = terminal.screen.buffer[y][x]
        return cell.data, cell.fg, cell.bg, cell.reverse, cell.bold

    def look_of(text):
        y, line = next((y, line) for y, line in enumerate(terminal.screen.display) if y > 1 and text in line)
        return look_at(line.index(text), y)[1:]

    env, too_rich = DEPTHS[depth]
    with Terminal("--paused", "--no-slippery", "--initial-q", "1", env=env) as terminal:
        terminal.wait_for("PAUSED")
        for keys in ("\x1b[B", "/theme\r"):
            terminal.time_until("0.995", keys)
            terminal.wait_for(r"step 1[\s\S]*●0.995")
            while terminal.read(0.3) or "Search" in terminal.text:
                pass
            tiles = {"agent": (0, 1), "hole": (1, 1), "ice": (2, 1), "goal": (3, 3)}
            pictures = {
                tuple(look_at(1 + 10 * column + x, 3 + 4 * row + y) for x in range(9) for y in range(2))
                for column, row in tiles.values()
            }
            assert len(pictures) == len(tiles)
            assert look_of("●0.995") != look_of("1.000*")
        assert not re.search(too_rich, terminal.output)


def test_ascii_on_every_screen():
    env = {"NUMBA_DISABLE_JIT": "1"}  # or the diagnosis would compile a loop for its trials
    with Terminal("--ascii", "--speed", "max", "--episodes", "250", "--algo", "double-q", env=env) as terminal:
        terminal.wait_for(r"Finished")
        assert re.search(r"eps 0\.10.*alpha.*gamma", terminal.text)
        assert ":=" in terminal.text
        for key, heading in DIALOGS.items():
            terminal.send(key)
            # The search may list the heading too, so it has to be gone first.
            terminal.wait_for(heading if key == "/" else rf"\A(?![\s\S]*- Search -)[\s\S]*{heading}")
            terminal.send("\x1b")
            terminal.wait_for(rf"\A(?![\s\S]*(esc close|{heading}))[\s\S]*Q-table")
        terminal.send("ooooo/bookmark\ri")
        terminal.wait_for("over time")
        assert terminal.output.isascii()


def test_the_linux_console_gets_only_characters_of_its_font():
    font = set(bytes(range(256)).decode("cp437") + "←↑→↓◄▲►▼○◙")
    with Terminal("--speed", "1000", "--episodes", "150", env={"TERM": "linux", "COLORTERM": None}) as terminal:
        terminal.wait_for("Finished")
        terminal.send("/large chart\ri")
        terminal.wait_for("over time")
        assert "▄" in terminal.text
        assert set(terminal.output.decode(errors="ignore")) <= font


def test_a_locale_without_arrows_gets_ascii():
    env = {"PYTHONIOENCODING": "cp437"}
    with Terminal("solve", env=env) as solving, Terminal("--paused", env=env) as app:
        solving.wait_for(r"4x4 slippery, gamma 0.99[\s\S]*<  \^  \^  \^")
        app.wait_for("eps 1.00")
