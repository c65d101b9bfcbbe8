"""The past of the inspected cell: a chart of its value, and its latest updates."""

from weakref import WeakKeyDictionary

import numpy as np
from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.chart import Axes, Chart
from rl_tui.panels.inspector import table_letter
from rl_tui.panels.snapshot import Snapshot
from rl_tui.text_width import text_width
from rl_tui_agents.explain.digits import digits_apart
from rl_tui_agents.timeline.cell_history import Write, logged_writes, recent_writes
from rl_tui_agents.timeline.timeline import Timeline

_UPDATES_SHOWN = 5
_REPLAY_UP_TO_SPEED = 60  # steps a second
_ROWS_FOR_A_CHART = 8
_WIDTH_FOR_WORDS = 38

# Finding a cell's updates takes a replay, so the last answer is kept, with what it depends on.
_last_found = WeakKeyDictionary[Timeline, tuple[object, list[Write]]]()


class CellView:
    """One cell of the table, over time."""

    def __init__(self, now: Snapshot, state: int, action: int) -> None:
        session, run, optimum = now.session, now.run, now.agent.world.optimum
        points = slice(run.now["curve_points"])
        self.has_actions = run.world.has_actions
        self.letter = table_letter(run)
        symbol = f",{run.world.symbols[action]}" if self.has_actions else ""
        self.name = f"{self.letter}({run.world.state_name(state)}{symbol})"  # such as Q(4,←)
        self.series = now.agent.series
        self.episodes = np.append(run.records.curve.episodes[points], run.episodes)
        self.values = np.append(run.records.curve.q[points, state, action], run.q[state, action])
        self.optimal = optimum.q[state, action] if optimum and not run.has_preferences else None
        self.tables = tuple(run.tables())
        # Older updates are not searched for while the run is racing.
        is_slow = session.speed <= _REPLAY_UP_TO_SPEED and (run.is_compiled or session.learner.variant.is_compilable)
        self.is_complete = session.paused or bool(session.playback) or is_slow
        self.updates = _updates(session.timeline, state, action, self.is_complete)[::-1]  # newest first


def view_of(now: Snapshot) -> CellView | None:
    return CellView(now, *now.cell) if now.cell else None


def _updates(timeline: Timeline, state: int, action: int, may_replay: bool) -> list[Write]:
    run = timeline.run
    if not may_replay:
        return logged_writes(run, state, action)[-_UPDATES_SHOWN:]
    cell = (state, action)
    version = (run, timeline.changes[-1:], cell, run.records.visits[cell], run.q[cell].tobytes())
    if timeline not in _last_found or _last_found[timeline][0] != version:
        _last_found[timeline] = (version, recent_writes(timeline, state, action, _UPDATES_SHOWN))
    return _last_found[timeline][1]


def draw(canvas: Canvas, view: CellView) -> None:
    look = canvas.look
    y = 0
    if canvas.height >= _ROWS_FOR_A_CHART:
        y = canvas.height - min(_UPDATES_SHOWN + 1, canvas.height // 2)
        canvas.heading([(view.name, look.strong), (" over time", look.dim)])
        _draw_chart(canvas, view, Region(0, 1, canvas.width, y - (2 if y > 8 else 1)))
    title = f"Recent updates of {view.name}"
    canvas.heading([("Its recent updates" if y or text_width(title) > canvas.width else title, look.strong)], y=y)
    step = "step " if canvas.width >= _WIDTH_FOR_WORDS else ""
    if not view.updates:
        canvas.put(0, y + 1, "None yet." if view.is_complete else "Pause to find them.", look.dim)
    for row, write in enumerate(view.updates, start=y + 1):
        digits = digits_apart(write.old, write.new)
        table = f"{view.tables[write.table]} " if write.table else ""
        x = canvas.put(0, row, f"{step}{write.step:,}  {table}", look.dim)
        x = canvas.put(x, row, f"{digits.value(write.old)} {look.becomes} {digits.value(write.new)}", look.text)
        via = f" via {write.via}"
        if write.via is not None and view.has_actions and x + len(via) <= canvas.width:
            canvas.put(x, row, via, look.dim)


def _draw_chart(canvas: Canvas, view: CellView, box: Region) -> None:
    values = np.append(view.values, [] if view.optimal is None else view.optimal)
    finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    chart = Chart(canvas, box, Axes(max(1, view.episodes[-1]), finite.min(), finite.max()), name_width=2)
    if view.optimal is not None and np.isfinite(view.optimal):
        chart.level(view.optimal, "Q*")
    chart.curve(view.episodes, view.values, canvas.look.series_paint(view.series), view.letter, smooth=False)
    chart.draw()
