"""The top line: who learns where, and how far it has got."""

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.panels.card import put_on_card
from rl_tui.panels.snapshot import Snapshot
from rl_tui.text_width import shorten, text_width
from rl_tui_agents.experience.steps import StepKind
from rl_tui_agents.training.feeding import share_their_experience

_LONGEST_AGENT = 28
_SHORTEST_WORLD = 16


class TitleView:
    """The names and the counters."""

    def __init__(self, now: Snapshot) -> None:
        session, run = now.session, now.run
        self.agent = session.workspace.title
        if now.is_side_by_side:
            is_fed = share_their_experience([each.settings for each in now.agents if each.settings])
            self.agent = "Same experience" if is_fed else "Side by side"
        self.world = run.world.title
        self.is_paused = session.paused
        self.is_playing = bool(session.playback)
        self.episodes = run.episodes
        self.steps = run.steps
        self.end = session.workspace.furthest_step
        self.step_kind = run.step_kind


def draw(canvas: Canvas, view: TitleView) -> None:
    look = canvas.look
    right: list[Piece] = [
        ("  sweep " if view.step_kind == StepKind.BACKUP else "  episode ", look.dim),
        (f"{view.episodes:,}", look.strong),
        ("  step ", look.dim),
        (f"{view.steps:,}", look.strong),
    ]
    if view.is_paused or view.is_playing:
        right.insert(0, (" PAUSED " if view.is_paused else " PLAYING ", look.badge))
    x = canvas.put(1, 0, shorten(view.agent, _LONGEST_AGENT), look.strong)
    end = f" of {view.end:,}"
    if view.steps < view.end and x + canvas.width_of(right) + len(end) + 2 <= canvas.width:
        right.append((end, look.notice))
    room = canvas.width - x - canvas.width_of(right) - 5
    for name in (view.world, view.world.partition(" ")[2], shorten(view.world, max(room, _SHORTEST_WORLD))):
        if 0 < text_width(name) <= room:
            canvas.put(x, 0, f" · {name}", look.dim)
            break
    canvas.write_right(0, right, margin=1)
    put_on_card(canvas)
