"""Breakpoints: a small fixed vocabulary of conditions, and running until one of them is met."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import InputError
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import Step
from rl_tui_agents.parsing import real, whole
from rl_tui_agents.planning.greedy_walk import is_optimal, new_walk, plays_optimally
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.watch import NEVER, Watch, make_watch
from rl_tui_agents.user_code.textbook import RULES, Case
from rl_tui_agents.worlds.world import World


class Condition(NamedTuple):
    """A kind of breakpoint. Its texts may hold {value} and {action}."""

    meaning: str
    event: int = 0  # that the loop has to watch for
    argument: str = ""  # how it is spelled after the name
    fits: Callable[["Breakpoint", World], bool] = lambda point, world: True
    is_met_by: Callable[["Breakpoint", Playable, Step], bool] = lambda point, run, step: True  # besides the event
    meaning_off_a_grid: str = ""
    is_a_moment: bool = False  # every run comes to it, and only once


def _differs(point: "Breakpoint", run: Playable, step: Step) -> bool:
    """Return whether a user's agent has just updated otherwise than the breakpoint's rule would."""
    assert isinstance(run, Run)
    case = Case.of(run.agent.users_agent, run.agent.before, step.transition, step.alpha, step.gamma)
    return bool(case.differences(point.rule))


CONDITIONS = {
    "first-reward": Condition("the first reward", events.FIRST_REWARD),
    "goal": Condition(
        "the agent reaches the goal", events.SUCCESS, meaning_off_a_grid="an episode ends with a positive reward"
    ),
    "hole": Condition(
        "the agent falls into a hole", events.FAILURE, meaning_off_a_grid="an episode ends without a positive reward"
    ),
    "timeout": Condition("an episode times out", events.TIMEOUT),
    "slip": Condition("the agent slips", events.SLIP, fits=lambda point, world: world.grid is not None),
    "value-change": Condition("a Q-value changes", events.VALUE_CHANGE),
    "policy-change": Condition("the greedy policy changes", events.POLICY_CHANGE),
    "optimal": Condition("the policy becomes optimal", events.OPTIMAL, fits=lambda point, world: world.has_model),
    "not-finite": Condition("a value is not finite", events.NOT_FINITE),
    **{
        f"differs={rule}": Condition(f"your agent's update is not {ALGORITHMS[rule].title}'s", is_met_by=_differs)
        for rule in RULES
    },
    "state": Condition(
        "the agent comes to state {value}",
        events.STATE,
        "={value}",
        lambda point, world: point.value < world.n_states,
        lambda point, run, step: point.value in (step.transition.next_state, _start_of(step)),
    ),
    "pair": Condition(
        "the agent plays {action.symbol} in state {value}",
        events.PAIR,
        "={value},{action.name}",
        lambda point, world: point.value in world.playable and point.action < world.n_actions,
        lambda point, run, step: step.transition[:2] == (point.value, point.action),
    ),
    "episode": Condition(
        "episode {value:,} ends",
        argument="={value}",
        is_met_by=lambda point, run, step: run.episodes == point.value and run.now["episode_steps"] == 0,
        is_a_moment=True,
    ),
    "step": Condition(
        "step {value:,} is taken",
        0,
        "={value}",
        is_met_by=lambda point, run, step: run.steps == point.value,
        is_a_moment=True,
    ),
    "td": Condition(
        "the TD error is beyond ±{value:g}",
        events.LARGE_TD_ERROR,
        ">{value}",
        is_met_by=lambda point, run, step: step.update is not None and abs(step.update.td_error) > point.value,
    ),
}
PLAIN_CONDITIONS = [name for name, condition in CONDITIONS.items() if not condition.argument]
WITH_NUMBERS = "state=N, pair=N,ACTION, episode=N, step=N, td>X"
_WITH_NUMBER = re.compile(r"(state|pair|episode|step)\s*[=: ]\s*(.+)|(td)\s*[>=:]\s*(.+)")


def _start_of(step: Step) -> int | None:
    """Return the state in which an episode began, if this is its first step."""
    return step.transition.state if step.transition.is_first else None


class Breakpoint(NamedTuple):
    """A condition, by its name, with its numbers."""

    kind: str
    value: float = 0  # a state, a count or a TD error
    action: int = 0

    @property
    def condition(self) -> Condition:
        return CONDITIONS[self.kind]

    @property
    def rule(self) -> str:
        """The rule that a user's agent is compared with, if any."""
        return self.kind.partition("differs=")[2]

    def spell(self, world: World) -> str:
        """Return the text from which `parse_breakpoint` would make this breakpoint."""
        return self.kind + self.condition.argument.format(value=self.value, action=world.actions[self.action])

    def describe(self, world: World) -> str:
        meaning = (not world.grid and self.condition.meaning_off_a_grid) or self.condition.meaning
        if self.kind == "hole" and world.grid and any(tile.is_exit for tile in world.grid.tiles):
            meaning = "the agent leaves by an exit, or falls into a hole"
        return meaning.format(value=self.value, action=world.actions[self.action])

    def fits(self, world: World) -> bool:
        """Return whether this breakpoint can fire in the world. It may have been set in another."""
        return self.condition.fits(self, world)

    def is_met(self, run: Playable, step: Step, fired: int) -> bool:
        has_fired = fired & self.condition.event == self.condition.event  # true for a condition with no event
        return has_fired and self.condition.is_met_by(self, run, step)


