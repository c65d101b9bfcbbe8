"""Commands that pause, step and pace the run."""

from rl_tui.session.greedy_play import Playback
from rl_tui.session.pace import next_speed
from rl_tui.session.session import NEW_FUTURE, Session
from rl_tui_agents import InputError
from rl_tui_agents.comparison.curves import CurveChoice
from rl_tui_agents.timeline.breakpoints import Breakpoint
from rl_tui_agents.timeline.timeline import Kind


def toggle_pause(session: Session) -> None:
    journey = session.journey if session.lesson else None  # a caption still has to get where it is going
    session.set_paused(not session.paused)
    session.journey = journey
    if session.finished and not (session.paused or session.playback or journey):
        session.halt()
        session.say(session.source.finished_notice)


def step(session: Session, most: int = 1) -> None:
    """Pause, and take up to so many steps, but none past the end of the episode."""
    session.set_paused(True)
    if session.playback:
        session.playback.advance(most, to_episode_end=True)
    else:
        session.learn(most, session.run.episodes + 1)


def step_episode(session: Session) -> None:
    step(session, session.run.world.max_steps)


def drive_towards(session: Session, arrow: str) -> None:
    """Play the action that an arrow stands for."""
    session.require_changeable()
    world = session.run.world
    if arrow not in world.symbols:
        raise InputError(f"{arrow} is no action here. Type /play to choose one")
    drive(session, world.symbols.index(arrow))


def drive(session: Session, action: int) -> None:
    """Play one step with this action, in place of the agent's own choice."""
    session.learner.checked_action(action)
    session.halt()
    has_forked = session.history.change(Kind.ACTION, action)
    step(session)
    if has_forked:
        session.say(NEW_FUTURE)


def run_until_change(session: Session) -> None:
    session.halt()
    session.run_until(Breakpoint("value-change"))


def set_speed(session: Session, speed: float | None) -> None:
    """Set the steps a second. None is the automatic speed."""
    session.workspace.speed = speed
    if session.journey and speed:
        session.journey = session.journey._replace(speed=speed)
    session.pace.reset()


def shift_speed(session: Session, direction: int) -> None:
    set_speed(session, next_speed(session.speed, direction))


def toggle_playback(session: Session) -> None:
    if not (session.run.world.has_model or session.run.world.open_env):
        raise InputError("only your script can play in this world, since it has no table")
    session.playback = None if session.playback else Playback(session.run)
    session.set_paused(not session.playback)


def train_further(session: Session) -> None:
    session.require_changeable()
    session.playback = None
    session.set_paused(False)
    if session.finished:
        session.timeline.budget = session.run.episodes + session.learner.settings.episodes
        session.say(f"Training further, to episode {session.timeline.budget:,}.")


def set_breakpoints(session: Session, breakpoints: list[Breakpoint]) -> None:
    session.workspace.breakpoints = breakpoints


def choose_curve(session: Session, curve: CurveChoice) -> None:
    session.curve = curve


def _require_several_agents(session: Session) -> None:
    if not session.workspace.other_agents:
        raise InputError("this is for several agents. Type /side by side to start some")


def next_curve(session: Session) -> None:
    _require_several_agents(session)
    session.curve = session.curve.next_kind(session.run.world)


def next_share(session: Session) -> None:
    _require_several_agents(session)
    session.curve = session.curve.next_share(session.run.world)


def inspect(session: Session, cell: tuple[int, int] | None) -> None:
    session.inspected = cell
