"""How good the policy is, beside the optimum, and the learning curve."""

import textwrap

import numpy as np
from textual.geometry import Region

from rl_tui.control.frame import Frame
from rl_tui.widgets.canvas import Canvas, Piece, narrow
from rl_tui.widgets.chart import draw_axes, draw_level, draw_line, mark_floor, merit_range, round_up
from rl_tui.widgets.panel import Panel
from rl_tui.wording import spell_merit, verdict
from rl_tui_agents.planning.evaluation import merit


class Success(Panel):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, world = self.look, frame.world
        greedy = merit(world, frame.score) if frame.score else None
        best = merit(world, frame.optimum.score) if frame.optimum else None
        judged = (
            ""
            if greedy is None or best is None or frame.trouble
            else verdict(world, greedy, best, frame.is_optimal)
        )
        note: Piece = (judged, look.good) if world.known else ("sampled, not exact", look.notice)
        canvas.heading(
            [("Success" if world.counts_successes else "Return", look.strong)], [note] if note[0] else None
        )
        played = (
            "–"
            if frame.played is None
            else f"{frame.played:.0%}"
            if world.counts_successes
            else spell_merit(world, frame.played)
        )
        figures: list[Piece] = [
            (f"greedy {spell_merit(world, greedy)}", look.key),
            *[(f"optimal {spell_merit(world, best)}", look.good)] * bool(world.known),
            (f"played {played}", look.dim),
        ]
        spare = canvas.width - canvas.width_of(figures)
        canvas.write(
            0,
            1,
            [(text + " " * (4 if spare > 12 else 2 if spare >= 4 else 1), style) for text, style in figures],
        )
        if frame.trouble:
            for y, line in enumerate(
                textwrap.wrap(look.spell(narrow(frame.trouble)), canvas.width - 1), start=3
            ):
                canvas.put(0, y, line, look.bad)
        elif canvas.height >= 5:
            self._draw_curve(canvas, frame, best)

    def _draw_curve(self, canvas: Canvas, frame: Frame, best: float | None) -> None:
        look, curve, world = self.look, frame.curve, frame.world
        top = 3 if canvas.height >= 12 else 2
        last_episode = max(frame.episodes, min(frame.budget, round_up(frame.episodes)))
        span = merit_range(world, best, np.concatenate([curve.greedy, curve.played]))
        axes = draw_axes(
            canvas,
            Region(0, top, canvas.width - 1, canvas.height - top),
            last_episode,
            span,
            world.counts_successes,
        )
        if best is not None:
            draw_level(canvas, axes, best, world.counts_successes)
        draw_line(canvas, axes, curve.episodes, curve.played, look.dim)
        draw_line(canvas, axes, curve.episodes, curve.greedy, look.curve)
        mark_floor(canvas, axes, np.concatenate([curve.greedy, curve.played]))
