"""The panels of the lake editor."""

import textwrap

import numpy as np

from rl_tui.control.frame import Frame
from rl_tui.widgets.bars import spell_hints
from rl_tui.widgets.canvas import Canvas, narrow
from rl_tui.widgets.lake import Lake
from rl_tui.widgets.overlays import Overlay, values_overlay
from rl_tui.widgets.panel import Panel
from rl_tui_agents.notation import number, percent

_KEYS: tuple[list[tuple[str, str]], ...] = (
    [("arrows", "move"), ("space", "or click: cycle")],
    [("f", "ice"), ("h", "hole"), ("s", "start"), ("g", "goal")],
    [("[ ]", "width"), ("{ }", "height")],
    [("- +", "grip"), ("u", "undo"), ("w", "write a file")],
    [],
    [("enter", "go on with the learned table")],
    [("r", "start a fresh run on it")],
    [("esc", "leave the run as it is")],
)


class DraftLake(Lake):
    cursor = 0

    def cursor_in(self, frame: Frame) -> int:
        return self.cursor

    def choose_overlay(self, frame: Frame) -> tuple[str, Overlay]:
        if optimum := frame.optimum:
            low, high = min(0, optimum.v.min()), max(0, optimum.v.max())
            return "its optimum", values_overlay(self.look.values, optimum.q, low, high, optimum.optimal)
        nothing = np.zeros((frame.world.n_states, frame.world.n_actions))
        overlay = values_overlay(self.look.values, nothing, 0, 1, nothing > 0)
        return "its optimum", overlay._replace(label=lambda *_: "", action_label=None)


class EditorNotes(Panel):
    grip = 1.0

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, world = self.look, frame.world
        canvas.heading([("Lake editor", look.strong)], [(f"{len(world.rows)}×{world.width}", look.text)])
        ice = (
            "Dry ice: every move goes as meant."
            if self.grip == 1
            else f"Grip: {self.grip:.0%} of moves go as meant."
        )
        canvas.put(0, 1, ice, look.text)
        if frame.optimum:
            success, value = (
                percent(frame.optimum.score.success_rate),
                number(world.at_start(frame.optimum.v)),
            )
            canvas.write(0, 2, [(f"optimal {success}", look.good), (f"  V*(start) {value}", look.dim)])
        elif not frame.trouble:
            canvas.put(0, 2, "optimal ...", look.dim)
        message, style = (frame.notice, look.notice) if frame.notice else (frame.trouble, look.bad)
        for y, line in enumerate(textwrap.wrap(narrow(message), canvas.width - 1)[:5], start=4):
            canvas.put(0, y, line, style)
        for y, hints in enumerate(_KEYS, start=10):
            canvas.write(0, y, spell_hints(hints, look))
