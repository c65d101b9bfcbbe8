"""The keys, and how to read the screen."""

from itertools import zip_longest

from rich.text import Text

from rl_tui.screens.dialog import Message
from rl_tui.screens.keys import GROUPS, Row
from rl_tui.widgets.look import Look

_COLUMN_WIDTH = 38
_KEY_WIDTH = 11
_SHORT_NAMES = {
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "escape": "esc",
    "left": "←",
    "down": "↓",
    "right": "→",
    "up": "↑",
}


def _group(name: str, rows: tuple[Row, ...], look: Look) -> list[Text]:
    lines = [Text(name, look.strong)]
    for row in rows:
        keys = row.shown or " ".join(_SHORT_NAMES.get(key.shown, key.shown) for key in row.keys)
        lines.append(Text.assemble((f"{keys:<{_KEY_WIDTH - 1}} ", look.key), look.spell(row.help)))
    return lines


def _legend(look: Look) -> list[Text]:
    return [
        Text("The screen", look.strong),
        Text.assemble(
            ("(@)", look.agent),
            " the agent  ",
            ("≈≈≈", look.hole),
            " a hole  ",
            (" G ", look.goal),
            " the goal  S the start",
        ),
        Text.assemble(
            ("►", look.trail),
            " a real move  ",
            ("▷", look.trail),
            " the move that a slip replaced  ←↓→↑ the best actions",
        ),
        Text.assemble(("greedy", look.key), "  the exact chance that following the arrows wins in time"),
        Text.assemble(("optimal", look.good), " the same for the best policy, from value iteration"),
        Text.assemble(("played", look.dim), "  wins in the last 100 episodes, exploring and all"),
    ]


class Help(Message):
    hints = "↑↓ scroll · esc close"

    def __init__(self, look: Look) -> None:
        columns: tuple[list[Text], list[Text]] = ([], [])
        for name, rows in GROUPS.items():
            min(columns, key=len).extend([*_group(name, rows, look), Text()])
        lines = [
            Text.assemble(left, " " * (_COLUMN_WIDTH - left.cell_len), right)
            for left, right in zip_longest(*columns, fillvalue=Text())
        ]
        super().__init__(look, "Help", Text("\n").join([*lines, *_legend(look)]))
