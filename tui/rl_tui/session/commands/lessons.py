"""Going through a lesson. Each caption shows the same moment, whatever the user has done in between.

A caption's *route* is the stops from step 0 to its moment, such as `first-reward` and then `episode=50`. The step of
each stop is noted when it is reached, so turning a page seeks the last known stop and runs on from there.
"""

from rl_tui.lessons import Lesson
from rl_tui.lessons.saving import as_data, from_data
from rl_tui.session.commands.running import toggle_playback
from rl_tui.session.commands.starting import show_agents
from rl_tui.session.pace import FLAT_OUT
from rl_tui.session.session import Journey, OpenLesson, Session
from rl_tui_agents import InputError
from rl_tui_agents.comparison.variants import shared_choices
from rl_tui_agents.parsing import switch, whole
from rl_tui_agents.training.watch import NEVER


def open_lesson(session: Session, lesson: Lesson, index: int = 0) -> None:
    """Open the lesson at the caption with this index."""
    if not 0 <= index < len(lesson.captions):
        raise InputError(f"this lesson's captions are 1 to {len(lesson.captions)}, not {index + 1}")
    session.make_room_for(lesson.captions[0].agents[0])
    session.lesson = OpenLesson(lesson, index, None)
    turn_page(session, 0)


def close_lesson(session: Session) -> None:
    session.lesson = None
    session.workspace.lesson = None


def turn_to(session: Session, index: int) -> None:
    turn_page(session, index - (session.lesson.index if session.lesson else 0))


def resume_lesson(session: Session) -> None:
    """Open the lesson of a saved run, if it has one."""
    saved = session.workspace.lesson
    if saved is None:
        return
    try:
        lesson = from_data(saved)
        index = whole(0, len(lesson.captions) - 1)(saved["caption"])
        has_arrived = switch(saved["has_arrived"])
        reached = list(map(whole(0, NEVER), saved.get("reached", [])))
    except (InputError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"the lesson in this saved run is damaged ({error})") from error
    session.lesson = OpenLesson(lesson, index, session.learner, has_arrived=has_arrived)
    session.pages_turned += 1
    session.inspected = None if session.lesson.caption.planning else session.lesson.caption.inspected
    session.curve = session.lesson.caption.curve
    route = session.lesson.caption.route
    if has_arrived:
        return
    if session.paused and 0 < len(reached) <= len(route):  # it stays where it was paused, and space goes on
        session.lesson.reached = {route[:done]: step for done, step in enumerate(reached)}
        session.journey = _journey(session, session.lesson, len(reached) - 1)
    else:
        turn_page(session, 0)


def turn_page(session: Session, pages: int) -> None:
    """Go so many captions on or back, and set the run off towards that caption's moment."""
    place = session.lesson
    if not place:
        raise InputError("no lesson is open. Type /lessons for the list")
    if not 0 <= place.index + pages < len(place.lesson.captions):
        raise InputError("that was the last caption. Type /lessons for more" if pages > 0 else "this is the first")
    place.index += pages
    caption = place.caption
    session.pages_turned += 1
    session.inspected = None if caption.planning else caption.inspected
    session.curve = caption.curve
    on_show = [timeline.learner.settings for timeline in session.workspace.on_show]
    is_untouched = not session.timeline.has_steps and session.learner.given_values is None
    if not (session.run is place.run or is_untouched) or session.timeline.is_steered or on_show != caption.agents:
        show_agents(session, caption.agents, "")
    if session.run is not place.run:
        session.workspace.choices = shared_choices(caption.agents)
        place.run = session.learner
        place.reached = {(): 0}
    session.halt()
    done = max(length for length in range(caption.stops_before + 1) if caption.route[:length] in place.reached)
    session.timeline.seek(place.reached[caption.route[:done]])
    _go_on(session, place, done)


def _go_on(session: Session, place: OpenLesson, done: int) -> None:
    """Go on along the caption's route, of which the first `done` stops have been reached."""
    caption = place.caption
    has_arrived = place.has_arrived = done == len(caption.route)
    place.reached[caption.route[:done]] = session.run.steps
    reached = [] if has_arrived else [place.reached[caption.route[:length]] for length in range(done + 1)]
    progress = {"caption": place.index, "has_arrived": has_arrived, "reached": reached}
    session.workspace.lesson = as_data(place.lesson) | progress
    session.say("")
    if has_arrived:
        if caption.plays:
            toggle_playback(session)
        return
    stop = caption.route[done]
    passed = {"step": session.run.steps, "episode": session.run.episodes}
    if session.finished or stop.value <= passed.get(stop.kind, -1):
        _go_on(session, place, done + 1)
    else:
        session.run_until(*_journey(session, place, done))


def _journey(session: Session, place: OpenLesson, done: int) -> Journey:
    """Return the journey to the next stop. The stops of earlier captions are passed flat out."""
    caption = place.caption
    speed = caption.speed if done >= caption.stops_before else None
    return Journey(caption.route[done], speed or FLAT_OUT, lambda: _go_on(session, place, done + 1))
