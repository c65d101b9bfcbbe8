"""The panels for agents side by side."""

import numpy as np
from textual.geometry import Region

from rl_tui.control.frame import Frame
from rl_tui.widgets.canvas import Canvas, Piece, narrow
from rl_tui.widgets.chart import (
    draw_axes,
    draw_level,
    draw_line,
    mark_ends,
    mark_floor,
    merit_range,
    round_up,
)
from rl_tui.widgets.lake import Lake
from rl_tui.widgets.look import Look
from rl_tui.widgets.panel import Panel
from rl_tui.widgets.picture import Picture
from rl_tui.wording import spell_merit
from rl_tui_agents.notation import count
from rl_tui_agents.planning.evaluation import merit


class Contender(Lake):
    """One agent's lake. It shows the overlay that the main lake has."""

    def __init__(self, look: Look, index: int, main: Lake) -> None:
        super().__init__(look)
        self._index, self._main = index, main

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        if self._index >= len(frame.agents):
            return
        look, own, self.overlay = self.look, frame.agents[self._index], self._main.overlay
        if own.world.rows:
            super().draw(canvas, own)
        else:
            Picture(look).draw(canvas, own)
        label = narrow(look.spell(frame.labels[self._index]))
        if len(label) > canvas.width - 4:
            is_alone = sum(other.algorithm is own.algorithm for other in frame.agents) == 1
            name = narrow(own.algorithm.name) if is_alone else ""  # else the settings tell it from its twins
            label = (name + label.removeprefix(narrow(look.spell(own.algorithm.title)))).strip()
        canvas.heading([(f"{self._index + 1} {label}", look.series(self._index))], x=1)
        canvas.put(canvas.width - 1, 0, " ", look.text)


class Race(Panel):
    """All of their curves on one chart."""

    shows_played = False

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, world, agents = self.look, frame.world, frame.agents
        played = self.shows_played or not world.known
        best = merit(world, frame.optimum.score) if frame.optimum else None
        title = f"{'Played' if played else 'Greedy'} {'success' if world.counts_successes else 'return'}"
        canvas.heading(
            [(title, look.strong)],
            [("k", look.key), (f" {'greedy' if played else 'played'} ", look.dim)],
            x=1,
        )

        x, y = 1, 1
        for index, own in enumerate(agents):
            figures = self._figures(index, own)
            if 1 + canvas.width_of(figures) > canvas.width:
                del figures[-1]
            if x > 1 and x + canvas.width_of(figures) > canvas.width:
                x, y = 1, y + 1
            x = canvas.write(x, y, figures) + 3
        if canvas.height - y < 4:
            return
        curves = [own.curve.played if played else own.curve.greedy for own in agents]
        furthest = max(own.episodes for own in agents)
        last = max(furthest, min(max(own.budget for own in agents), round_up(furthest)))
        span = merit_range(world, best, np.concatenate(curves))
        axes = draw_axes(
            canvas,
            Region(0, y + 1, canvas.width - 2, canvas.height - y - 1),
            last,
            span,
            world.counts_successes,
        )
        if best is not None:
            draw_level(canvas, axes, best, world.counts_successes)
        for index, (own, curve) in enumerate(zip(agents, curves, strict=True)):
            draw_line(canvas, axes, own.curve.episodes, curve, look.series(index))
        mark_ends(
            canvas, axes, {index: (own.curve.episodes, curves[index]) for index, own in enumerate(agents)}
        )
        mark_floor(canvas, axes, np.concatenate(curves))

    def _figures(self, index: int, own: Frame) -> list[Piece]:
        world, look = own.world, self.look
        greedy = spell_merit(world, merit(world, own.score) if own.score else None)
        played = "–" if own.played is None else spell_merit(world, own.played)
        return [
            (f"{index + 1} greedy {greedy}", look.series(index)),
            (f" played {played}", look.dim),
            (f" ep {count(own.episodes, 6)}", look.dim),
        ]
