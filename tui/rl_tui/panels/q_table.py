"""The Q-table. It keeps the rows of the last update in view, unless the user has scrolled."""

from bisect import bisect_left
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from rich.style import Style

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.look import Look
from rl_tui.panels.narration import action_name
from rl_tui.panels.snapshot import Snapshot
from rl_tui.text_width import rjust, shorten, text_width
from rl_tui_agents.experience.steps import Q_TABLE, Cell
from rl_tui_agents.notation import count, number
from rl_tui_agents.worlds.world import World

_LEAST_CELL_WIDTH = 7
_MOST_CELL_WIDTH = 11
_VISITS_WIDTH = 5
_BREAK = -1  # stands for the rows that are left out between two windows
_ROWS_FOR_A_LEGEND = 13
_ROUNDING = 1e-14  # so small a share of its row's largest value is all that rounding leaves of a 0


class TableView:
    """The agent's tables, with the cells of the last update."""

    def __init__(self, now: Snapshot) -> None:
        run, scene = now.run, now.agent.world
        self.world = run.world
        self.tables = {label: table.copy() for label, table in run.tables().items()}
        acted_on, *others = self.tables
        self.labels = [*others, acted_on]  # in the order of a state's rows
        self.q = run.q.copy()
        self.visits = scene.visits
        self.explanation = now.explanation
        self.last_step = step = scene.last_step
        self.agent = scene.agent  # its state
        self.inspected = now.cell
        # The state and action that must be in view.
        self.focus = now.cell or ((step.transition.state, step.transition.action) if step else (self.agent, 0))


