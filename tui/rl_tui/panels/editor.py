"""The panels of the lake editor."""

from typing import NamedTuple

from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import Look
from rl_tui.panels.card import put_on_card
from rl_tui.panels.footer import SEARCH_AND_HELP, write_hints
from rl_tui.pictures.overlays import Overlay, blank_overlay, optimum_overlay
from rl_tui.pictures.world_view import WorldView
from rl_tui.session.edited_lake import EditedLake
from rl_tui_agents.notation import number, percent
from rl_tui_agents.planning.optimum import Optimum
from rl_tui_agents.worlds.world import World

_COLUMN_WIDTH = 18
_KEY_WIDTH = 6
_KEYS = {
    "This tile": [("f", "ice"), ("h", "hole"), ("s", "start"), ("g", "goal"), ("#", "wall"), ("space", "cycle")],
    "The lake": [("[ ]", "width"), ("{ }", "height"), ("- +", "grip"), ("u", "undo"), ("w", "write a file")],
}


class EditorView(NamedTuple):
    """The lake as edited, and what has been worked out about it so far."""

    lake: EditedLake
    world: World
    optimum: Optimum | None = None
    trouble: str = ""
    notice: str = ""


def lake_overlay(view: WorldView, look: Look) -> tuple[str, Overlay]:
    return "its optimum", optimum_overlay(view, look) if view.optimum else blank_overlay(view, look)


def draw_title(canvas: Canvas, view: EditorView) -> None:
    x = canvas.put(1, 0, "Lake editor", canvas.look.strong)
    canvas.put(x, 0, f" · {len(view.lake.rows)}×{len(view.lake.rows[0])}", canvas.look.dim)
    put_on_card(canvas)


def draw_notes(canvas: Canvas, view: EditorView) -> None:
    """Draw how well the lake can be played, and under that the keys that change it."""
    look, grip = canvas.look, view.lake.grip
    canvas.heading([("The best play", look.strong)])
    ice = "Dry ice: every move goes as meant." if grip == 1 else f"Grip: {grip:.0%} of moves go as meant."
    canvas.put(0, 1, ice, look.text)
    if view.optimum:
        x = canvas.put(0, 2, f"optimal {percent(view.optimum.score.success_rate)}", look.good)
        canvas.put(x + 2, 2, f"V*(start) {number(view.world.at_start(view.optimum.v))}", look.dim)
    elif not view.trouble:
        canvas.put(0, 2, "optimal ...", look.dim)
    y = 4
    for title, keys in _KEYS.items():
        canvas.heading([(title, look.strong)], y=y)
        for place, (key, does) in enumerate(keys):
            x, row = place % 2 * _COLUMN_WIDTH, y + 1 + place // 2
            canvas.put(x, row, key, look.key)
            canvas.put(x + _KEY_WIDTH, row, does, look.text)
        y += 5


def draw_hints(canvas: Canvas, view: EditorView) -> None:
    hints = [("enter", "go on learning"), ("r", "start afresh"), ("arrows", "move")]
    write_hints(canvas, 0, hints, [*SEARCH_AND_HELP, ("esc", "leave")])
