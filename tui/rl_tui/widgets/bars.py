"""The lines at the top and bottom of the main screen."""

from textual.events import Click

from rl_tui.control.frame import Frame
from rl_tui.control.pace import FLAT_OUT
from rl_tui.widgets.canvas import Canvas, Piece, narrow
from rl_tui.widgets.look import Look
from rl_tui.widgets.messages import StepClicked
from rl_tui.widgets.panel import Panel
from rl_tui_agents.notation import count, rate
from rl_tui_agents.training.schedules import CONSTANT, GLIE, Schedule

# The most needed come first, and as many as fit are shown.
_HINTS = (
    ("n", "step"),
    ("b", "back"),
    ("a", "algorithm"),
    ("+/-", "ε"),
    ("[/]", "speed"),
    ("o", "overlay"),
    ("i", "inspect"),
    ("x", "break"),
    ("d", "diagnose"),
    ("g", "greedy play"),
    ("r", "restart"),
)


def spell_hints(hints: list[tuple[str, str]], look: Look) -> list[Piece]:
    return [piece for key, does in hints for piece in ((key, look.key), (f" {does}  ", look.dim))]


class TitleBar(Panel):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look = self.look
        state = "PAUSED" if frame.paused else "PLAYING" if frame.playback else ""
        right: list[Piece] = [
            (f" {state} " if state else "", look.badge if frame.paused else look.won),
            ("  episode ", look.dim),
            (f"{frame.episodes:,}", look.strong),
            ("  step ", look.dim),
            (f"{frame.steps:,}", look.strong),
        ]
        x = canvas.put(
            1,
            0,
            "Side by side" if frame.rivals and not frame.inspection else narrow(frame.algorithm.title)[:28],
            look.strong,
        )
        if (
            frame.steps < frame.end
            and x + canvas.width_of(right) + len(f" of {frame.end:,}") + 2 <= canvas.width
        ):
            right.append((f" of {frame.end:,}", look.notice))
        room = canvas.width - x - canvas.width_of(right) - 5
        title = narrow(frame.world.title)
        for name in (title, title.partition(" ")[2]):
            if 0 < len(name) <= room:
                canvas.put(x, 0, f" · {name}", look.dim)
                break
        canvas.write_right(0, right, margin=1)


def _extent(frame: Frame) -> int:
    """A bookmark lies beyond the latest step while a user's agent replays."""
    return max([frame.end, *frame.bookmarks])


class StatusBar(Panel):
    """The knobs, and the timeline with the present and the bookmarks."""

    _bar = range(0)

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, settings, parameters = self.look, frame.settings, frame.parameters
        kind = "" if settings.exploration == "epsilon-greedy" else f" {settings.exploration}"
        speed = "max speed" if frame.speed == FLAT_OUT else f"{count(frame.speed, 5)} steps/s"
        pieces: list[Piece] = [
            (f"ε {rate(parameters.epsilon)}", look.strong),
            (kind, look.text),
            self._trend(frame, "epsilon", settings.epsilon, parameters.epsilon),
            ("" if frame.algorithm.is_optimistic else f"  α {rate(parameters.alpha)}", look.text),
            (" pinned" if "alpha" in frame.pinned else "", look.notice),
            (f"  γ {parameters.gamma:g}", look.text),
            (f"  {speed.replace('1 steps', '1 step') if frame.speed == 1 else speed}", look.text),
            (" auto" if frame.auto_speed else "", look.dim),
            (f"  break ×{len(frame.breakpoints)}" if frame.breakpoints else "", look.bad),
        ]
        used = canvas.write(1, 0, pieces)
        self._bar = range(max(used + 2, canvas.width - max(22, canvas.width // 3)), canvas.width - 1)
        self._draw_timeline(canvas, frame)

    def _draw_timeline(self, canvas: Canvas, frame: Frame) -> None:
        look, bar = self.look, self._bar
        if len(bar) < 5 or not _extent(frame):
            return

        def column(step: int) -> int:
            # Rounding down keeps the last column for the latest step alone.
            return bar[step * (len(bar) - 1) // _extent(frame)]

        in_past = frame.steps < frame.end
        canvas.put(bar.start, 0, "·" * len(bar), look.dim)
        canvas.put(
            bar.start, 0, "━" * (column(frame.steps) - bar.start), look.notice if in_past else look.rule
        )
        for bookmark in frame.bookmarks:
            canvas.put(column(bookmark), 0, "◆", look.key)
        canvas.put(column(frame.steps), 0, "●", look.notice if in_past else look.dim)

    def on_click(self, click: Click) -> None:
        if self.frame and click.x in self._bar and len(self._bar) >= 5:
            self.post_message(
                StepClicked(_extent(self.frame) * self._bar.index(click.x) // (len(self._bar) - 1))
            )

    def _trend(self, frame: Frame, name: str, schedule: Schedule, value: float) -> Piece:
        if name in frame.pinned:
            return " pinned", self.look.notice
        if schedule.kind == CONSTANT or (schedule.kind != GLIE and value == schedule.end):
            return "", self.look.dim
        return " decaying" if schedule.end < schedule.start else " rising", self.look.dim


class KeyBar(Panel):
    """The main keys, or a notice in their place."""

    on_table = False  # where the inspector's cursor is

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        always = spell_hints([("?", "help"), ("q", "quit")], self.look)
        if frame.notice:
            if (
                canvas.put(1, 0, narrow(frame.notice), self.look.notice) + canvas.width_of(always)
                < canvas.width
            ):
                canvas.write_right(0, always)
            return
        hints = [("space", "run" if frame.paused else "pause"), *_HINTS]
        if frame.page:
            hints[:0] = [(",", "previous")] * (frame.page.number > 1)
            hints[:0] = [("enter", "next")] * (frame.page.number < frame.page.total)
        elif frame.algorithm.act:
            hints.insert(3, ("ctrl+r", "reload"))
        if frame.inspection:
            moves = ("↑↓ ←→", "state, action") if self.on_table else ("arrows", "state")
            moves = moves if frame.world.rows else ("↑↓ ←→", "state, action")
            hints = [
                moves,
                ("tab", "lake" if self.on_table else "table"),
                ("enter", "last write"),
                ("esc", "close"),
            ]
            hints = [hint for hint in hints if frame.world.rows or hint[0] != "tab"]
        while 1 + canvas.width_of(spell_hints(hints, self.look)) + canvas.width_of(always) > canvas.width + 1:
            hints.pop()
        canvas.write(1, 0, [*spell_hints(hints, self.look), *always])
