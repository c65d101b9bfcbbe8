"""Commands that move through a run's time, stop it, or take over from the agent."""

import re
import shlex
from collections.abc import Callable

from rl_tui.control.session import NEW_FUTURE, Session
from rl_tui.wording import REPLAY_DIFFERS
from rl_tui_agents import InputError, Run, Settings
from rl_tui_agents.comparison.variants import spell_agent
from rl_tui_agents.debugging.breakpoints import Breakpoint
from rl_tui_agents.debugging.cell_history import recent_writes
from rl_tui_agents.debugging.timeline import ACTION, SLOW_REPLAY, Timeline
from rl_tui_agents.parsing import whole
from rl_tui_agents.user_code.agent_files import reloading
from rl_tui_agents.user_code.randomness import OWN_RANDOMNESS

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


def jump(session: Session, place: Breakpoint, then: Callable[[], object] | None = None) -> None:
    """To a step or the end of an episode. One that is far off is run to, so that keys still work."""
    timeline, run, number = session.timeline, session.run, max(0, int(place.value))
    session.halt()
    remembered = [step for step in run.recent_steps() if step.number == number] if run.host else []
    if place.kind == "step":
        timeline.approach(number)
        has_happened, latest = number <= timeline.end, number
    else:
        has_happened, latest = number <= timeline.end_episodes, timeline.approach_episode(number)
    if not has_happened or (latest - run.steps > SLOW_REPLAY and not run.is_compiled):
        session.say(f"Running to {place.kind} {number:,}. Press space to stop.")
        session.run_until(place, then=then)
        return
    (timeline.seek if place.kind == "step" else timeline.seek_episode)(number)
    if (
        place.kind == "step"
        and remembered
        and repr(remembered[0].transition) != repr(run.recent_steps(1)[0].transition)
    ):
        session.say(f"The agent {OWN_RANDOMNESS}.")
    if then:
        then()


def catch_up(session: Session) -> None:
    """A user's agent that had to start again replays to where it was."""

    def arrived() -> None:
        session.say(f"Replayed to step {session.run.steps:,}." if session.run.steps else "")
        if session.timeline.left_the_saved_run:
            session.say(REPLAY_DIFFERS, lasting=True)
        session.timeline.saved_q = None
        if session.run.host and session.run.host.choice_of_class:
            session.say(f"{session.run.host.choice_of_class}, which runs now.", lasting=True)

    if session.timeline.to_replay:
        jump(session, Breakpoint("step", session.timeline.to_replay), arrived)
    elif session.run.host:
        arrived()


def reload_agent(session: Session) -> None:
    timeline = session.timeline
    if not (host := timeline.run.host):
        raise InputError("this is for an agent of your own; rl-tui new-agent writes one to start from")
    step = max(timeline.run.steps, timeline.to_replay)
    with reloading(host.path):
        session.history.replace(timeline.afresh(step))
    session.halt()
    catch_up(session)


def jump_to_step(session: Session, step: int) -> None:
    jump(session, Breakpoint("step", step))


def jump_to_end(session: Session) -> None:
    jump_to_step(session, max(session.timeline.end, session.timeline.to_replay))


def jump_to_last_write(session: Session, state: int, action: int) -> None:
    """From a step that itself wrote the cell, this goes to the write before."""
    cell = f"Q({state},{session.run.world.arrows[action]})"
    writes = [write.step for write in recent_writes(session.timeline, state, action, 2)]
    if earlier := [number for number in writes if number < session.run.steps]:
        notice = f"Step {earlier[-1]:,} wrote {cell}. Enter goes to the write before."
        jump(session, Breakpoint("step", earlier[-1]), lambda: session.say(notice))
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
    notice = f"Bookmark {bookmarks.index(step) + 1} of {len(bookmarks)}."
    jump(session, Breakpoint("step", step), lambda: session.say(notice))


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
    workspace = session.workspace
    lead, *others = (_with_pins(timeline.run) for timeline in workspace.on_show)
    words = []
    for other in others:
        words += ["--versus", spell_agent(other, lead.as_choices())]
    for point in workspace.fitting_breakpoints:
        words += ["--break", point.spell(session.run.world)]
    command = f"rl-tui {lead.as_options()} {shlex.join(words)}".strip()
    return command, all(map(_follows_from_its_settings, workspace.on_show))


def _with_pins(run: Run) -> Settings:
    pins = {name: run.pinned(name) for name in ("epsilon", "alpha") if run.pinned(name) is not None}
    return run.settings.changed(pins)


def _follows_from_its_settings(timeline: Timeline) -> bool:
    run = timeline.run
    is_steered = timeline.changes or run.given_values is not None
    is_longer = max(timeline.budget, timeline.end_episodes) > run.settings.episodes
    has_own_chance = not run.world.is_replayable or (run.host and run.host.has_own_randomness)
    return not (is_steered or is_longer or has_own_chance)
