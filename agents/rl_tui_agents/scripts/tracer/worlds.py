"""Following a script's world: a Gymnasium environment, an object of its own, or only a function."""

from __future__ import annotations

import inspect
import math
import numbers
from contextlib import suppress
from typing import Any

from . import names
from .log import COLUMNS, UNKNOWN, Log, as_number, flatten

_WIDTH = len(COLUMNS["steps"])
_PLAIN_WRAPPERS = ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "OldGym")
_MOST_PAIRS = 100_000
_PLACES_KEPT = 16


class Place:
    """Where one world stands."""

    def __init__(self, world: Any) -> None:
        self.world = world  # holding on to it keeps its id from being used again
        self.number = UNKNOWN  # until it has been described
        self.state = UNKNOWN
        self.is_fresh = True
        self.has_reset = False
        self.seed: Any = None


class Worlds:
    """It makes a script's calls of `step` and `reset`, and logs them with the choice that led to each."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._sites = log.described["sites"]
        self._steps = log.rows["steps"]
        self._places: dict[int, Place] = {}
        self._last: Place | None = None
        self._function: Any = None  # the first that acted as a world, where there is no object
        self._parameters: dict[Any, list[str]] = {}
        self._depth = 0
        self._is_new_episode = False
        self._threshold = math.nan
        self._choice = UNKNOWN
        self._explored = UNKNOWN
        self._updates = 0

    # Exploring

    def threshold(self, value: Any) -> Any:
        if not self._depth:
            self._threshold = value
        return value

    def choose(self, site: int, test: Any) -> bool:
        outcome = bool(test)
        if not self._depth:  # a slip inside the world is not the agent's choice
            self._choice = site
            self._explored = outcome == self._sites[site]["explores_if_true"]
        return outcome

    def seed(self, site: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        seed = [*arguments, *keywords.values(), None][0]
        if not self._depth:
            self._log.rows["seeds"] += (self._log.tick(), site, as_number(seed))
        return function(*arguments, **keywords)

    # Episodes

    def new_episode(self) -> None:
        """The loop of steps begins. For a world with no `reset`, nothing else marks an episode."""
        self._is_new_episode |= not self._depth

    def _place(self, world: Any) -> Place:
        if id(world) not in self._places:
            if len(self._places) >= _PLACES_KEPT:
                del self._places[next(key for key, place in self._places.items() if place is not self._last)]
            self._places[id(world)] = Place(world)
        return self._places[id(world)]

    def reset(self, site: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        world = getattr(function, "__self__", None)
        place = self._place(world)
        seed = keywords.get("seed")
        drawing = self._log.described["drawing_worlds"]
        if place.seed is not None and place.number not in (UNKNOWN, *drawing) and _has_drawn(world, place.seed):
            drawing.append(place.number)
        self._depth += 1
        try:
            answer = function(*arguments, **keywords)
        finally:
            self._depth -= 1
        has_info = isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)
        place.state = UNKNOWN if answer is None else self._state_number(answer[0] if has_info else answer)
        place.is_fresh = place.has_reset = True
        place.seed = seed
        if not self._depth and (place.number != UNKNOWN or hasattr(world, "step")):
            self._log.rows["resets"] += (self._log.tick(), site)
            if seed is not None:
                self._log.rows["seeds"] += (self._log.tick(), site, as_number(seed))
        return answer

    def _state_number(self, observation: Any) -> int:
        """Continuous observations never repeat, so they get none."""
        if type(observation) is not int and any(isinstance(part, float) for part in flatten(observation)):
            return UNKNOWN
        return self._log.key_number(observation)

    # Steps

    def step(self, site: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if self._is_learner(function):
            return function(*arguments, **keywords)
        steps = self._log.steps
        writes = self._updates
        given = [list(each) if type(each) is list else each for each in (*arguments, *keywords.values())]
        self._depth += 1
        try:
            answer = function(*arguments, **keywords)
        finally:
            self._depth -= 1
        inner_steps = self._log.steps - steps
        if self._updates != writes or not isinstance(answer, tuple) or not 2 <= len(answer) <= 5:
            self._parameters[_code(function)] = []
        elif not inner_steps or self._is_wrapper(site, function, inner_steps):
            if inner_steps:  # it has the last word on what the learner sees
                del self._steps[-inner_steps * _WIDTH :]
                self._log.steps = steps
                self._function = self._function and _code(function)
            self._read_step(site, function, given, answer)
        else:
            self._parameters[_code(function)] = []
        return answer

    def _is_wrapper(self, site: int, function: Any, inner_steps: int) -> bool:
        is_a_method = self._sites[site]["name"] == "step" and hasattr(function, "__self__")
        return is_a_method and len(self._steps) >= inner_steps * _WIDTH

    def _is_learner(self, function: Any) -> bool:
        """As an agent's own `step` is, or anything else that has turned out to be no world."""
        return self._parameters.get(_code(function)) == []

    def _read_step(self, site: int, function: Any, given: list[Any], answer: tuple[Any, ...]) -> None:
        world = getattr(function, "__self__", function)
        if len(given) == 1 and len(answer) > 3 and isinstance(answer[-1], dict):
            is_cut = answer[3] if len(answer) == 5 else answer[2] and answer[3].get("TimeLimit.truncated", False)
            ended = answer[2] and (len(answer) == 5 or not is_cut)
            self._log_step(site, self._place(world), given[0], answer[1], self._state_number(answer[0]), ended, is_cut)
            return
        # Only one function is the world. Another like it is the model of an agent that plans.
        self._function = self._function or (_code(function) if self._last is None else None)
        if _code(function) is not self._function:
            return
        action, states = self._split_arguments(function, given)
        reward_at = self._sites[site]["reward_place"]
        reward_at = 1 if reward_at is None or reward_at >= len(answer) else reward_at
        others = [each for at, each in enumerate(answer) if at != reward_at and not isinstance(each, dict)]
        flags = [each for each in others if type(each).__name__ in ("bool", "bool_")]
        parts = [each for each in others if type(each).__name__ not in ("bool", "bool_") and each is not None]
        place = self._place(world)
        parts = parts[: len(states)] if states else parts
        if states:
            place.state = self._state_number(states)
        next_state = self._state_number(parts) if parts else UNKNOWN
        ended, is_cut, *_ = *flags, False, False
        self._log_step(site, place, action, answer[reward_at], next_state, ended, is_cut, bool(states))

    def _split_arguments(self, function: Any, given: list[Any]) -> tuple[Any, list[Any]]:
        """The action, and the state if the world is told it."""
        code = _code(function)
        if code not in self._parameters:
            self._parameters[code] = ["action"]
            with suppress(TypeError, ValueError):
                self._parameters[code] = list(inspect.signature(function).parameters) or ["action"]
        named = list(zip(self._parameters[code], given))
        at = next((at for at, (name, _) in enumerate(named) if names.ACTION.match(name)), min(1, len(named) - 1))
        states = [each for each in given[:at] if isinstance(each, (numbers.Integral, str, tuple)) or _is_short(each)]
        return given[at], states

    def _log_step(
        self,
        site: int,
        place: Place,
        action: Any,
        reward: Any,
        next_state: int,
        ended: Any,
        is_cut: Any,
        is_told_state: bool = False,
    ) -> None:
        log = self._log
        if place.number == UNKNOWN:
            place.number = self._number_of(place.world, is_told_state)
        is_first = place.is_fresh or (self._is_new_episode and (is_told_state or not place.has_reset))
        if is_first and not (place.is_fresh or is_told_state):
            place.state = UNKNOWN
        self._begin_row(is_first)
        self._steps += (
            *(log.tick(), site, place.number, place.state, log.key_number(action), reward, next_state, ended, is_cut),
            *(is_first, self._choice, self._threshold, self._explored, False),
        )
        place.state = next_state
        place.is_fresh = bool(is_told_state and (ended or is_cut))
        self._last = place
        if not self._depth:
            self._choice = self._explored = UNKNOWN
            self._is_new_episode = False

    def _begin_row(self, is_first: bool, may_send: bool = True) -> None:
        """Only now is it known whether the step before was its episode's last, so only now can that be sent."""
        log = self._log
        if is_first:
            log.episode_start = log.steps
            self.end_episode()
        if may_send and not self._depth:
            log.send_if_due()
        log.steps += 1

    def end_episode(self) -> None:
        if self._steps:
            self._steps[-1] = True

    def before_update(self) -> None:
        """Where no world is to be seen, each update stands for a step."""
        self._updates += 1
        if self._last is None:
            is_first = self._is_new_episode or not self._log.steps
            self._begin_row(is_first, may_send=False)
            self._steps += (self._log.tick(), *[UNKNOWN] * 4, math.nan, UNKNOWN, False, False)
            self._steps += (is_first, self._choice, self._threshold, self._explored, False)
            self._choice = self._explored = UNKNOWN
            self._is_new_episode = False

    def after_update(self) -> None:
        """Without a world, a batch ends here, so that an update and its parts stay together."""
        if self._last is None:
            self._log.send_if_due()

    def _number_of(self, world: Any, is_told_state: bool) -> int:
        """Worlds that are made alike are one."""
        entry = {**describe(world), "is_told_state": is_told_state}
        known = self._log.described["worlds"]
        return known.index(entry) if entry in known else self._log.describe("worlds", entry)


