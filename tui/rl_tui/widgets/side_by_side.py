"""The panels for agents side by side."""

import numpy as np
from textual.geometry import Region

from rl_tui.views.panels import AgentView, ScoreView
from rl_tui.widgets.canvas import Canvas, Piece, narrow
from rl_tui.widgets.chart import draw_axes, draw_level, draw_line, mark_ends, mark_floor, merit_range, round_up
from rl_tui.widgets.lake import Lake
from rl_tui.widgets.look import Look
from rl_tui.widgets.picture import draw_picture
from rl_tui.wording import spell_merit
from rl_tui_agents.notation import count


def draw_agent(lake: Lake, index: int, canvas: Canvas, view: AgentView) -> None:
    (lake.draw if view.world.world.grid else draw_picture)(canvas, view.world)
    label = view.label if len(canvas.look.spell(view.label)) <= canvas.width - 4 else view.short_label
    canvas.heading([(f"{index + 1} {narrow(label)}", canvas.look.series(index))], x=1)
    canvas.put(canvas.width - 1, 0, " ", canvas.look.text)


def draw_curves(canvas: Canvas, shown: tuple[list[AgentView], bool]) -> None:
    """All of their curves on one chart."""
    look = canvas.look
    agents = [agent.scores for agent in shown[0]]
    world = agents[0].world
    played = shown[1] or not world.has_model
    best = agents[0].best
    title = f"{'Played' if played else 'Greedy'} {'success' if world.counts_successes else 'return'}"
    canvas.heading([(title, look.strong)], [("k", look.key), (f" {'greedy' if played else 'played'} ", look.dim)], x=1)

    x = 1
    y = 1
    for index, own in enumerate(agents):
        figures = _figures(index, own, look)
        if 1 + canvas.width_of(figures) > canvas.width:
            del figures[-1]
        if x > 1 and x + canvas.width_of(figures) > canvas.width:
            x = 1
            y += 1
        x = canvas.write(x, y, figures) + 3
    if canvas.height - y < 4:
        return
    curves = [own.curve.played if played else own.curve.greedy for own in agents]
    furthest = max(own.episodes for own in agents)
    last = max(furthest, min(max(own.budget for own in agents), round_up(furthest)))
    span = merit_range(world, best, np.concatenate(curves))
    axes = draw_axes(
        canvas, Region(0, y + 1, canvas.width - 2, canvas.height - y - 1), last, span, world.counts_successes
    )
    if best is not None:
        draw_level(canvas, axes, best, world.counts_successes)
    for index, (own, curve) in enumerate(zip(agents, curves, strict=True)):
        draw_line(canvas, axes, own.curve.episodes, curve, look.series(index))
    mark_ends(canvas, axes, {index: (own.curve.episodes, curves[index]) for index, own in enumerate(agents)})
    mark_floor(canvas, axes, np.concatenate(curves))


def _figures(index: int, own: ScoreView, look: Look) -> list[Piece]:
    world = own.world
    greedy = spell_merit(world, own.greedy)
    played = "–" if own.played is None else spell_merit(world, own.played)
    return [
        (f"{index + 1} greedy {greedy}", look.series(index)),
        (f" played {played}", look.dim),
        (f" ep {count(own.episodes, 6)}", look.dim),
    ]