def parse_breakpoint(text: str, world: World) -> Breakpoint:
    name = text.strip().lower().replace("_", "-").replace("time-out", "timeout")
    if (plain := name.replace(" ", "-")) in PLAIN_CONDITIONS:
        if plain == "optimal" and not world.has_model:
            raise InputError(f"the optimum of {world.title} is not known, so there is no breakpoint on it")
        return Breakpoint(plain)
    match = _WITH_NUMBER.fullmatch(name)
    if not match:
        raise InputError(f"a breakpoint is one of {', '.join(PLAIN_CONDITIONS)}, {WITH_NUMBERS}; not {text!r}")
    kind = match[1] or match[3]
    value = match[2] or match[4]
    try:
        if kind == "td":
            return Breakpoint(kind, real(0)(value))
        if kind in ("step", "episode"):
            return Breakpoint(kind, whole(1, 10**15)(value))
        return _parse_place(kind, value, world)
    except InputError as error:
        raise InputError(f"in the breakpoint {text!r}, the {kind} {error}") from None


def _parse_place(kind: str, value: str, world: World) -> Breakpoint:
    """Read the "14" of `state=14`, or the "14,right" of `pair=14,right`."""
    state_text, *rest = re.split(r"\s*[,:\s]\s*", value, maxsplit=1)
    state = whole(0, world.n_states - 1)(state_text)
    if kind == "state" and not rest:
        return Breakpoint(kind, state)
    if state not in world.playable:
        raise InputError(f"needs a state in which the agent acts, and episodes end in {state}")
    for action, arrow in enumerate(world.symbols):
        if rest and rest[0] in (str(action), arrow.lower(), world.action_names[action]):
            return Breakpoint("pair", state, action)
    names = ", ".join(world.action_names)
    raise InputError(f"needs an action after the state: one of {names}")


def _watch_for(breakpoints: list[Breakpoint], run: Playable) -> Watch | None:
    """Return what the loop has to watch for, or None if the breakpoints need no watching."""
    armed = sum({breakpoint.condition.event for breakpoint in breakpoints})  # each event is one bit
    if not armed:
        return None
    watch = make_watch(run.world, run.touched, armed)
    for kind, value, action in breakpoints:
        if kind == "state":
            watch.states[int(value)] = True
        elif kind == "pair":
            watch.pair_visits[int(value), action] = 0
        elif kind == "td":
            watch = watch._replace(td_limit=min(watch.td_limit, float(value)))
        elif kind == "optimal":
            watch = watch._replace(walk=new_walk(run.world.model, run.optimum.optimal))
    return watch


def _is_optimal(run: Playable) -> bool:
    return is_optimal(run.world, run.q, run.optimum, run.score())


def advance_to_breakpoint(
    timeline: Timeline, breakpoints: Iterable[Breakpoint], steps: int, until_episode: int = NEVER
) -> list[Breakpoint]:
    """Take steps as `Timeline.advance` does, but stop on the first that meets any breakpoints, and return those."""
    run = timeline.run
    armed = [point for point in breakpoints if point.fits(run.world) and (run.users_agent or not point.rule)]
    if not any(point.rule for point in armed):
        return _advance(timeline, armed, steps, until_episode)
    # The loop cannot compare a user's agent with a rule, so each step is looked at here.
    last = run.steps + steps
    while run.steps < last and run.episodes < until_episode:
        if met := _advance(timeline, armed, 1, until_episode):
            return met
    return []


def _limits_for(timeline: Timeline, armed: list[Breakpoint], steps: int, until_episode: int) -> tuple[int, int]:
    """Return the steps and the last episode to take, so that no breakpoint on a step or an episode is passed."""
    run = timeline.run
    for kind, value, _ in armed:
        if kind == "step" and value > run.steps:
            steps = min(steps, int(value) - run.steps)
        elif kind == "episode" and value > run.episodes:
            until_episode = min(until_episode, int(value))
        elif kind == "optimal" and (edit := timeline.next_edit()) > run.steps:
            steps = min(steps, edit - run.steps)  # from there on, another policy is optimal
    return steps, until_episode


def _advance(timeline: Timeline, armed: list[Breakpoint], steps: int, until_episode: int) -> list[Breakpoint]:
    run = timeline.run
    began = run.steps
    steps, until_episode = _limits_for(timeline, armed, steps, until_episode)
    watch = _watch_for(armed, run)
    if watch and watch.armed & events.OPTIMAL and run.optimum.ties_matter:
        fired = _advance_and_score(timeline, watch, steps, until_episode)
    else:
        fired = timeline.advance(steps, until_episode, watch)
    if not armed or run.steps == began:
        return []
    return [point for last in run.recent_steps(1) for point in armed if point.is_met(run, last, fired)]


def _advance_and_score(timeline: Timeline, watch: Watch, steps: int, until_episode: int) -> int:
    """Advance in a world where optimal actions alone do not make an optimal policy, and return the events that fired.

    At γ 1, for example, a policy of optimal actions may circle for ever. So the loop's event counts only
    if the policy's score agrees.
    """
    run = timeline.run
    was_optimal = _is_optimal(run)
    if not was_optimal and plays_optimally(run.world.model, run.q, run.optimum):
        watch = watch._replace(armed=watch.armed | events.POLICY_CHANGE)  # a tie may yet break the right way
    fired = timeline.advance(steps, until_episode, watch)
    may_have_changed = fired & (events.OPTIMAL | events.POLICY_CHANGE)
    if may_have_changed and not was_optimal and _is_optimal(run):
        return fired | events.OPTIMAL
    return fired & ~events.OPTIMAL