def _code(function: Any) -> Any:
    return getattr(function, "__func__", function)


def _is_short(thing: Any) -> bool:
    """As a position is, and a grid is not."""
    return (isinstance(thing, list) or hasattr(thing, "tolist")) and len(flatten(thing)) <= 4


def _has_drawn(world: Any, seed: int) -> bool:
    """Whether a Gymnasium environment has used its generator since it was seeded."""
    with suppress(Exception):
        generator = world.unwrapped._np_random
        return bool(generator.bit_generator.state != type(generator.bit_generator)(seed).state)
    return False


def describe(world: Any) -> dict[str, Any]:
    inner = getattr(world, "unwrapped", world)
    name = getattr(getattr(inner, "spec", None), "id", None) or getattr(inner, "__name__", type(inner).__name__)
    entry = {"name": str(name), "class": type(inner).__name__, "is_gymnasium": hasattr(world, "unwrapped")}
    with suppress(Exception):  # it is the script's own object, which may hold anything
        entry["actions"] = int(world.action_space.n)
        entry["states"] = int(world.observation_space.n)
    with suppress(Exception):
        entry.update(_tables_of(world, inner))
    return entry


def _tables_of(world: Any, inner: Any) -> dict[str, Any]:
    limit = None
    while world is not inner:
        if type(world).__name__ not in _PLAIN_WRAPPERS:
            return {}
        limit = limit or vars(world).get("_max_episode_steps")
        world = world.env
    if len(inner.P) * len(inner.P[0]) > _MOST_PAIRS or getattr(inner, "fickle_passenger", False):
        return {}
    outcomes = [
        [
            [[float(p), int(s), float(r), bool(end)] for p, s, r, end in inner.P[state][action]]
            for action in range(len(inner.P[0]))
        ]
        for state in range(len(inner.P))
    ]
    starts = inner.initial_state_distrib if hasattr(inner, "initial_state_distrib") else inner.isd
    found = {"P": outcomes, "initial_state_distrib": list(map(float, starts)), "max_steps": limit and int(limit)}
    if hasattr(inner, "desc"):
        found["desc"] = inner.desc.astype("U1").tolist()
    if hasattr(inner, "_cliff"):
        found["_cliff"] = inner._cliff.tolist()
    return found
