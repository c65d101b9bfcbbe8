"""How good the policy is, beside the optimum, and the learning curve."""

import numpy as np
from textual.geometry import Region

from rl_tui.views.panels import ScoreView
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.chart import draw_axes, draw_level, draw_line, mark_floor, merit_range, round_up
from rl_tui.wording import spell_merit, verdict


def draw_scores(canvas: Canvas, view: ScoreView) -> None:
    look = canvas.look
    world = view.world
    greedy = view.greedy
    best = view.best
    judged = "" if greedy is None or best is None or view.trouble else verdict(world, greedy, best, view.is_optimal)
    note: Piece = (judged, look.good) if world.has_model else ("sampled, not exact", look.notice)
    canvas.heading([("Success" if world.counts_successes else "Return", look.strong)], [note] if note[0] else None)
    played = (
        "–"
        if view.played is None
        else f"{view.played:.0%}"
        if world.counts_successes
        else spell_merit(world, view.played)
    )
    figures: list[Piece] = [
        (f"greedy {spell_merit(world, greedy)}", look.key),
        *[(f"optimal {spell_merit(world, best)}", look.good)] * world.has_model,
        (f"played {played}", look.dim),
    ]
    spare = canvas.width - canvas.width_of(figures)
    canvas.write(0, 1, [(text + " " * (4 if spare > 12 else 2 if spare >= 4 else 1), style) for text, style in figures])
    if view.trouble:
        canvas.paragraph(0, 3, view.trouble, look.bad)
    elif canvas.height >= 5:
        _draw_curve(canvas, view, best)


def _draw_curve(canvas: Canvas, view: ScoreView, best: float | None) -> None:
    look = canvas.look
    curve = view.curve
    world = view.world
    top = 3 if canvas.height >= 12 else 2
    last_episode = max(view.episodes, min(view.budget, round_up(view.episodes)))
    span = merit_range(world, best, np.concatenate([curve.greedy, curve.played]))
    axes = draw_axes(
        canvas, Region(0, top, canvas.width - 1, canvas.height - top), last_episode, span, world.counts_successes
    )
    if best is not None:
        draw_level(canvas, axes, best, world.counts_successes)
    draw_line(canvas, axes, curve.episodes, curve.played, look.dim)
    draw_line(canvas, axes, curve.episodes, curve.greedy, look.curve)
    mark_floor(canvas, axes, np.concatenate([curve.greedy, curve.played]))
