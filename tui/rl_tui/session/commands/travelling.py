"""Commands that move through a run's time."""

from collections.abc import Callable

from rl_tui.session.session import Session
from rl_tui.wording import REPLAY_DIFFERS
from rl_tui_agents import InputError
from rl_tui_agents.timeline.breakpoints import Breakpoint
from rl_tui_agents.timeline.cell_history import recent_writes
from rl_tui_agents.timeline.timeline import SLOW_REPLAY
from rl_tui_agents.user_code.agent_files import reloading
from rl_tui_agents.user_code.randomness import OWN_RANDOMNESS


def back(session: Session) -> None:
    _go_back_to(session, Breakpoint("step", session.run.steps - 1))


def back_episode(session: Session) -> None:
    """Go to the start of this episode, or from there to the start of the one before."""
    run = session.run
    _go_back_to(session, Breakpoint("episode", run.episodes - int(run.now["episode_steps"] == 0)))


def _go_back_to(session: Session, place: Breakpoint) -> None:
    if not session.run.steps:
        session.say("This is the start of the run.")
    jump(session, place)


def jump(session: Session, place: Breakpoint, then: Callable[[], object] | None = None) -> None:
    """Go to a step or to the end of an episode, and call `then` there. Far places are run to, so keys still work."""
    number = max(0, int(place.value))
    session.halt()
    go_at_once = _go_to_step if place.kind == "step" else _go_to_episode
    if not go_at_once(session, number):
        session.say(f"Running to {place.kind} {number:,}. Press space to stop.")
        session.run_until(place, then=then)
    elif then:
        then()


def _is_quick_to_replay(session: Session, step: int) -> bool:
    return session.run.is_compiled or step - session.run.steps <= SLOW_REPLAY


def _go_to_step(session: Session, number: int) -> bool:
    """Go to a step, if it has been taken before and is quick to reach. Return whether that was so."""
    run = session.run
    # A user's agent may not repeat itself, so the step as it was first taken is kept to compare.
    first_time = [step for step in run.recent_steps() if step.number == number] if run.users_agent else []
    session.timeline.approach(number)
    if number > session.timeline.end or not _is_quick_to_replay(session, number):
        return False
    session.timeline.seek(number)
    # The texts are compared because a transition may hold NaN, which equals nothing.
    if first_time and repr(first_time[0].transition) != repr(run.recent_steps(1)[0].transition):
        session.say(f"The agent {OWN_RANDOMNESS}.")
    return True


def _go_to_episode(session: Session, number: int) -> bool:
    """Go to the end of an episode, if it has been played before and is quick to reach. Return whether that was so."""
    latest_step = session.timeline.approach_episode(number)
    if number > session.timeline.end_episodes or not _is_quick_to_replay(session, latest_step):
        return False
    session.timeline.seek_episode(number)
    return True


def catch_up(session: Session) -> None:
    """Replay a run that had to start again, such as that of a user's agent, to where it was."""

    def arrived() -> None:
        run = session.run
        # An empty notice takes away the one that says "Running to step".
        session.say(f"Replayed to step {run.steps:,}." if run.steps and run.users_agent else "")
        if session.timeline.left_the_saved_run:
            session.say(REPLAY_DIFFERS, lasting=True)
        session.timeline.saved_q = None  # those values belong to this step, so they are compared only once
        if run.users_agent and (
            request := run.users_agent.choice_of_class
        ):  # the file holds several agents, and none was named
            session.say(f"{request}, which runs now.", lasting=True)

    if session.timeline.to_replay:
        jump(session, Breakpoint("step", session.timeline.to_replay), arrived)
    elif session.run.users_agent:
        arrived()


def reload_agent(session: Session) -> None:
    timeline = session.timeline
    if not (users_agent := timeline.run.users_agent):
        raise InputError("this is for an agent of your own; rl-tui new-agent writes one to start from")
    step = timeline.present_step
    with reloading(users_agent.path):
        session.history.replace(timeline.afresh(step))
    session.halt()
    catch_up(session)


def jump_to_step(session: Session, step: int) -> None:
    jump(session, Breakpoint("step", step))


def jump_to_end(session: Session) -> None:
    jump_to_step(session, session.workspace.furthest_step)


def jump_to_last_write(session: Session, state: int, action: int) -> None:
    """Go to the last step before this one that wrote the cell."""
    cell = f"Q({state},{session.run.world.symbols[action]})"
    writes = [write.step for write in recent_writes(session.timeline, state, action, 2)]
    if earlier := [number for number in writes if number < session.run.steps]:
        notice = f"Step {earlier[-1]:,} wrote {cell}. Enter goes to the write before."
        jump(session, Breakpoint("step", earlier[-1]), lambda: session.say(notice))
    else:
        session.say(f"No earlier step wrote {cell}.")


def toggle_bookmark(session: Session) -> None:
    marked = session.timeline.toggle_bookmark()
    state = "bookmarked. Type /next bookmark to come back" if marked else "no longer bookmarked"
    session.say(f"Step {session.run.steps:,} is {state}.")


def next_bookmark(session: Session) -> None:
    bookmarks = session.timeline.bookmarks
    if not bookmarks:
        session.say("There is no bookmark yet. Type /bookmark to set one.")
        return
    step = next((step for step in bookmarks if step > session.run.steps), bookmarks[0])
    notice = f"Bookmark {bookmarks.index(step) + 1} of {len(bookmarks)}."
    jump(session, Breakpoint("step", step), lambda: session.say(notice))
