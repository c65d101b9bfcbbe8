"""Breakpoints: a small fixed vocabulary of conditions, and running until one of them is met."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import InputError
from rl_tui_agents.debugging.timeline import Timeline
from rl_tui_agents.diagnosis.checking import last_case
from rl_tui_agents.diagnosis.mistakes import RULES
from rl_tui_agents.parsing import real, whole
from rl_tui_agents.training import events
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.statistics import is_optimal
from rl_tui_agents.training.step_log import Step
from rl_tui_agents.training.watch import NEVER, Watch, action_bits, make_watch, plays_optimally
from rl_tui_agents.worlds.world import NO_STANDING, World


class Condition(NamedTuple):
    event: int
    meaning: str


PLAIN_CONDITIONS = {
    "first-reward": Condition(events.FIRST_REWARD, "the first reward"),
    "goal": Condition(events.GOAL, "the agent reaches the goal"),
    "hole": Condition(events.HOLE, "the agent falls into a hole"),
    "timeout": Condition(events.TIMEOUT, "an episode times out"),
    "slip": Condition(events.SLIP, "the agent slips"),
    "value-change": Condition(events.VALUE_CHANGE, "a Q-value changes"),
    "policy-change": Condition(events.POLICY_CHANGE, "the greedy policy changes"),
    "optimal": Condition(events.OPTIMAL, "the policy becomes optimal"),
    "not-finite": Condition(events.NOT_FINITE, "a value is not finite"),
    **{
        f"differs={rule}": Condition(0, f"your agent's update is not {ALGORITHMS[rule].title}'s")
        for rule in RULES
    },
}
WITH_NUMBERS = "state=N, pair=N,ACTION, episode=N, step=N, td>X"

_EVENTS = {"state": events.STATE, "pair": events.PAIR, "td": events.LARGE_TD_ERROR}
_EVENTS |= {name: condition.event for name, condition in PLAIN_CONDITIONS.items()}
_WITH_NUMBER = re.compile(r"(state|pair|episode|step)\s*[=: ]\s*(.+)|(td)\s*[>=:]\s*(.+)")


class Breakpoint(NamedTuple):
    kind: str
    value: float = 0  # a state, a count or a TD error
    action: int = 0

    def spell(self, world: World) -> str:
        """As `parse_breakpoint` reads it."""
        if self.kind == "pair":
            return f"pair={self.value},{world.action_names[self.action]}"
        if self.kind == "td":
            return f"td>{self.value}"
        return self.kind if self.kind in PLAIN_CONDITIONS else f"{self.kind}={self.value}"

    def describe(self, world: World) -> str:
        if not world.rows and self.kind in ("goal", "hole"):
            return f"an episode ends {'with' if self.kind == 'goal' else 'without'} a positive reward"
        if self.kind in PLAIN_CONDITIONS:
            return PLAIN_CONDITIONS[self.kind].meaning
        return {
            "state": f"the agent comes to state {self.value}",
            "pair": f"the agent plays {world.arrows[self.action]} in state {self.value}",
            "episode": f"episode {self.value:,} ends",
            "step": f"step {self.value:,} is taken",
            "td": f"the TD error is beyond ±{self.value:g}",
        }[self.kind]

    @property
    def rule(self) -> str:
        """The one that a user's agent is held to, if any."""
        return self.kind.partition("differs=")[2]

    def fits(self, world: World) -> bool:
        """It may have been set in another world."""
        if self.kind == "pair":
            return (
                self.value < world.n_states
                and self.action < world.n_actions
                and world.tiles[int(self.value)] not in NO_STANDING
            )
        return {
            "state": self.value < world.n_states,
            "optimal": bool(world.known),
            "slip": bool(world.rows),
        }.get(self.kind, True)

    def is_met(self, run: Run, step: Step, fired: int) -> bool:
        if self.kind in ("step", "episode"):
            counted = run.steps if self.kind == "step" else run.episodes * (run.now["episode_steps"] == 0)
            return bool(counted == self.value)
        if self.rule:
            case = last_case(run)
            return bool(case.differs_from(case.expected(self.rule)))
        moved = step.transition
        details = {
            "state": self.value in (moved.next_state, moved.state if moved.is_first else None),
            "pair": (moved.state, moved.action) == (self.value, self.action),
            "td": step.update is not None and abs(step.update.td_error) > self.value,
        }
        return bool(fired & _EVENTS[self.kind]) and details.get(self.kind, True)


