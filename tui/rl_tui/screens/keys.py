"""Every key of the main screen, once. The bindings, the help and the command palette are made from this."""

from typing import NamedTuple

from textual.binding import Binding

from rl_tui.control.pace import FLAT_OUT
from rl_tui.control.session import Command, Session


class Key(NamedTuple):
    keys: str  # separated by spaces; the first is the one shown
    title: str
    does: Command | str  # a command for the worker, or an action of the screen

    @property
    def shown(self) -> str:
        return self.keys.split()[0]

    @property
    def action(self) -> str:
        return self.does if isinstance(self.does, str) else f"command({self.title!r})"


class Row:
    """A line of the help: one key, or a few that belong together."""

    def __init__(self, *keys: Key, help: str = "") -> None:
        self.keys = keys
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
        Row(Key("g", "Watch the greedy policy play", Session.toggle_playback)),
        Row(Key("c", "Carry on training", Session.train_further)),
        Row(
            Key("r", "Restart", Session.restart),
            Key("R", "Restart with a new seed", lambda session: session.restart(new_seed=True)),
            help="restart, with a new seed",
        ),
        Row(Key("u", "Get back a replaced run", Session.swap_timeline)),
    ),
    "Learning": (
        Row(
            Key("a", "Next algorithm", Session.next_algorithm),
            Key("A", "Pick an algorithm", "pick_algorithm"),
            help="next algorithm, pick one",
        ),
        Row(
            Key("+ =", "Raise ε (epsilon)", lambda session: session.adjust("epsilon", 1)),
            Key("-", "Lower ε (epsilon)", lambda session: session.adjust("epsilon", -1)),
            help="ε up, down; pins it",
        ),
        Row(
            Key(">", "Raise α (alpha)", lambda session: session.adjust("alpha", 1)),
            Key("<", "Lower α (alpha)", lambda session: session.adjust("alpha", -1)),
            help="α up, down; pins it",
        ),
        Row(
            Key("e", "Return ε (epsilon) to its schedule", lambda session: session.unpin("epsilon")),
            Key("E", "Return α (alpha) to its schedule", lambda session: session.unpin("alpha")),
            help="ε, α back to the schedule",
        ),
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
        Row(Key("ctrl+l", "Redraw the screen", "app.redraw")),
        Row(Key("ctrl+p", "Search all commands", "app.command_palette")),
        Row(Key("?", "Help", "help"), Key("q", "Quit", "app.quit"), help="help, quit"),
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
