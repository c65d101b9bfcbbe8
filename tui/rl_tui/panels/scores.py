"""How good the policy is, beside the optimum, and the learning curve."""

import numpy as np
from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.chart import Axes, Chart
from rl_tui.drawing.look import Look
from rl_tui.drawing.scales import round_up, score_range
from rl_tui.session.scoring import Scores
from rl_tui.wording import spell_score, verdict
from rl_tui_agents.planning.exact_scores import main_score
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.training.results import LearningCurve, played_means, recent_mean

CHART_ROWS = 5  # the least in which the panel has a chart
_ROWS_FOR_A_LINE_OF_FIGURES = 7  # with fewer, the figures stand beside the chart
_FIGURE_WIDTH = 14
_WIDTH_FOR_NAMES = 50  # in a narrower panel, the colours of the figures are the chart's legend


class ScoreView:
    """One agent's scores. What is None is not known, or not yet."""

    def __init__(self, timeline: Timeline, scores: Scores, series: int, is_best_hidden: bool) -> None:
        run = timeline.run
        self.world = world = run.world
        self.series = series  # the number of the agent's colour
        self.greedy = main_score(world, scores.greedy) if scores.greedy else None
        self.best = main_score(world, scores.optimum.score) if scores.optimum else None
        self.played = recent_mean(run, "success" if world.counts_successes else "return")
        self.is_optimal = scores.is_optimal
        self.is_best_hidden = is_best_hidden
        self.trouble = scores.trouble
        self.episodes = run.episodes
        self.axis_end = max(run.episodes, min(timeline.budget, round_up(run.episodes)))  # so that the axis holds still

        episodes, played = played_means(run, world.counts_successes)
        greedy = np.full(len(episodes) + 1, np.nan)  # the last point is the present
        scored = scores.curve[: len(episodes)]
        greedy[: len(scored)] = scored
        if self.greedy is not None and world.has_model:
            greedy[-1] = self.greedy
        self.curve = LearningCurve(np.append(episodes, run.episodes), greedy, np.append(played, played[-1]))


def draw(canvas: Canvas, view: ScoreView) -> None:
    """Draw the figures, with a heading and a chart as far as there is room."""
    look = canvas.look
    figures = _figures(view, look)
    has_chart = canvas.height >= CHART_ROWS and not view.trouble
    box = Region(0, 1, canvas.width, canvas.height - 1)
    if has_chart and canvas.height < _ROWS_FOR_A_LINE_OF_FIGURES:
        box, beside = box.split_vertical(-_FIGURE_WIDTH)
        for y, (text, style) in enumerate(figures, start=1):
            canvas.put(beside.x + 1, y, text, style)
    else:
        _draw_in_a_line(canvas, figures)
        box = box.shrink((2 if canvas.height >= 12 else 1, 0, 0, 0))
    title: list[Piece] = [("Success" if view.world.counts_successes else "Return", look.strong)]
    note = _note(view, look)
    if has_chart and _draw_chart(canvas, box, view).is_smoothed:
        longer = [*title, (", smoothed", look.dim)]
        title = longer if canvas.width_of(longer + note) + 2 <= canvas.width else title
    if canvas.height > 1:
        canvas.heading(title, note)
    canvas.paragraph(0, 2, view.trouble, look.bad)


def _draw_in_a_line(canvas: Canvas, figures: list[Piece]) -> None:
    if canvas.width_of(figures) + len(figures) - 1 > canvas.width:
        figures = figures[:-1]
    gap = " " * max(1, min(3, (canvas.width - canvas.width_of(figures)) // 2))
    canvas.write(0, min(1, canvas.height - 1), [(text + gap, style) for text, style in figures])


def _note(view: ScoreView, look: Look) -> list[Piece]:
    if not view.world.has_model:
        return [("sampled, not exact", look.notice)] if view.world.open_env else []
    if view.greedy is None or view.best is None or view.trouble:
        return []
    judged = verdict(view.world, view.greedy, view.best, view.is_optimal)
    return [(judged, look.good)] if judged else []


def _figures(view: ScoreView, look: Look) -> list[Piece]:
    world = view.world
    figures = []
    if world.has_model or world.open_env:
        figures.append((f"greedy {spell_score(world, view.greedy)}", look.series(view.series)))
    if world.has_model:
        figures.append((f"optimal {'?' if view.is_best_hidden else spell_score(world, view.best)}", look.good))
    played = "–"
    if view.played is not None:
        played = f"{view.played:.0%}" if world.counts_successes else spell_score(world, view.played)
    return [*figures, (f"played {played}", look.dim)]


def _draw_chart(canvas: Canvas, box: Region, view: ScoreView) -> Chart:
    look, curve, world = canvas.look, view.curve, view.world
    span = score_range(world, view.best, np.concatenate([curve.greedy, curve.played]))
    has_names = box.width == canvas.width and (box.width >= _WIDTH_FOR_NAMES or not look.has_colour)
    name_width = len("episodes") if has_names else 0
    chart = Chart(canvas, box, Axes(view.axis_end, *span, world.counts_successes), name_width)
    if view.best is not None:
        chart.level(view.best, "optimal")
    if world.has_model:
        chart.curve(curve.episodes, curve.greedy, look.series_paint(view.series), "greedy")
    chart.curve(curve.episodes, curve.played, look.paints.grey, "played")
    chart.draw()
    return chart
