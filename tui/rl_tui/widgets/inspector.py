"""The inspector's two panels: one state in full, and the past of one of its cells."""

from collections import Counter

import numpy as np
from textual.geometry import Region

from rl_tui.control.frame import Frame
from rl_tui.control.inspection import Inspection
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.chart import Axes, draw_line
from rl_tui.widgets.panel import Panel
from rl_tui_agents.notation import count, number
from rl_tui_agents.worlds.world import NO_STANDING

STATE_ROWS = 8
_UPDATES_WIDTH = 43


def _starred(value: float, is_best: bool) -> str:
    return f"{number(value, 7, 4):>8}{'*' if is_best else ' '}"


class StateDetails(Panel):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        if not frame.inspection:
            return
        look, world, (state, chosen, *_) = self.look, frame.world, frame.inspection
        kind = {"C": "the cliff", "H": "a hole", "G": "the goal", "S": "the start"}.get(
            world.tiles[state], ""
        )
        canvas.heading([(f"State {state}", look.strong)], [(kind, look.dim)] if kind else None)
        if world.tiles[state] in NO_STANDING:
            canvas.put(0, 1, "The agent never acts here.", look.text)
            return
        canvas.put(0, 1, f"{'Q':>9}{'Q*':>10}{'visits':>13}", look.dim)
        values, optimum = frame.q[state], frame.optimum
        shown = min(world.n_actions, max(1, canvas.height - 4))
        for y, action in enumerate(range(world.n_actions)[max(0, chosen + 1 - shown) :][:shown], start=2):
            arrow = world.arrows[action]
            learned = _starred(values[action], values[action] == values.max() > values.min())
            optimal = (
                _starred(optimum.q[state, action], optimum.optimal[state, action])
                if optimum
                else f"{'?':>8} "
            )
            line = f"{arrow}{learned} {optimal}{count(frame.visits[state, action], 9):>11} "
            mark, style = ("›", look.cursor) if action == chosen else (" ", look.text)
            canvas.put(0, y, mark + line, style)
        if not world.known:
            return
        y = 2 + shown
        x = canvas.put(0, y, f"{world.arrows[chosen]} leads to", look.dim)
        for text in self._outcomes(frame, state, chosen):
            if x + 1 + len(text) > canvas.width:
                x, y = 0, y + 1
            x = canvas.put(x + 1, y, text, look.text)

    def _outcomes(self, frame: Frame, state: int, action: int) -> list[str]:
        model, chances = frame.world.model, Counter[tuple[int, float]]()
        for outcome in np.flatnonzero(model.probability[state, action]):
            where = (state, action, outcome)
            chances[model.next_state[where], model.reward[where]] += model.probability[where]
        names = {"H": "hole ", "G": "goal "}
        texts = []
        for (arrival, reward), chance in chances.items():
            pays = f", reward {reward:g}" if reward else ""
            texts.append(f"{names.get(frame.world.tiles[arrival], '')}{arrival} ({chance:.0%}{pays})")
        return [f"{text}," for text in texts[:-1]] + texts[-1:]


class CellHistory(Panel):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        if not (inspection := frame.inspection):
            return
        look, beside = self.look, canvas.height < 8
        cell = f"Q({inspection.state},{frame.world.arrows[inspection.action]})"
        canvas.heading(
            [(cell, look.strong), (" over time", look.text), (", Q* dotted" * bool(frame.optimum), look.dim)],
            x=int(beside),
        )
        if beside:
            x, y = canvas.width - _UPDATES_WIDTH, 0
            chart = Region(7, 1, x - 9, canvas.height - 1)
        else:
            x, y = 0, canvas.height - min(6, canvas.height // 2)
            chart = Region(6, 1, canvas.width - 7, y - 1)
        self._draw_chart(canvas, frame, inspection, chart)
        canvas.heading([(" " * beside + "Its recent updates", look.strong)], x=x - beside, y=y)
        for row, line in enumerate(self._updates(frame, inspection), start=y + 1):
            canvas.write(x, row, line)

    def _draw_chart(self, canvas: Canvas, frame: Frame, inspection: Inspection, area: Region) -> None:
        look, optimal = self.look, frame.optimum.q[inspection[:2]] if frame.optimum else np.nan
        values = np.append(inspection.values, optimal)
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        axes = Axes(area, max(1, frame.episodes), finite.min(), finite.max())
        for y, value in ((area.bottom - 1, axes.y_min), (area.y, axes.y_max)):
            canvas.put(area.x - 6, y, f"{number(value, 5):>5}", look.dim)
        draw_line(
            canvas, axes, np.array([0, axes.x_max]), np.array([optimal, optimal]), look.good, dotted=True
        )
        draw_line(canvas, axes, frame.curve.episodes, inspection.values, look.curve)

    def _updates(self, frame: Frame, inspection: Inspection) -> list[list[Piece]]:
        look, lines = self.look, list[list[Piece]]()
        several = len(frame.tables) > 1 and not frame.algorithm.writes_elsewhere
        for write in inspection.updates:
            change = f"{number(write.old, 6, 4):>6} {look.becomes} {number(write.new, 6, 4):<6}"
            label = f"{list(frame.tables)[write.table]} " if several else ""
            lines.append(
                [
                    (f"step {write.step:,}  {label}", look.dim),
                    (change, look.text),
                    ("" if write.via is None else f" via {write.via}", look.dim),
                ]
            )
        return lines or [[("None yet." if inspection.is_complete else "Pause to find them.", look.dim)]]
