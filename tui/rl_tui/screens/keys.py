"""Every key of the main screen, once. The bindings, the help and the command palette are made from this."""

from typing import NamedTuple

from textual.binding import Binding


class Key(NamedTuple):
    keys: str  # separated by spaces; the first is the one shown
    action: str
    title: str

    @property
    def shown(self) -> str:
        return self.keys.split()[0]


class Row(NamedTuple):
    """A line of the help: one key, or a few that belong together."""

    help: str
    keys: tuple[Key, ...]


def _row(help: str, *keys: tuple[str, str, str]) -> Row:
    return Row(help, tuple(Key(*key) for key in keys))


def _one(keys: str, action: str, title: str) -> Row:
    return _row(title[0].lower() + title[1:], (keys, action, title))


GROUPS: dict[str, tuple[Row, ...]] = {
    "Run": (
        _one("space", "do('toggle_pause')", "Pause or run"),
        _row(
            "one step, one episode",
            ("n", "do('step')", "One step"),
            ("N", "do('step_episode')", "One episode"),
        ),
        _row(
            "slower, faster",
            ("[", "do('shift_speed', -1)", "Slower"),
            ("]", "do('shift_speed', 1)", "Faster"),
        ),
        _row(
            "automatic speed, flat out",
            ("{", "do('set_speed', None)", "Automatic speed"),
            ("}", "do('set_speed', 1e999)", "Flat out"),
        ),
        _one("g", "do('toggle_playback')", "Watch the greedy policy play"),
        _one("c", "do('train_further')", "Carry on training"),
        _row(
            "restart, with a new seed",
            ("r", "do('restart')", "Restart"),
            ("R", "do('restart', True)", "Restart with a new seed"),
        ),
        _one("u", "do('swap_timeline')", "Get back a replaced run"),
    ),
    "Learning": (
        _row(
            "next algorithm, pick one",
            ("a", "do('next_algorithm')", "Next algorithm"),
            ("A", "pick_algorithm", "Pick an algorithm"),
        ),
        _row(
            "ε up, down; pins it",
            ("+ =", "do('adjust', 'epsilon', 1)", "Raise ε (epsilon)"),
            ("-", "do('adjust', 'epsilon', -1)", "Lower ε (epsilon)"),
        ),
        _row(
            "α up, down; pins it",
            (">", "do('adjust', 'alpha', 1)", "Raise α (alpha)"),
            ("<", "do('adjust', 'alpha', -1)", "Lower α (alpha)"),
        ),
        _row(
            "ε, α back to the schedule",
            ("e", "do('unpin', 'epsilon')", "Return ε (epsilon) to its schedule"),
            ("E", "do('unpin', 'alpha')", "Return α (alpha) to its schedule"),
        ),
    ),
    "View": (
        _row(
            "next, previous overlay",
            ("o", "overlay(1)", "Next overlay"),
            ("O", "overlay(-1)", "Previous overlay"),
        ),
        _row(
            "scroll the table",
            ("pageup", "scroll_table(-1)", "Scroll the table up"),
            ("pagedown", "scroll_table(1)", "Scroll the table down"),
        ),
        _one("f", "follow", "Table follows the agent"),
        _one("ctrl+l", "app.redraw", "Redraw the screen"),
        _one("ctrl+p", "app.command_palette", "Search all commands"),
        _one("?", "help", "Help"),
        _one("q", "app.quit", "Quit"),
    ),
}

KEYS = [key for rows in GROUPS.values() for row in rows for key in row.keys]


def bindings(keys: list[Key]) -> list[Binding]:
    return [Binding(name, key.action, key.title, show=False) for key in keys for name in key.keys.split()]
