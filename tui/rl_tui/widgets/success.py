"""How good the policy is, beside the optimum, and the learning curve."""

import numpy as np
from textual.geometry import Region

from rl_tui.control.frame import Frame
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.chart import Axes, draw_line, round_up
from rl_tui.widgets.panel import Panel
from rl_tui.wording import verdict
from rl_tui_agents.notation import count, percent

_AXIS_WIDTH = 5


class Success(Panel):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, best = self.look, frame.optimum.score.success_rate
        judged = verdict(frame.score.success_rate, best, frame.is_optimal)
        canvas.heading([("Success", look.strong)], [(judged, look.good)] if judged else None)
        played = "–" if frame.played is None else f"{frame.played:.0%}"
        gap = " " * (4 if canvas.width >= 48 else 2 if canvas.width >= 39 else 1)
        figures: list[Piece] = [
            (f"greedy {percent(frame.score.success_rate)}{gap}", look.key),
            (f"optimal {percent(best)}{gap}", look.good),
            (f"played {played}", look.dim),
        ]
        canvas.write(0, 1, figures)
        if canvas.height >= 5:
            self._draw_curve(canvas, frame)

    def _draw_curve(self, canvas: Canvas, frame: Frame) -> None:
        look, curve, best = self.look, frame.curve, frame.optimum.score.success_rate
        top = 3 if canvas.height >= 12 else 2
        area = Region(_AXIS_WIDTH, top, canvas.width - _AXIS_WIDTH - 1, canvas.height - top - 1)
        last_episode = max(frame.episodes, min(frame.budget, round_up(frame.episodes)))
        axes = Axes(area, last_episode, 0, min(1.0, best * 1.15) or 1.0)

        for y in area.line_range:
            canvas.put(_AXIS_WIDTH - 1, y, "│", look.rule)
        canvas.put(0, area.bottom - 1, "  0%", look.dim)
        canvas.put(0, axes.row_of(best), f"{best:>4.0%}", look.good)
        canvas.put(_AXIS_WIDTH - 1, area.bottom, "└" + "─" * area.width, look.rule)
        canvas.write_right(area.bottom, [(f" {count(last_episode)} episodes", look.dim)], margin=1)

        draw_line(canvas, axes, np.array([0, last_episode]), np.array([best, best]), look.good, dotted=True)
        draw_line(canvas, axes, curve.episodes, curve.played, look.dim)
        draw_line(canvas, axes, curve.episodes, curve.greedy, look.curve)
