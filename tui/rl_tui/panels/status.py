"""The status line: ε, α, γ and the speed, and a timeline with the present and the bookmarks."""

import math

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.look import Look
from rl_tui.panels.snapshot import Snapshot
from rl_tui.session.pace import FLAT_OUT
from rl_tui.session.session import Session
from rl_tui.text_width import text_width
from rl_tui_agents.experience.steps import BY_VISITS
from rl_tui_agents.explain.digits import Digits
from rl_tui_agents.notation import count, plural, rate
from rl_tui_agents.timeline.timeline import Kind
from rl_tui_agents.training.schedules import CONSTANT, GLIE, Schedule

_EASY_SPEED = 300  # steps a second; so few are seldom out of reach
_ALPHA_WIDTH = 6  # while α changes, so that the rest of the line holds still
_SHORTEST_TIMELINE = 5


class StatusView:
    """The parameters, the speed and the timeline."""

    def __init__(self, now: Snapshot) -> None:
        session, run = now.session, now.run
        self.settings = run.settings
        self.parameters = run.parameters
        self.alpha = _alpha(now)
        self.pinned = frozenset(session.learner.pins if run.settings else ())
        self.speed = _speed(session)
        self.is_automatic = session.is_automatic
        self.is_compiling = session.is_compiling and not session.lesson  # a lesson's caption says so itself
        self.breakpoints = session.workspace.fitting_breakpoints
        self.faults = session.source.faults
        self.steps = run.steps
        self.end = session.workspace.furthest_step
        self.bookmarks = list(session.timeline.bookmarks)
        # The timeline's right end. A bookmark lies beyond `end` while a user's agent replays.
        self.last_step = max([self.end, *self.bookmarks])


def _alpha(now: Snapshot) -> str:
    """Return α digit for digit as in the formula on show, unless the user has changed it since."""
    changes = now.session.timeline.changes
    has_changed = any(change.step == now.run.steps and change.kind == Kind.ALPHA for change in changes)
    if now.explanation and not has_changed:
        for term in now.explanation.terms:
            if term.symbol == "α":
                return term.value
    alpha = now.run.parameters.alpha
    return "" if math.isnan(alpha) or alpha == BY_VISITS else Digits().factor(round(alpha, 12))


def _speed(session: Session) -> str:
    """Return the speed that the run really has. One that was only asked for may be out of reach."""
    speed, measured = session.speed, session.pace.measured
    if speed == FLAT_OUT:
        return "max speed"
    if measured and not measured.keeps_up:
        speed = min(measured.speed, speed)
    figure = f"{speed:.1f}" if 0 < speed < 1 else count(speed, 5)
    words = "1 step/s" if figure == "1" else f"{figure} steps/s"
    return words if measured or speed <= _EASY_SPEED else f"up to {words}"


def _trend(schedule: Schedule, value: float) -> str:
    if schedule.kind == CONSTANT or (schedule.kind != GLIE and value == schedule.end):
        return ""
    return " decaying" if schedule.end < schedule.start else " rising"


def _epsilon_pieces(view: StatusView, look: Look) -> list[Piece]:
    settings, epsilon = view.settings, view.parameters.epsilon
    if math.isnan(epsilon) or (settings and settings.algorithm.has_preferences):
        return []
    pieces: list[Piece] = [("ε ", look.dim), (rate(epsilon), look.text)]
    if settings and settings.exploration != "epsilon-greedy":
        pieces.append((f" {settings.exploration}", look.text))
    if "epsilon" in view.pinned:
        pieces.append((" pinned", look.notice))
    elif settings:
        pieces.append((_trend(settings.epsilon, epsilon), look.dim))
    return [*pieces, ("  ", look.text)]


def _alpha_pieces(view: StatusView, look: Look) -> list[Piece]:
    settings = view.settings
    alpha = "1/visits" if view.parameters.alpha == BY_VISITS else view.alpha
    if not alpha or (settings and not settings.algorithm.has_step_size):
        return []
    if "alpha" in view.pinned:
        return [("α ", look.dim), (alpha, look.text), (" pinned  ", look.notice)]
    width = _ALPHA_WIDTH if settings and settings.alpha.kind != CONSTANT else 0
    return [("α ", look.dim), (f"{alpha:<{width}}  ", look.text)]


def _pieces(view: StatusView, look: Look) -> list[Piece]:
    pieces = _epsilon_pieces(view, look) + _alpha_pieces(view, look)
    if not math.isnan(view.parameters.gamma):
        pieces += [("γ ", look.dim), (f"{view.parameters.gamma:g}  ", look.text)]
    pieces.append((f"{view.speed} auto" if view.is_automatic else view.speed, look.dim))
    if view.breakpoints:
        pieces.append((f"  break ×{len(view.breakpoints)}", look.bad))
    if view.faults:
        pieces.append((f"  {plural(view.faults, 'fault')}", look.bad))
    if view.is_compiling:
        pieces.append(("  compiling", look.notice))
    return pieces


def _timeline_columns(pieces: list[Piece], look: Look, width: int) -> range:
    """Return the timeline's columns, or none if the words leave too few."""
    used = sum(text_width(look.spell(text)) for text, _ in pieces)
    columns = range(max(used + 3, width - max(22, width // 3)), width - 1)
    return columns if len(columns) >= _SHORTEST_TIMELINE else range(0)


def draw(canvas: Canvas, view: StatusView) -> None:
    look = canvas.look
    pieces = _pieces(view, look)
    canvas.write(1, 0, pieces)
    columns = _timeline_columns(pieces, look, canvas.width)
    if not (columns and view.last_step):
        return

    def column_of(step: int) -> int:
        return columns[step * (len(columns) - 1) // view.last_step]  # only the last step reaches the last column

    is_in_past = view.steps < view.end
    canvas.put(columns.start, 0, "·" * len(columns), look.dim)
    canvas.put(
        columns.start, 0, "━" * (column_of(view.steps) - columns.start), look.notice if is_in_past else look.rule
    )
    for bookmark in view.bookmarks:
        canvas.put(column_of(bookmark), 0, "◆", look.key)
    canvas.put(column_of(view.steps), 0, "●", look.notice if is_in_past else look.dim)


def step_at(view: StatusView, look: Look, width: int, x: int) -> int | None:
    """Return the step that the timeline has in this column, if the column is part of it."""
    columns = _timeline_columns(_pieces(view, look), look, width)
    return view.last_step * columns.index(x) // (len(columns) - 1) if x in columns else None
