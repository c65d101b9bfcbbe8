"""The Q-table. It keeps the rows of the last update in view, unless the user has scrolled."""

from bisect import bisect_left
from typing import NamedTuple

from rich.style import Style
from textual import events

from rl_tui.control.frame import Frame
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.look import Look
from rl_tui.widgets.messages import CellClicked
from rl_tui.widgets.panel import Panel
from rl_tui_agents.algorithms.explanation import Cell
from rl_tui_agents.notation import count, number
from rl_tui_agents.worlds.world import NO_STANDING

HEADING_ROWS = 2
_LEAST_CELL_WIDTH = 7
_VISITS_WIDTH = 5
_BREAK = -1


def visible_rows(top: int, height: int, total: int, wanted: list[range]) -> list[int]:
    """A window near `top` that holds the wanted rows, or two around a _BREAK if they lie too far apart."""
    if wanted:
        first, last = min(wanted, key=min), max(wanted, key=min)
        if last.stop - first.start > height and first != last:
            upper = min((height - 1) // 2, last.start - first.start)
            start = max(first.start + upper, min(last.start, total - (height - 1 - upper)))
            return [*range(first.start, first.start + upper), _BREAK, *range(start, total)][:height]
        top = min(max(top, last.stop - height), first.start)
    top = max(0, min(top, total - height))
    return list(range(top, min(total, top + height)))


class _Columns(NamedTuple):
    label_width: int
    cell_width: int
    actions: range  # those in view

    @classmethod
    def fitting(cls, frame: Frame, width: int) -> "_Columns":
        n_actions, step = frame.world.n_actions, frame.last_step
        label_width = max(4, len(str(frame.world.n_states - 1)) + (1 if len(frame.tables) == 1 else 2))
        room = width - label_width - _VISITS_WIDTH
        shown = max(1, min(n_actions, room // _LEAST_CELL_WIDTH))
        focus = frame.inspection.action if frame.inspection else step.transition.action if step else 0
        first = max(0, focus + 1 - shown)
        return cls(
            label_width, min(11, max(_LEAST_CELL_WIDTH, (room - 2) // shown)), range(first, first + shown)
        )

    @property
    def end(self) -> int:
        return self.label_width + self.cell_width * len(self.actions)


class QTable(Panel):
    def __init__(self, look: Look) -> None:
        super().__init__(look)
        self.following = True
        self._top = 0
        self._rows: list[int] = []

    def scroll_rows(self, rows: int) -> None:
        self.following = False
        self._top += rows
        self.redraw()

    def scroll_pages(self, pages: int) -> None:
        self.scroll_rows(pages * max(1, self.size.height - HEADING_ROWS - 1))

    def follow(self) -> None:
        self.following = True
        self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.scroll_rows(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.scroll_rows(-1)

    def on_click(self, click: events.Click) -> None:
        line = click.y - HEADING_ROWS
        if self.frame and 0 <= line < len(self._rows) and self._rows[line] != _BREAK:
            label_width, cell_width, actions = _Columns.fitting(self.frame, self.size.width)
            place = max(0, min((click.x - label_width) // cell_width, len(actions) - 1))
            state = self.frame.world.playable[self._rows[line] // len(self.frame.tables)]
            self.post_message(CellClicked(state, actions[place]))

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, states, labels = self.look, frame.world.playable, list(frame.tables)
        total = len(states) * len(labels)
        rows = visible_rows(self._top, canvas.height - HEADING_ROWS, total, self._wanted_rows(frame))
        self._top, self._rows = rows[0] if rows else 0, rows

        legend: list[Piece] = [("[written]", look.written), (" ", look.text), ("(read)", look.read)]
        last: Piece = (" *best", look.dim)
        if frame.explanation and frame.explanation.touched:
            last = (f" +{frame.explanation.touched_by}", look.written_ink)
        if canvas.width_of([*legend, last]) + len("Q-table  ") > canvas.width:
            del legend[1:]
        hint: list[Piece] = [("f", look.key), (" follows the agent", look.dim)]
        canvas.heading([("Q-table", look.strong)], [*legend, last] if self.following else hint)
        columns = _Columns.fitting(frame, canvas.width)
        arrows = "".join(f"{frame.world.arrows[action]:^{columns.cell_width}}" for action in columns.actions)
        canvas.put(0, 1, f"{'s':>{columns.label_width - 1}} {arrows}", look.dim)
        canvas.write_right(1, [("visits", look.dim)], margin=1)

        for y, row in enumerate(rows, start=HEADING_ROWS):
            if row == _BREAK:
                canvas.put(0, y, "···", look.dim)
            else:
                self._draw_row(
                    canvas, frame, y, states[row // len(labels)], labels[row % len(labels)], columns
                )
        if 0 < len(rows) < total:
            self._draw_scrollbar(canvas, len(rows), self._top / total, (max(rows) + 1) / total)

    def _draw_scrollbar(self, canvas: Canvas, height: int, start: float, end: float) -> None:
        for y in range(height):
            in_view = y + 1 > start * height and y < end * height
            mark, style = ("┃", self.look.dim) if in_view else ("│", self.look.rule)
            canvas.put(canvas.width - 1, y + HEADING_ROWS, mark, style)

    def _wanted_rows(self, frame: Frame) -> list[range]:
        if not self.following:
            return []
        focus = {frame.agent, frame.last_step.transition.state} if frame.last_step else {frame.agent}
        focus = {frame.inspection.state} if frame.inspection else focus
        playable, depth = frame.world.playable, len(frame.tables)
        places = [
            bisect_left(playable, state) for state in focus if frame.world.tiles[state] not in NO_STANDING
        ]
        return [range(place * depth, (place + 1) * depth) for place in places]

    def _draw_row(
        self, canvas: Canvas, frame: Frame, y: int, state: int, label: str, columns: _Columns
    ) -> None:
        look, labels, (label_width, cell_width, actions) = self.look, list(frame.tables), columns
        if label == labels[0]:
            name = (
                f"{state:>{label_width - 1}}" if len(labels) == 1 else f"{state:>{label_width - 2}} {label}"
            )
            canvas.put(0, y, name, look.agent if state == frame.agent else look.text)
            visits = count(frame.visits[state].sum(), min(9, canvas.width - columns.end - 2))
            canvas.write_right(y, [(visits, look.dim)], margin=1)
        else:
            canvas.put(0, y, f"{label:>{label_width}}", look.dim)

        values = frame.tables[label][state].tolist()
        # Only the last table is acted on, and a row of equal values has no best.
        best = max(values) if label == labels[-1] and min(values) < max(values) else None
        room = min(6, cell_width - 2)
        for place, action in enumerate(actions):
            value = values[action]
            (before, after), style = self._marks(frame, Cell(label, state, action), value, value == best)
            x = label_width + place * cell_width + (cell_width - room - 2) // 2
            text = count(value, room) if isinstance(value, int) else number(value, room, min(4, room - 2))
            canvas.put(x, y, f"{before}{text:^{room}}{after}", style)

    def _marks(self, frame: Frame, cell: Cell, value: float, is_best: bool) -> tuple[tuple[str, str], Style]:
        look, explanation = self.look, frame.explanation
        plain = (" ", "*" if is_best else " ")
        if frame.inspection and cell[1:] == frame.inspection[:2]:
            return ("›", "‹"), look.cursor
        if explanation and cell == explanation.written:
            return ("[", ")" if cell in explanation.read else "]"), look.written
        if explanation and cell in explanation.read:
            return ("(", ")"), look.read
        if explanation and cell.table == "Q" and cell[1:] in explanation.touched:
            return ("+", plain[1]), look.written_ink
        if explanation and cell in explanation.compared:
            return plain, look.read_ink
        return plain, look.strong if is_best else look.text if value else look.dim
