"""Going through a lesson. Each caption shows the same moment, whatever the user has done in between."""

from typing import NamedTuple

from rl_tui.control.session import Session
from rl_tui.lessons import Caption, Lesson
from rl_tui_agents import Run
from rl_tui_agents.comparison.variants import shared_choices
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.debugging.timeline import Timeline


class Page(NamedTuple):
    title: str
    number: int
    total: int
    text: str
    overlay: str
    shows_played: bool


class Teacher:
    def __init__(self, lesson: Lesson, session: Session) -> None:
        self._lesson, self._session, self._index = lesson, session, 0
        self._run: Run | None = None  # the one that the lesson started
        self._reached: dict[tuple[Breakpoint, ...], int] = {}  # the step at which a route ended in it
        self.turn(0)

    @property
    def caption(self) -> Caption:
        return self._lesson.captions[self._index]

    @property
    def page(self) -> Page:
        return Page(
            self._lesson.title,
            self._index + 1,
            len(self._lesson.captions),
            self.caption.text,
            self.caption.overlay,
            self.caption.shows_played,
        )

    def turn(self, pages: int) -> None:
        session = self._session
        if not 0 <= self._index + pages < len(self._lesson.captions):
            session.say(
                "That was the last caption. Every key still works." if pages > 0 else "This is the first."
            )
            return
        self._index += pages
        caption, on_show = self.caption, [timeline.run.settings for timeline in session.workspace.on_show]
        if session.run is not self._run or session.timeline.changes or on_show != caption.agents:
            first, *others = map(Run, caption.agents)
            session.start(first, "")
            session.workspace.choices = shared_choices(caption.agents)
            session.workspace.rivals, self._run, self._reached = (
                [Timeline(run) for run in others],
                first,
                {(): 0},
            )
        session.halt()
        session.say("")
        done = max(
            length for length in range(caption.known + 1) if tuple(caption.route[:length]) in self._reached
        )
        session.timeline.seek(self._reached[tuple(caption.route[:done])])
        self._go_on(done)

    def _go_on(self, done: int) -> None:
        session, caption = self._session, self.caption
        self._reached[tuple(caption.route[:done])] = session.run.steps
        session.say("")
        if done == len(caption.route):
            if caption.plays:
                session.toggle_playback()
            return
        stop = caption.route[done]
        if session.finished or stop.value <= {"step": session.run.steps, "episode": session.run.episodes}.get(
            stop.kind, -1
        ):
            self._go_on(done + 1)
        else:
            session.run_until(
                stop, caption.speed if done >= caption.known else None, lambda: self._go_on(done + 1)
            )


def turn_page(session: Session, pages: int) -> None:
    if session.teacher:
        session.teacher.turn(pages)
    else:
        session.say("No lesson is open. rl-tui lesson lists them.")
