"""The figures of agents side by side, and their curves on one chart."""

from typing import NamedTuple

import numpy as np
from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.chart import Axes, Chart
from rl_tui.drawing.look import Look
from rl_tui.drawing.scales import curve_range, score_range
from rl_tui.lessons import Part
from rl_tui.panels.legend import curve_names
from rl_tui.panels.snapshot import AgentView, Snapshot
from rl_tui.text_width import text_width
from rl_tui.wording import metric_title, spell_score
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.comparison import curves
from rl_tui_agents.notation import count, rate

_LEAST_CHART_ROWS = 3


class CurvesView(NamedTuple):
    """The chosen curve of each agent."""

    agents: list[AgentView]
    title: str
    curves: list[tuple[Ints, Floats]]  # episodes, and the values after them
    axes: Axes
    aim: float | None = None  # the value that they should come to
    aim_name: str = ""
    is_share: bool = False


def view_of(now: Snapshot) -> CurvesView | None:
    if not now.is_side_by_side:
        return None
    kind = now.curve.kind
    knows_optimum = all(scores.optimum for scores in now.scores)
    if kind in ("steps", "share") or (kind in ("error", "start") and knows_optimum and Part.TABLE not in now.hidden):
        return _other_curves(now)
    return _score_curves(now)


def _axis_end(now: Snapshot) -> int:
    return max(agent.scores.axis_end for agent in now.agents)


def _score_curves(now: Snapshot) -> CurvesView:
    world, best = now.run.world, now.agent.scores.best
    is_played = now.curve.kind == "played" or not world.has_model
    own = [agent.scores.curve for agent in now.agents]
    points = [(curve.episodes, curve.played if is_played else curve.greedy) for curve in own]
    span = score_range(world, best, np.concatenate([values for _, values in points]))
    title = f"{'Played' if is_played else 'Greedy'} {'success' if world.counts_successes else 'return'}"
    return CurvesView(now.agents, title, points, Axes(_axis_end(now), *span, world.counts_successes), best, "optimal")


def _other_curves(now: Snapshot) -> CurvesView:
    world, kind = now.run.world, now.curve.kind
    runs = [timeline.run for timeline in now.session.workspace.on_show]
    optima = [scores.optimum for scores in now.scores if scores.optimum]
    aim = None
    if kind == "steps":
        title, values = "Steps an episode", list(map(curves.steps_an_episode, runs))
    elif kind == "share":
        action = now.curve.watched(int(optima[0].policy[world.first_start]) if optima else 0)
        title = "S" + metric_title(world, str(action))[1:]
        values = [curves.shares(run)[:, action] for run in runs]
    elif kind == "error":
        title, values = "Mean |Q − Q*|", list(map(curves.errors, runs, optima))
    else:
        title, values = "max Q(start)", list(map(curves.start_values, runs))
        truths = {optimum.start_value for optimum in optima}
        aim = truths.pop() if len(truths) == 1 else None
    axes = Axes(_axis_end(now), *curve_range(kind, aim, np.concatenate(values)), as_percent=kind == "share")
    points = list(zip(map(curves.marked_episodes, runs), values, strict=True))
    return CurvesView(now.agents, title, points, axes, aim, "true", is_share=kind == "share")


def draw(canvas: Canvas, view: CurvesView) -> None:
    look = canvas.look
    lines = _figure_lines(canvas, view.agents)
    for y, line in enumerate(lines, start=1):
        canvas.write(1, y, line)
    top = 1 + len(lines) + (1 if canvas.height >= 14 else 0)
    box = Region(0, top, canvas.width, canvas.height - top)
    if box.height < _LEAST_CHART_ROWS:
        canvas.heading([("Scores", look.strong)], x=1)
        return
    title: list[Piece] = [(view.title, look.strong)]
    if _draw_chart(canvas, box, view).is_smoothed:
        title.append((", smoothed", look.dim))
    canvas.heading(title, [("/next share  /next curve" if view.is_share else "/next curve", look.dim)], x=1)


def _draw_chart(canvas: Canvas, box: Region, view: CurvesView) -> Chart:
    names = curve_names([agent.label for agent in view.agents], canvas)
    name_width = max(map(text_width, names))
    has_room_for_aim = name_width > 1 and box.height > len(names) + 1
    chart = Chart(canvas, box, view.axes, max(name_width, len("episodes")) if name_width > 1 else 1)
    if view.aim is not None:
        chart.level(view.aim, view.aim_name if has_room_for_aim else "")
    for agent, (episodes, values), name in zip(view.agents, view.curves, names, strict=True):
        chart.curve(episodes, values, canvas.look.series_paint(agent.series), name)
    chart.draw()
    return chart


def _figure_lines(canvas: Canvas, agents: list[AgentView]) -> list[list[Piece]]:
    """Return the agents' figures, as many to a line as fit."""
    # The status line has only the first agent's ε.
    shows_epsilon = len({agent.settings.epsilon for agent in agents if agent.settings}) > 1
    lines: list[list[Piece]] = [[]]
    for number, agent in enumerate(agents, start=1):
        figures = _figures(number, agent, shows_epsilon, canvas.look)
        if 1 + canvas.width_of(figures) > canvas.width:
            figures.pop()
        if lines[-1] and 1 + canvas.width_of(lines[-1] + figures) > canvas.width:
            lines.append([])
        lines[-1] += [*figures, ("   ", canvas.look.text)]
    return lines


def _figures(number: int, agent: AgentView, shows_epsilon: bool, look: Look) -> list[Piece]:
    scores = agent.scores
    greedy = (f"{number} greedy {spell_score(scores.world, scores.greedy)}", look.series(agent.series))
    played = (f" played {'–' if scores.played is None else spell_score(scores.world, scores.played)}", look.dim)
    if shows_epsilon and agent.world.chances is None:
        return [greedy, (f" ε {rate(agent.epsilon)}", look.text), played]
    return [greedy, played, (f" ep {count(scores.episodes, 6)}", look.dim)]
