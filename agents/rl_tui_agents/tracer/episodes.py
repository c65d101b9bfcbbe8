"""Telling where a script's episodes begin: at `env.reset()`, or with no such call, where the loop of its steps does."""

from __future__ import annotations

import math
from typing import Any

from .call_stack import Lines, loops_around
from .descriptions import has_drawn
from .log import COLUMNS, UNKNOWN, Log, as_number, flatten
from .sites import NOTING, TRIAL_SPELL_EVENTS, WATCHING, Site, Sites

STEP_WIDTH = len(COLUMNS["steps"])
_IS_FIRST = COLUMNS["steps"].index("is_first")
_WORLDS_KEPT = 16
_LARGEST_STATE = 200  # numbers; a larger observation is a picture


class WorldPosition:
    """One world, and the state that it is in."""

    def __init__(self, world: Any) -> None:
        self.world = world  # holding on to it keeps its id from being used again
        self.number = UNKNOWN  # until it has been described
        self.state = UNKNOWN
        self.starts_episode = True
        self.has_reset = False
        self.seed: Any = None
        self.function: Any = None  # that steps it


class Episodes:
    """The hooks for loops, resets and seeds."""

    def __init__(self, log: Log, sites: Sites) -> None:
        self.calls_into_world = 0  # that are under way; what happens inside one is not the agent's doing
        self.has_loop_begun = False  # one that plays an episode, since the last step
        self.step_lines: Lines = []  # the stack at the first step of the latest episode
        self._log = log
        self._sites = sites
        self._steps = log.rows["steps"]
        self._positions: dict[int, WorldPosition] = {}
        self._awaited_loops: set[Site] = set()
        self._planners_loops: set[Site] = set()

    def end(self) -> None:
        if self._steps:
            self._steps[-1] = True  # is_last

    def first_step_at(self, tick: int) -> int:
        """Return the first step of the episode that was under way at a recent tick."""
        rows = [self._steps[start : start + STEP_WIDTH] for start in range(0, len(self._steps), STEP_WIDTH)]
        sent = self._log.steps - len(rows)
        firsts = [sent + index for index, row in enumerate(rows) if row[_IS_FIRST] and row[0] < tick]
        return max(firsts, default=min(sent, self._log.episode_start))

    # Loops

    def steps_within(self, loops: list[Site]) -> bool:
        """Tell whether one of these loops steps a world."""
        return bool(set(loops) & set(loops_around(self._sites, self.step_lines)))

    def mark_by_loop(self, loops: list[Site]) -> None:
        """Let the innermost of these loops begin an episode whenever it starts."""
        for loop in loops[:1]:
            loop.plays_an_episode = True
            self._sites.keep(loop, WATCHING)

    def watch_planners_loops(self, own: list[Site]) -> None:
        """Log each start of a planner's own loops, and watch the next start of every other, which may improve it."""
        self._awaited_loops = {loop for _, loop in self._sites.loops if loop not in own}
        for loop in self._awaited_loops:
            self._sites.keep(loop, NOTING)
        for loop in [each for each in own if each not in self._planners_loops]:
            self._planners_loops.add(loop)
            self._sites.keep(loop, WATCHING)
            for _ in range(max(1, loop.starts)):  # it is running, even if its start was not seen
                self._log_reset(loop)

    def _log_reset(self, site: Site) -> None:
        self._log.rows["resets"] += (self._log.tick(), self._sites.number_of(site))

    def begin_loop(self, site_index: int) -> None:
        loop = self._sites.all[site_index]
        loop.starts += 1
        if loop in self._planners_loops:
            self._log_reset(loop)
        if loop.plays_an_episode and not self.calls_into_world:
            self.has_loop_begun = True
        if loop in self._awaited_loops:
            self._awaited_loops.remove(loop)
            self._sites.dismiss(loop)
            self._sites.watch_closely(steps=1, events=TRIAL_SPELL_EVENTS)

    # Resets and seeds

    def position_of(self, world: Any) -> WorldPosition:
        position = self._positions.get(id(world))
        if position is None:
            if len(self._positions) >= _WORLDS_KEPT:
                del self._positions[next(iter(self._positions))]
            position = self._positions[id(world)] = WorldPosition(world)
        return position

    def reset(self, site_index: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a `reset`, and note the state that it gives."""
        world = getattr(function, "__self__", None)
        position = self.position_of(world)
        drawing = self._log.described["drawing_worlds"]  # those that have drawn a random number since `reset(seed=0)`
        if position.seed is not None and position.number not in (UNKNOWN, *drawing) and has_drawn(world, position.seed):
            drawing.append(position.number)
        self.calls_into_world += 1
        try:
            answer = function(*arguments, **keywords)
        finally:
            self.calls_into_world -= 1
        has_info = isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)  # `s, info = …`
        position.state = UNKNOWN if answer is None else self.state_number(answer[0] if has_info else answer)
        position.starts_episode = position.has_reset = True
        position.seed = keywords.get("seed")
        is_a_world = position.number != UNKNOWN or hasattr(type(world), "step")  # unlike in `traces.reset()`
        if is_a_world and not self.calls_into_world:
            site = self._sites.all[site_index]
            site.entry["seeds_a_world"] = True
            if position.seed is not None:
                self._log_seed(site, position.seed, seeds_a_world=True)
            self._log_reset(site)
        return answer

    def seed(self, site_index: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        seed = [*arguments, *keywords.values(), None][0]
        if seed is not None and not self.calls_into_world:
            self._log_seed(self._sites.all[site_index], seed, hasattr(getattr(function, "__self__", None), "step"))
        return function(*arguments, **keywords)

    def _log_seed(self, site: Site, seed: Any, seeds_a_world: bool) -> None:
        if self._log.steps:  # seeding before the learning is as it should be
            site.entry["seeds_a_world"] = seeds_a_world
            self._log.rows["seeds"] += (self._log.tick(), self._sites.number_of(site), as_number(seed))

    def state_number(self, observation: Any) -> int:
        """Return the number of a state's key. Continuous observations never repeat, so they get none."""
        if type(observation) is int:
            return self._log.key_number(observation)
        is_large = hasattr(type(observation), "nonzero") and math.prod(observation.shape) > _LARGEST_STATE
        if is_large or any(isinstance(each, float) for each in flatten(observation)):
            return UNKNOWN
        return self._log.key_number(observation)
