"""The keys, and how to read the screen."""

from itertools import zip_longest

from rich.text import Text

from rl_tui.dialogs.dialog import Message
from rl_tui.widgets.look import Look

_COLUMN_WIDTH = 38
_KEY_WIDTH = 11


def _group(name: str, rows: list[tuple[str, str]], look: Look) -> list[Text]:
    lines = [Text.assemble((f"{keys:<{_KEY_WIDTH - 1}} ", look.key), look.spell(does)) for keys, does in rows]
    return [Text(name, look.strong), *lines]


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
    """The keys in two columns, and a legend."""

    hints = "↑↓ scroll · esc close"

    def __init__(self, look: Look, groups: dict[str, list[tuple[str, str]]]) -> None:
        columns: tuple[list[Text], list[Text]] = ([], [])
        for name, rows in groups.items():
            min(columns, key=len).extend([*_group(name, rows, look), Text()])
        lines = [
            Text.assemble(left, " " * (_COLUMN_WIDTH - left.cell_len), right)
            for left, right in zip_longest(*columns, fillvalue=Text())
        ]
        super().__init__(look, "Help", Text("\n").join([*lines, *_legend(look)]))