def visible_rows(top: int, height: int, total: int, wanted: list[range]) -> list[int]:
    """Return a window near `top` that holds the wanted rows, or two around a _BREAK if they lie too far apart."""
    if wanted:
        first = min(wanted, key=min)
        last = max(wanted, key=min)
        if last.stop - first.start > height and first != last:
            upper = min((height - 1) // 2, last.start - first.start)
            start = max(first.start + upper, min(last.start, total - (height - 1 - upper)))
            return [*range(first.start, first.start + upper), _BREAK, *range(start, total)][:height]
        top = min(max(top, last.stop - height), first.start)
    top = max(0, min(top, total - height))
    return list(range(top, min(total, top + height)))


@lru_cache(maxsize=4)
def _longest_name(world: World) -> int:
    states = world.playable if world.offered is not None or world.naming else [world.n_states - 1]
    return max(text_width(world.state_name(state)) for state in states)


class _Columns(NamedTuple):
    """How the table's width is shared out."""

    label_width: int
    cell_width: int
    actions: list[int]  # those in view

    @property
    def end(self) -> int:
        return self.label_width + self.cell_width * len(self.actions)


def _columns(view: TableView, width: int) -> _Columns:
    """Return the columns that fit: the action in focus and that state's best one, and then the first of the others."""
    n_actions = view.world.n_actions
    label_width = max(5, _longest_name(view.world) + (2 if len(view.tables) > 1 else 1))
    room = width - label_width
    if room - _VISITS_WIDTH >= n_actions * _LEAST_CELL_WIDTH:  # the actions matter more than the visits
        room -= _VISITS_WIDTH
    state, action = view.focus
    best = int(view.q[state].argmax())
    actions = list(dict.fromkeys([action, best, *range(n_actions)]))[: max(1, room // _LEAST_CELL_WIDTH)]
    cell_width = max(_LEAST_CELL_WIDTH, min(_MOST_CELL_WIDTH, (room - 2) // len(actions)))
    return _Columns(label_width, cell_width, sorted(actions))


class QTable:
    """The table's panel, which remembers how it is scrolled and which cells it drew where."""

    def __init__(self) -> None:
        self.follows_agent = True
        self._top = 0
        self._states: dict[int, int] = {}  # by line
        self._columns = _Columns(0, 1, [0])

    def scroll(self, rows: int) -> None:
        self.follows_agent = False
        self._top += rows

    def cell_at(self, x: int, y: int) -> tuple[int, int] | None:
        label_width, cell_width, actions = self._columns
        place = max(0, min((x - label_width) // cell_width, len(actions) - 1))
        return (self._states[y], actions[place]) if y in self._states else None

    def draw(self, canvas: Canvas, view: TableView) -> None:
        states, labels = view.world.playable, view.labels
        total = len(states) * len(labels)
        heading_rows = 2 if canvas.height >= min(total + 2, _ROWS_FOR_A_LEGEND) else 1
        wanted = _rows_in_focus(view) if self.follows_agent else []
        rows = visible_rows(self._top, canvas.height - heading_rows, total, wanted)
        self._top = rows[0] if rows else 0
        self._columns = _columns(view, canvas.width)
        self._states = {}
        _draw_heading(canvas, view, self._columns, heading_rows)
        for y, row in enumerate(rows, start=heading_rows):
            if row == _BREAK:
                canvas.put(0, y, "···", canvas.look.dim)
                continue
            state = self._states[y] = states[row // len(labels)]
            label = labels[row % len(labels)]
            _draw_row_ends(canvas, view, self._columns, y, state, label)
            _draw_cells(canvas, view, self._columns, y, state, label)
        if 0 < len(rows) < total and self._columns.end < canvas.width:
            _draw_scrollbar(canvas, heading_rows, len(rows), self._top / total, (max(rows) + 1) / total)


def _rows_in_focus(view: TableView) -> list[range]:
    states = {view.focus[0]} if view.inspected else {view.focus[0], view.agent}
    depth = len(view.tables)
    places = [bisect_left(view.world.playable, state) for state in states if view.world.can_act_in(state)]
    return [range(place * depth, (place + 1) * depth) for place in places]


def _draw_heading(canvas: Canvas, view: TableView, columns: _Columns, rows: int) -> None:
    """Draw the title and the actions. In a single row, the actions stand in the rule, and there is no legend."""
    look, world = canvas.look, view.world
    y = rows - 1
    name = "H, π" if "π" in view.tables else "Q-table"
    legend: list[Piece] = [("●written", look.written_ink), (" ○read", look.read_ink), (" *best", look.dim)]
    if not world.has_actions:
        name, legend = "Values", legend[:1]
    if len(columns.actions) < world.n_actions:
        legend = [(f"{len(columns.actions)} of {world.n_actions} actions", look.dim)]
    canvas.heading([(name, look.strong)], legend if rows > 1 else None)
    if rows > 1:
        canvas.put(columns.label_width - 2, y, "s", look.dim)
    for place, action in enumerate(columns.actions):
        middle = columns.label_width + place * columns.cell_width + (columns.cell_width - 1) // 2
        title = shorten(action_name(world.actions[action]), columns.cell_width - 1)
        end = canvas.put(middle - 1 - (text_width(title) - 1) // 2, y, f" {title} ", look.text)
    if canvas.width - columns.end >= _VISITS_WIDTH:
        canvas.write_right(y, [(" visits" if end + 6 + y <= canvas.width else " n", look.dim)], margin=y)


def _draw_scrollbar(canvas: Canvas, top: int, height: int, start: float, end: float) -> None:
    """Draw a bar that marks the share of the table from `start` to `end`."""
    for y in range(height):
        is_in_view = y + 1 > start * height and y < end * height
        mark, style = ("┃", canvas.look.dim) if is_in_view else ("│", canvas.look.rule)
        canvas.put(canvas.width - 1, top + y, mark, style)


def _draw_row_ends(canvas: Canvas, view: TableView, columns: _Columns, y: int, state: int, label: str) -> None:
    """Draw the table's name, and in a state's first row also the state's name and its visits."""
    look, width = canvas.look, columns.label_width
    if label != view.labels[0]:
        canvas.put(0, y, rjust(label, width), look.dim)
        return
    name = view.world.state_name(state)
    name += f" {label}" if len(view.tables) > 1 else " "
    canvas.put(0, y, rjust(name, width), look.trail if state == view.agent else look.text)
    if canvas.width - columns.end >= _VISITS_WIDTH:
        visits = count(view.visits[state].sum(), min(9, canvas.width - columns.end - 2))
        canvas.write_right(y, [(visits, look.dim)], margin=1)


def _draw_cells(canvas: Canvas, view: TableView, columns: _Columns, y: int, state: int, label: str) -> None:
    label_width, cell_width, actions = columns
    table = list(view.tables).index(label)
    values = view.tables[label][state].tolist()
    is_offered = view.world.available[state].tolist()
    # Only the first table is acted on, and a row of equal values has no best.
    has_best = table == Q_TABLE and min(compress(values, is_offered)) < max(values)
    room = min(6, cell_width - 2)
    rounding_error = _ROUNDING * max(map(abs, compress(values, is_offered)))
    for place, action in enumerate(actions):
        if is_offered[action]:
            value = values[action]
            is_best = has_best and value == max(values)
            before, after, style = _marks(view, canvas.look, Cell(table, state, action), value, is_best)
            text = count(value, room) if isinstance(value, int) else number(value, room, min(4, room - 2))
            if 0 < abs(value) < rounding_error < 1:
                text = "~0"
            x = label_width + place * cell_width + (cell_width - room - 2) // 2
            canvas.put(x, y, f"{before}{text:^{room}}{after}", style)


def _marks(view: TableView, look: Look, cell: Cell, value: float, is_best: bool) -> tuple[str, str, Style]:
    """Return the marks before and after a cell's number, and its style."""
    star = "*" if is_best else " "
    if cell[1:] == view.inspected:
        return "›", "‹", look.badge
    if explanation := view.explanation:
        if cell == explanation.written:
            return "◉" if cell in explanation.read else "●", star, look.written
        if cell in explanation.read:
            return "○", star, look.read
        if cell.table == Q_TABLE and cell[1:] in explanation.touched:
            return "^", star, look.written_ink
        if cell in explanation.compared:
            return " ", star, look.read_ink
    if is_best:
        return " ", star, look.strong
    return " ", star, look.text if value else look.dim
