"""The last line of every screen: the few keys that matter now."""

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.look import Look
from rl_tui.panels import caption
from rl_tui.panels.caption import CaptionView
from rl_tui.panels.snapshot import Snapshot
from rl_tui.pictures.registry import picture_of

Hint = tuple[str, str]  # a key, and what it does

SEARCH_AND_HELP = [("/", "search"), ("?", "help")]
_PAUSED = [("space", "run"), ("n", "step"), ("b", "back"), ("i", "inspect")]
_RUNNING = [("space", "pause"), ("a", "algorithm"), ("+/-", "ε"), ("]", "faster")]
_WHERE_THERE_IS_ROOM = [("[", "slower"), ("o", "overlay"), ("d", "diagnose"), ("g", "greedy play"), ("r", "restart")]


class KeysView:
    """What decides which keys of the main screen matter now."""

    # These two are known only to the screen, which sets them.
    is_on_table = False
    has_scrolled = False

    def __init__(self, now: Snapshot) -> None:
        session, run = now.session, now.run
        self.is_paused = session.paused
        self.is_playing = bool(session.playback)
        self.is_finished = session.finished
        self.is_inspecting = bool(now.cell)
        self.is_changeable = session.workspace.is_changeable
        self.can_reload = bool(run.users_agent)
        self.has_map = picture_of(run.world).has_map
        self.has_epsilon = not run.has_preferences
        self.caption = caption.view_of(now)
        self.own_hints = session.source.hints


def _spell_hints(hints: list[Hint], look: Look) -> list[Piece]:
    return [piece for key, does in hints for piece in ((key, look.key), (f" {does}  ", look.dim))]


def write_hints(canvas: Canvas, y: int, hints: list[Hint], always: list[Hint]) -> None:
    """Write as many of the hints as fit, from the first on. Those that are `always` shown stand on the right."""
    right = _spell_hints(always, canvas.look)
    room = canvas.width - canvas.width_of(right)
    x = 1
    for hint in hints:
        pieces = _spell_hints([hint], canvas.look)
        if x + canvas.width_of(pieces) > room + 1:
            break
        x = canvas.write(x, y, pieces)
    canvas.write(room + 1, y, right)


def lesson_hints(shown: CaptionView | None) -> list[Hint]:
    if not shown:
        return []
    onward = ("enter", "next") if shown.number < shown.total else ("/lessons", "for more")
    return [onward, (",", "previous")] if shown.number > 1 else [onward]


def draw(canvas: Canvas, view: KeysView) -> None:
    if view.caption and view.caption.shown.is_slide:
        hints = lesson_hints(view.caption)
    else:
        hints = _inspector_hints(view) if view.is_inspecting else _run_hints(view)
    write_hints(canvas, 0, hints, [*SEARCH_AND_HELP, ("q", "quit")])


def _inspector_hints(view: KeysView) -> list[Hint]:
    moves = ("arrows", "state") if view.has_map and not view.is_on_table else ("↑↓ ←→", "state, action")
    hints = [*lesson_hints(view.caption)[:1], moves, ("esc", "close")]
    if view.has_map:
        hints.append(("tab", "tiles" if view.is_on_table else "table"))
    if not view.caption:
        hints.append(("enter", "last write"))
    return hints


def _run_hints(view: KeysView) -> list[Hint]:
    first, *others = _PAUSED + _RUNNING[1:] if view.is_paused else _RUNNING + _PAUSED[1:]
    if view.is_finished and view.is_changeable and not (view.caption or view.is_playing):
        first = ("g", "greedy play")
    hints = [*lesson_hints(view.caption), first]
    if view.has_scrolled:
        hints.append(("esc", "follow the agent"))
    if view.can_reload:
        hints.append(("ctrl+r", "reload"))
    if view.own_hints and view.is_paused:
        hints += others[:2]
    hints += [*view.own_hints, *others, *_WHERE_THERE_IS_ROOM]
    useless = set() if view.is_changeable else {"a", "+/-"}
    if not view.has_epsilon:
        useless.add("+/-")
    return [hint for hint in dict.fromkeys(hints) if hint[0] not in useless]
