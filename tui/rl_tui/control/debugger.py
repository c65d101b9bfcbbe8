"""Commands that move through a run's time, stop it, or take over from the agent."""

import re
import shlex
from dataclasses import replace

from rl_tui.control.session import NEW_FUTURE, Session
from rl_tui_agents import InputError, Run
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.debugging.cell_history import recent_writes
from rl_tui_agents.debugging.timeline import ACTION
from rl_tui_agents.parsing import whole

_DESTINATION = re.compile(r"(?:(e|ep|episode)|s|step)?\s*[=:]?\s*([\d.,_e+]+)")


def back(session: Session) -> None:
    _go_back_to(session, Breakpoint("step", session.run.steps - 1))


def back_episode(session: Session) -> None:
    """To the start of this episode, or from there to the start of the one before."""
    run = session.run
    _go_back_to(session, Breakpoint("episode", run.episodes - int(run.now["episode_steps"] == 0)))


def _go_back_to(session: Session, place: Breakpoint) -> None:
    if not session.run.steps:
        session.say("This is the start of the run.")
    jump(session, place)


def parse_destination(text: str) -> Breakpoint:
    match = _DESTINATION.fullmatch(text.strip().lower())
    if not match:
        raise InputError("type a step, such as 1500, or an episode, such as e 200")
    kind = "episode" if match[1] else "step"
    try:
        return Breakpoint(kind, whole(0, 10**12)(match[2]))
    except InputError as error:
        raise InputError(f"the {kind} {error}") from None


def jump(session: Session, place: Breakpoint) -> None:
    """To a step or the end of an episode. One that has not happened yet is run to, flat out."""
    timeline, number = session.timeline, int(place.value)
    session.halt()
    if place.kind == "step":
        timeline.seek(number)
    elif number <= timeline.end_episodes:
        timeline.seek_episode(number)
    else:
        timeline.seek(timeline.end)
    if number > (timeline.end if place.kind == "step" else timeline.end_episodes):
        session.say(f"Running on to {place.kind} {number:,}. Press space to stop.")
        session.run_until(place)


def jump_to_step(session: Session, step: int) -> None:
    jump(session, Breakpoint("step", step))


def jump_to_end(session: Session) -> None:
    jump_to_step(session, session.timeline.end)


def jump_to_last_write(session: Session, state: int, action: int) -> None:
    """From a step that itself wrote the cell, this goes to the write before."""
    cell = f"Q({state},{session.run.world.arrows[action]})"
    writes = [write.step for write in recent_writes(session.timeline, state, action, 2)]
    if earlier := [number for number in writes if number < session.run.steps]:
        jump_to_step(session, earlier[-1])
        session.say(f"Step {earlier[-1]:,} wrote {cell}. Enter goes to the write before.")
    else:
        session.say(f"No earlier step wrote {cell}.")


def toggle_bookmark(session: Session) -> None:
    marked = session.timeline.toggle_bookmark()
    session.say(
        f"Step {session.run.steps:,} is {'bookmarked; M comes back' if marked else 'no longer bookmarked'}."
    )


def next_bookmark(session: Session) -> None:
    bookmarks = session.timeline.bookmarks
    if not bookmarks:
        session.say("There is no bookmark yet. Press m to set one.")
        return
    step = next((step for step in bookmarks if step > session.run.steps), bookmarks[0])
    jump_to_step(session, step)
    session.say(f"Bookmark {bookmarks.index(step) + 1} of {len(bookmarks)}.")


def run_until_change(session: Session) -> None:
    session.halt()
    session.run_until(Breakpoint("value-change"))


def drive(session: Session, arrow: str) -> None:
    """An action is given by its arrow or its number."""
    arrows = session.run.world.arrows
    action = int(arrow) if arrow.isdigit() else arrows.find(arrow)
    if not 0 <= action < len(arrows):
        raise InputError(
            f"drive with the keys 0 to {min(9, len(arrows) - 1)}, for the actions {' '.join(arrows[:10])}"
        )
    session.halt()
    forked = session.history.change(ACTION, action)
    session.step()
    if forked:
        session.say(NEW_FUTURE)


def set_breakpoints(session: Session, breakpoints: list[Breakpoint]) -> None:
    session.workspace.breakpoints = breakpoints


def command_line(session: Session) -> tuple[str, bool]:
    """The command for the settings as they stand, and whether it also gives this very run."""
    run = session.run
    pins = {name: value for name in ("epsilon", "alpha") if (value := run.pinned(name)) is not None}
    breaks = [
        word
        for point in session.workspace.breakpoints
        if point.fits(run.world)
        for word in ("--break", point.spell(run.world))
    ]
    command = f"rl-tui {replace(run.settings, **pins).as_options()} {shlex.join(breaks)}"  # type: ignore[arg-type]
    untouched = not session.timeline.changes and bool((run.curve.q[0] == Run(run.editions[0]).q).all())
    return command.strip(), untouched
