"""Going through a lesson. Each caption shows the same moment, whatever the user has done in between."""

from typing import NamedTuple

from rl_tui.control.session import Session
from rl_tui.lessons import Caption, Lesson
from rl_tui.lessons.saving import as_data, from_data
from rl_tui_agents import InputError, Run
from rl_tui_agents.comparison.variants import shared_choices
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.parsing import switch, whole


class Page(NamedTuple):
    title: str
    number: int
    total: int
    text: str
    overlay: str
    shows_played: bool


class Teacher:
    """The lesson that is open, and the caption on show."""

    def __init__(self, lesson: Lesson, session: Session, index: int = 0) -> None:
        self._lesson = lesson
        self._session = session
        self._index = index
        self._data = as_data(lesson)
        self._run = session.run  # the one that follows the lesson
        self._reached: dict[tuple[Breakpoint, ...], int] = {(): 0}  # the step at which a route ended in it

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
        is_steered = session.timeline.changes or session.run.given_values is not None
        if session.run is not self._run or is_steered or on_show != caption.agents:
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
        has_arrived = done == len(caption.route)
        session.workspace.lesson = self._data | {"caption": self._index, "has_arrived": has_arrived}
        session.say("")
        if has_arrived:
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


def resume_lesson(session: Session) -> None:
    """Open the lesson of a saved run, if it has one."""
    saved = session.workspace.lesson
    if saved is None:
        return
    try:
        lesson = from_data(saved)
        index = whole(0, len(lesson.captions) - 1)(saved["caption"])
        has_arrived = switch(saved["has_arrived"])
    except (InputError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"the lesson in this saved run is damaged ({error})") from error
    session.teacher = Teacher(lesson, session, index)
    if not has_arrived:
        session.teacher.turn(0)


def turn_page(session: Session, pages: int) -> None:
    if session.teacher:
        session.teacher.turn(pages)
    else:
        session.say("No lesson is open. rl-tui lesson lists them.")
