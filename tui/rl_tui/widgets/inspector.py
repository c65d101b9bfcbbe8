"""The inspector's two panels: one state in full, and the past of one of its cells."""

from collections import Counter

import numpy as np
from textual.geometry import Region

from rl_tui.views.panels import InspectorView
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.chart import Axes, draw_line
from rl_tui.widgets.look import Look
from rl_tui_agents.notation import count, number

STATE_ROWS = 8
_UPDATES_WIDTH = 43


def _starred(value: float, is_best: bool) -> str:
    return f"{number(value, 7, 4):>8}{'*' if is_best else ' '}"


def draw_state(canvas: Canvas, view: InspectorView) -> None:
    look = canvas.look
    world, state, chosen, *_ = view
    kind = world.grid.tiles[state].name if world.grid else ""
    canvas.heading([(f"State {state}", look.strong)], [(kind, look.dim)] if kind else None)
    if not world.can_act_in(state):
        canvas.put(0, 1, "The agent never acts here.", look.text)
        return
    canvas.put(0, 1, f"{'Q':>9}{'Q*':>10}{'visits':>13}", look.dim)
    values = view.q
    optimum = view.optimum
    shown = min(world.n_actions, max(1, canvas.height - 4))
    for y, action in enumerate(range(world.n_actions)[max(0, chosen + 1 - shown) :][:shown], start=2):
        arrow = world.symbols[action]
        learned = _starred(values[action], values[action] == values.max() > values.min())
        optimal = _starred(optimum.q[state, action], optimum.optimal[state, action]) if optimum else f"{'?':>8} "
        line = f"{arrow}{learned} {optimal}{count(view.visits[action], 9):>11} "
        mark, style = ("›", look.cursor) if action == chosen else (" ", look.text)
        canvas.put(0, y, mark + line, style)
    if not world.has_model:
        return
    y = 2 + shown
    x = canvas.put(0, y, f"{world.symbols[chosen]} leads to", look.dim)
    for text in _outcomes(view, state, chosen):
        if x + 1 + len(text) > canvas.width:
            x = 0
            y += 1
        x = canvas.put(x + 1, y, text, look.text)


def _outcomes(view: InspectorView, state: int, action: int) -> list[str]:
    model = view.world.model
    chances = Counter[tuple[int, float]]()
    for outcome in np.flatnonzero(model.probability[state, action]):
        where = (state, action, outcome)
        chances[model.next_state[where], model.reward[where]] += model.probability[where]
    texts = []
    for (arrival, reward), chance in chances.items():
        pays = f", reward {reward:g}" if reward else ""
        texts.append(f"{view.world.state_name(arrival)} ({chance:.0%}{pays})")
    return [f"{text}," for text in texts[:-1]] + texts[-1:]


def draw_cell(canvas: Canvas, view: InspectorView) -> None:
    look = canvas.look
    beside = canvas.height < 8
    cell = f"Q({view.state},{view.world.symbols[view.action]})"
    canvas.heading(
        [(cell, look.strong), (" over time", look.text), (", Q* dotted" * bool(view.optimum), look.dim)], x=int(beside)
    )
    if beside:
        x = canvas.width - _UPDATES_WIDTH
        y = 0
        chart = Region(7, 1, x - 9, canvas.height - 1)
    else:
        x = 0
        y = canvas.height - min(6, canvas.height // 2)
        chart = Region(6, 1, canvas.width - 7, y - 1)
    _draw_chart(canvas, view, chart)
    canvas.heading([(" " * beside + "Its recent updates", look.strong)], x=x - beside, y=y)
    for row, line in enumerate(_updates(view, look), start=y + 1):
        canvas.write(x, row, line)


def _draw_chart(canvas: Canvas, view: InspectorView, area: Region) -> None:
    look = canvas.look
    optimal = view.optimum.q[view.state, view.action] if view.optimum else np.nan
    values = np.append(view.values, optimal)
    finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    axes = Axes(area, max(1, view.episodes[-1]), finite.min(), finite.max())
    for y, value in ((area.bottom - 1, axes.y_min), (area.y, axes.y_max)):
        canvas.put(area.x - 6, y, f"{number(value, 5):>5}", look.dim)
    draw_line(canvas, axes, np.array([0, axes.x_max]), np.array([optimal, optimal]), look.good, dotted=True)
    draw_line(canvas, axes, view.episodes, view.values, look.curve)


def _updates(view: InspectorView, look: Look) -> list[list[Piece]]:
    lines: list[list[Piece]] = []
    for write in view.updates:
        change = f"{number(write.old, 6, 4):>6} {look.becomes} {number(write.new, 6, 4):<6}"
        label = f"{view.tables[write.table]} " if write.table else ""
        lines.append(
            [
                (f"step {write.step:,}  {label}", look.dim),
                (change, look.text),
                ("" if write.via is None else f" via {write.via}", look.dim),
            ]
        )
    return lines or [[("None yet." if view.is_complete else "Pause to find them.", look.dim)]]