def parse_breakpoint(text: str, world: World) -> Breakpoint:
    name = text.strip().lower().replace("_", "-").replace("time-out", "timeout")
    if (plain := name.replace(" ", "-")) in PLAIN_CONDITIONS:
        if plain == "optimal" and not world.known:
            raise InputError(f"the optimum of {world.title} is not known, so there is no breakpoint on it")
        return Breakpoint(plain)
    match = _WITH_NUMBER.fullmatch(name)
    if not match:
        raise InputError(
            f"a breakpoint is one of {', '.join(PLAIN_CONDITIONS)}, {WITH_NUMBERS}; not {text!r}"
        )
    kind, value = match[1] or match[3], match[2] or match[4]
    try:
        if kind == "td":
            return Breakpoint(kind, real(0)(value))
        if kind in ("step", "episode"):
            return Breakpoint(kind, whole(1, 10**15)(value))
        return _parse_place(kind, value, world)
    except InputError as error:
        raise InputError(f"in the breakpoint {text!r}, the {kind} {error}") from None


def _parse_place(kind: str, value: str, world: World) -> Breakpoint:
    state_text, *rest = re.split(r"\s*[,:\s]\s*", value, maxsplit=1)
    state = whole(0, world.n_states - 1)(state_text)
    if kind == "state" and not rest:
        return Breakpoint(kind, state)
    if state not in world.playable:
        raise InputError(f"needs a state in which the agent acts, and episodes end in {state}")
    for action, arrow in enumerate(world.arrows):
        if rest and rest[0] in (str(action), arrow.lower(), world.action_names[action]):
            return Breakpoint("pair", state, action)
    names = ", ".join(world.action_names)
    raise InputError(f"needs an action after the state: one of {names}")


def _watch_for(breakpoints: list[Breakpoint], run: Run) -> Watch | None:
    armed = sum({_EVENTS.get(breakpoint.kind, 0) for breakpoint in breakpoints})
    if not armed:
        return None
    watch = make_watch(run.q.shape, armed)
    for kind, value, action in breakpoints:
        if kind == "state":
            watch.states[int(value)] = True
        elif kind == "pair":
            watch.pair_visits[int(value), action] = 0
        elif kind == "td":
            watch = watch._replace(td_limit=min(watch.td_limit, float(value)))
        elif kind == "optimal":
            watch.optimal[:] = action_bits(run.optimum.optimal)
    return watch


def _is_optimal(run: Run) -> bool:
    return is_optimal(run.world, run.q, run.optimum, run.score())


def advance_to_breakpoint(
    timeline: Timeline, breakpoints: Iterable[Breakpoint], steps: int, until_episode: int = NEVER
) -> list[Breakpoint]:
    """As `Timeline.advance`, but it stops on the first step that meets breakpoints, and returns those."""
    run, began = timeline.run, timeline.run.steps
    armed = [point for point in breakpoints if point.fits(run.world) and (run.host or not point.rule)]
    if steps > 1 and any(point.rule for point in armed):
        met: list[Breakpoint] = []
        while not met and run.steps < began + steps and run.episodes < until_episode:
            met = advance_to_breakpoint(timeline, armed, 1, until_episode)
        return met
    for kind, value, _ in armed:
        if kind == "step" and value > run.steps:
            steps = min(steps, int(value) - run.steps)
        elif kind == "episode" and value > run.episodes:
            until_episode = min(until_episode, int(value))
        elif kind == "optimal" and (edit := timeline.next_edit()) > run.steps:
            steps = min(steps, edit - run.steps)  # from there on, another policy is optimal
    watch = _watch_for(armed, run)
    needs_score = watch and watch.armed & events.OPTIMAL and run.optimum.ties_matter
    was_optimal = needs_score and _is_optimal(run)
    if (
        watch
        and needs_score
        and not was_optimal
        and plays_optimally(run.world.model, run.q, run.optimum.optimal)
    ):
        watch = watch._replace(armed=watch.armed | events.POLICY_CHANGE)  # a tie may yet break the right way
    fired = timeline.advance(steps, until_episode, watch)
    if needs_score and fired & (events.OPTIMAL | events.POLICY_CHANGE):
        fired &= ~events.OPTIMAL
        fired |= events.OPTIMAL * (not was_optimal and _is_optimal(run))
    if not armed or run.steps == began:
        return []
    [last] = run.recent_steps(1)
    return [breakpoint for breakpoint in armed if breakpoint.is_met(run, last, fired)]
