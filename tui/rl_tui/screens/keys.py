"""Every key of the main screen, once. The bindings, the help and the command palette are made from this."""

from functools import partial
from string import digits
from typing import NamedTuple

from textual.binding import Binding

from rl_tui.control import debugger, knobs, starting
from rl_tui.control.pace import FLAT_OUT
from rl_tui.control.session import Command, Session
from rl_tui.control.teacher import turn_page


class Key(NamedTuple):
    keys: str  # separated by spaces; the first is the one shown
    title: str
    does: Command | str  # a command for the worker, or an action of the screen

    @property
    def shown(self) -> str:
        name = self.keys.split()[0]
        return {"full_stop": ".", "comma": ","}.get(name, name)

    @property
    def action(self) -> str:
        return self.does if isinstance(self.does, str) else f"command({self.title!r})"


class Row:
    """A line of the help: one key, or a few that belong together."""

    def __init__(self, *keys: Key, help: str = "", shown: str = "") -> None:
        self.keys, self.shown = keys, shown
        self.help = help or keys[0].title[0].lower() + keys[0].title[1:]


GROUPS: dict[str, tuple[Row, ...]] = {
    "Run": (
        Row(Key("space", "Pause or run", Session.toggle_pause)),
        Row(
            Key("n", "One step", Session.step),
            Key("N", "One episode", Session.step_episode),
            help="one step, one episode",
        ),
        Row(
            Key("[", "Slower", lambda session: session.shift_speed(-1)),
            Key("]", "Faster", lambda session: session.shift_speed(1)),
            help="slower, faster",
        ),
        Row(
            Key("{", "Automatic speed", lambda session: session.set_speed(None)),
            Key("}", "Flat out", lambda session: session.set_speed(FLAT_OUT)),
            help="automatic speed, flat out",
        ),
        Row(Key("g", "Watch greedy play", Session.toggle_playback)),
        Row(Key("c", "Carry on training", Session.train_further)),
        Row(
            Key("r", "Restart", starting.restart),
            Key("R", "Restart with a new seed", lambda session: starting.restart(session, new_seed=True)),
            help="restart; R: with new seed",
        ),
        Row(
            Key("s", "Save", "save"),
            Key("y", "Show the command line", "command_line"),
            help="save; the command line",
        ),
    ),
    "Debug": (
        Row(
            Key("b", "Back one step", debugger.back),
            Key("B", "Back one episode", debugger.back_episode),
            help="back a step, an episode",
        ),
        Row(
            Key("j", "Jump to a step or episode", "jump"),
            Key("home", "Jump to the start", lambda session: debugger.jump_to_step(session, 0)),
            Key("end", "Jump to the latest step", debugger.jump_to_end),
            help="jump; to first, latest",
        ),
        Row(
            Key("m", "Set or clear a bookmark", debugger.toggle_bookmark),
            Key("M", "Go to the next bookmark", debugger.next_bookmark),
            help="bookmark, go to the next",
        ),
        Row(Key("u", "Get back a replaced future", starting.swap_timeline), help="get a replaced run back"),
        Row(Key("x", "Breakpoints", "breakpoints")),
        Row(Key("v", "Run until a value changes", debugger.run_until_change)),
        Row(
            Key("l", "Transition log", "log"),
            Key("d", "Diagnosis: why is it not learning?", "diagnose"),
            help="transition log, diagnosis",
        ),
        Row(
            Key("left", "Drive left, or move the inspector", "arrow('←')"),
            Key("down", "Drive down, or move the inspector", "arrow('↓')"),
            Key("right", "Drive right, or move the inspector", "arrow('→')"),
            Key("up", "Drive up, or move the inspector", "arrow('↑')"),
            help="drive by hand",
        ),
        Row(
            *(
                Key(digit, f"Drive with action {digit}", partial(debugger.drive, arrow=digit))
                for digit in digits
            ),
            help="drive by action number",
            shown="0-9",
        ),
    ),
    "Learning": (
        Row(
            Key("a", "Next algorithm", starting.next_algorithm),
            Key("A", "Pick an algorithm", "pick_algorithm"),
            help="next algorithm, pick one",
        ),
        Row(
            Key("+ =", "Raise ε (epsilon)", lambda session: knobs.adjust(session, "epsilon", 1)),
            Key("-", "Lower ε (epsilon)", lambda session: knobs.adjust(session, "epsilon", -1)),
            help="ε up, down; pins it",
        ),
        Row(
            Key(">", "Raise α (alpha)", lambda session: knobs.adjust(session, "alpha", 1)),
            Key("<", "Lower α (alpha)", lambda session: knobs.adjust(session, "alpha", -1)),
            help="α up, down; pins it",
        ),
        Row(
            Key("e", "Return ε (epsilon) to its schedule", lambda session: knobs.unpin(session, "epsilon")),
            Key("E", "Return α (alpha) to its schedule", lambda session: knobs.unpin(session, "alpha")),
            help="ε, α back to the schedule",
        ),
        Row(Key("S", "Settings", "settings")),
        Row(Key("L", "Edit the lake", "edit_lake")),
        Row(Key("ctrl+r", "Reload your agent's file", debugger.reload_agent)),
        Row(Key("w", "What else the agent keeps", "sheet")),
        Row(Key("p", "Planning and prediction", "planning")),
    ),
    "View": (
        Row(
            Key("o", "Next overlay", "overlay(1)"),
            Key("O", "Previous overlay", "overlay(-1)"),
            help="next, previous overlay",
        ),
        Row(
            Key("pageup", "Scroll the table up", "scroll_table(-1)"),
            Key("pagedown", "Scroll the table down", "scroll_table(1)"),
            help="scroll the table",
        ),
        Row(Key("f", "Table follows the agent", "follow")),
        Row(Key("ctrl+p", "Search all commands", "app.command_palette")),
        Row(Key("z", "A large lake: whole, or close up", "zoom"), help="big lake: whole, close up"),
        Row(Key("t", "Light or dark theme", "app.switch_theme")),
        Row(Key("ctrl+l", "Redraw the screen", "app.redraw")),
        Row(Key("ctrl+z", "Suspend", "app.suspend_process")),
        Row(Key("?", "Help", "help"), Key("q", "Quit", "app.quit"), help="help, quit"),
    ),
    "Compare and teach": (
        Row(
            Key("V", "Agents side by side", "side_by_side"),
            Key("k", "Side by side: greedy or played curves", "switch_curves"),
            help="side by side; its curves",
        ),
        Row(Key("C", "Compare over many seeds", "compare")),
        Row(Key("X", "Export", "export")),
        Row(
            Key("full_stop", "Lesson: next caption", partial(turn_page, pages=1)),
            Key("comma", "Lesson: previous caption", partial(turn_page, pages=-1)),
            help="next, previous caption",
        ),
    ),
    "Inspect": (
        Row(
            Key("i", "Inspect a state", "inspect"),
            Key("escape", "Close the inspector", "close_inspector"),
            help="open, close; arrows move",
        ),
        Row(Key("tab", "Cursor on lake or table", "switch_cursor")),
        Row(Key("enter", "Go to the cell's last write", "last_write"), help="to the cell's last write"),
    ),
}

KEYS = [key for rows in GROUPS.values() for row in rows for key in row.keys]
COMMANDS = {key.title: key.does for key in KEYS if not isinstance(key.does, str)}


def bindings(keys: list[Key]) -> list[Binding]:
    """With priority, a key is acted on as it arrives, and no frame can get in before it."""
    return [
        Binding(name, key.action, key.title, show=False, priority=True)
        for key in keys
        for name in key.keys.split()
    ]
