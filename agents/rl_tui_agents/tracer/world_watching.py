"""Following a script's world: a Gymnasium environment, an object of its own, or only a function.

Some worlds keep their state, as in `s2, r, done = env.step(a)`. Others are *told* their state, as in
`s2, r = move(s, a)`, and have no `reset`. What a world returns is its *answer*, which answers.py takes apart.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from threading import get_ident
from typing import Any, NamedTuple

from .answers import Answer, StepFormat, find_step_format
from .call_stack import Lines, loops_around, running_lines, world_in_sight
from .containers import is_array
from .descriptions import describe, has_drawn
from .log import COLUMNS, UNKNOWN, Log, as_number, flatten
from .sites import NOTING, SHORT_SPELL_EVENTS, TRIAL_SPELL_EVENTS, WATCHING, Site, Sites

_WIDTH = len(COLUMNS["steps"])
_STATE = COLUMNS["steps"].index("state")  # the action follows it
_IS_FIRST = COLUMNS["steps"].index("is_first")
_WORLDS_KEPT = 16
_ENDS_WATCHED = 20
_LARGEST_STATE = 200  # numbers; a larger observation is a picture
_LONGEST_LIST_COPIED = 20
_CALLS_OF_A_MODEL = 1.5  # per update; a learner steps once for each update, and a planner asks about every action
_MOST_HELPER_CALLS = 10  # within one step of the real world
_WORLD_TIMEOUT = 200  # updates without a step, after which another function may be taken for the world
_NO_CHOICE = (UNKNOWN, math.nan, UNKNOWN)  # the site, ε and outcome of `random() < epsilon`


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


class PendingStep(NamedTuple):
    """How things stood before a call that may turn out to be a step."""

    given: list[Any]  # its arguments, before it can change them
    steps: int
    updates: int
    choice: tuple[int, Any, Any]


class Worlds:
    """The hooks that make a script's calls of `step` and `reset`, and log each step with the choice before it."""

    def __init__(self, log: Log, sites: Sites) -> None:
        self.updates = 0
        self._log = log
        self._sites = sites
        self._steps = log.rows["steps"]
        self._positions: dict[int, WorldPosition] = {}
        self._last_position = WorldPosition(None)
        self._calls_into_world = 0  # that are under way; what happens inside one is not the agent's doing
        self._is_new_episode = False
        self._choice: tuple[int, Any, Any] = _NO_CHOICE
        self._has_stepped = False  # False where updates stand for steps
        self._ends_watched = 0
        self._updates_as_steps = 0
        self._step_lines: Lines = []  # the stack at the first step of the latest episode
        self._last_site: Site | None = None
        self._updates_at_last_step = 0
        self._awaited_loops: set[Site] = set()
        self._planners_loops: set[Site] = set()

    @property
    def steps(self) -> int:
        """Return the number of steps that were really taken in a world."""
        return self._log.steps - self._updates_as_steps

    # Loops

    def steps_within(self, loops: list[Site]) -> bool:
        """Tell whether one of these loops steps a world."""
        return bool(set(loops) & set(loops_around(self._sites, self._step_lines)))

    def is_only_a_model(self, loops: list[Site], updates: int, has_swept: bool) -> bool:
        """Tell whether no world is played in these loops, and if so stop logging its calls as steps.

        A planner's `for a in actions: s2, r = move(s, a)` looks like steps, but only asks a model what would happen.
        """
        if self._last_site is None or not self.steps_within(loops):
            return True
        is_gymnasium = hasattr(self._last_position.world, "unwrapped")
        is_asked_in_turn = has_swept and self.is_told_state
        is_asked_often = self._log.steps >= _CALLS_OF_A_MODEL * updates and not is_gymnasium
        if is_asked_in_turn or is_asked_often:
            for site in self._sites.all:  # its calls are no steps after all
                if site.step_format:
                    site.step_format = None
        return is_asked_in_turn or is_asked_often

    @property
    def is_told_state(self) -> bool:
        """Tell whether the world that was last stepped has no state of its own."""
        form = self._last_site and self._last_site.step_format
        return bool(form and form.states_given)

    def mark_episodes(self, loops: list[Site]) -> None:
        """Let the innermost of these loops say when it begins. Without `reset`, nothing else marks an episode."""
        for loop in loops[:1]:
            loop.is_step = True
            self._sites.keep(loop, WATCHING)

    def watch_planners_loops(self, own: list[Site]) -> None:
        """Log each start of a planner's own loops, and watch the next start of every other, which may improve it."""
        self._awaited_loops = {loop for _, loop in self._sites.loops if loop not in own}
        for loop in self._awaited_loops:
            self._sites.keep(loop, NOTING)
        for loop in set(own) - self._planners_loops:
            self._planners_loops.add(loop)
            self._sites.keep(loop, WATCHING)
            for _ in range(max(1, loop.starts)):
                self._log_reset(loop)

    def _log_reset(self, site: Site) -> None:
        self._log.rows["resets"] += (self._log.tick(), self._sites.number_of(site))

    def begin_loop(self, site_index: int) -> None:
        loop = self._sites.all[site_index]
        loop.starts += 1
        if loop in self._planners_loops:
            self._log_reset(loop)
        if loop.is_step and not self._calls_into_world:
            self._is_new_episode = True
        if loop in self._awaited_loops:
            self._awaited_loops.remove(loop)
            self._sites.dismiss(loop)
            self._sites.watch_closely(steps=1, events=TRIAL_SPELL_EVENTS)

    def planned_world(self, states: int) -> int:
        world = world_in_sight(states)
        return UNKNOWN if world is None else self._number_of(world, is_told_state=False)

    # Chance

    def chose(self, site: Site, threshold: Any, outcome: Any) -> None:
        """Note a test such as `random() < epsilon`. The last one before a step counts, or with no world the first."""
        if not self._calls_into_world and (self._has_stepped or self._choice is _NO_CHOICE):
            self._choice = (site.number if site.number >= 0 else self._sites.number_of(site), threshold, outcome)

    def seed(self, site_index: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        seed = [*arguments, *keywords.values(), None][0]
        if seed is not None and not self._calls_into_world:
            self._log_seed(self._sites.all[site_index], seed, hasattr(getattr(function, "__self__", None), "step"))
        return function(*arguments, **keywords)

    def _log_seed(self, site: Site, seed: Any, seeds_a_world: bool) -> None:
        if self._log.steps:  # seeding before the learning is as it should be
            site.entry["seeds_a_world"] = seeds_a_world
            self._log.rows["seeds"] += (self._log.tick(), self._sites.number_of(site), as_number(seed))

    # Episodes

    def _position_of(self, world: Any) -> WorldPosition:
        position = self._positions.get(id(world))
        if position is None:
            if len(self._positions) >= _WORLDS_KEPT:
                del self._positions[next(iter(self._positions))]
            position = self._positions[id(world)] = WorldPosition(world)
        return position

    def reset(self, site_index: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a `reset`, and note the state that it gives."""
        world = getattr(function, "__self__", None)
        position = self._position_of(world)
        drawing = self._log.described["drawing_worlds"]  # those that have drawn a random number since being seeded
        if position.seed is not None and position.number not in (UNKNOWN, *drawing) and has_drawn(world, position.seed):
            drawing.append(position.number)
        self._calls_into_world += 1
        try:
            answer = function(*arguments, **keywords)
        finally:
            self._calls_into_world -= 1
        has_info = isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)
        position.state = UNKNOWN if answer is None else self._state_number(answer[0] if has_info else answer)
        position.starts_episode = position.has_reset = True
        position.seed = keywords.get("seed")
        if not self._calls_into_world and (position.number != UNKNOWN or hasattr(type(world), "step")):
            site = self._sites.all[site_index]
            site.entry["seeds_a_world"] = True
            if position.seed is not None:
                self._log_seed(site, position.seed, seeds_a_world=True)
            self._log_reset(site)
        return answer

    def _state_number(self, observation: Any) -> int:
        """Return the number of a state's key. Continuous observations never repeat, so they get none."""
        if type(observation) is int:
            return self._log.key_number(observation)
        is_large = hasattr(type(observation), "nonzero") and math.prod(observation.shape) > _LARGEST_STATE
        if is_large or any(isinstance(each, float) for each in flatten(observation)):
            return UNKNOWN
        return self._log.key_number(observation)

    def end_episode(self) -> None:
        if self._steps:
            self._steps[-1] = True  # is_last

    def episode_at(self, tick: int) -> int:
        """Return the first step of the episode that was under way at a recent tick."""
        rows = [self._steps[start : start + _WIDTH] for start in range(0, len(self._steps), _WIDTH)]
        before = self._log.steps - len(rows)
        firsts = [before + index for index, row in enumerate(rows) if row[_IS_FIRST] and row[0] < tick]
        return max(firsts, default=min(before, self._log.episode_start))

    # Steps

    def before_call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> PendingStep:
        """Return how things stand before a call. A state such as [row, column] is copied, as it may be changed."""
        given = [list(each) if type(each) is list and len(each) < _LONGEST_LIST_COPIED else each for each in arguments]
        return PendingStep([*given, *keywords.values()], self._log.steps, self.updates, self._choice)

    def try_as_world(self, site: Site, function: Any, before: PendingStep, answer: Answer) -> None:
        """Take one of the script's own functions for its world, if it answers as a world does."""
        is_decided = site.step_format != ()
        if is_decided or self._calls_into_world or before.updates != self.updates:
            return
        form = find_step_format(before.given, answer, is_named_step=False)
        if form is None:
            return
        code = getattr(function, "__code__", None)
        last = self._last_site
        inner_steps = self._log.steps - before.steps
        # A function that returns (s2, r, done) is more surely the world than a helper that returns two numbers.
        is_surer = last and last.step_format and form.flags and not last.step_format.flags
        if last and is_surer and inner_steps < _MOST_HELPER_CALLS:
            last.step_format = None
        elif inner_steps or not self._has_no_other_world(code):
            return
        site.is_step = True
        site.step_code = code
        self._sites.keep(site, WATCHING)
        self._take_as_world(site, function, form, before, answer)

    def _has_no_other_world(self, code: Any) -> bool:
        """Tell whether no function but the one with this code has been taken for a world of late."""
        last = self._last_site
        return last is None or last.step_code is code or self.updates > self._updates_at_last_step + _WORLD_TIMEOUT

    def _is_asked_again(self, form: StepFormat, given: list[Any]) -> bool:
        """Tell whether a call only repeats the last step, as in `step(s, a)[0]` and then `step(s, a)[1]`."""
        if not (form.states_given and self._steps and self.updates == self._updates_at_last_step):
            return False
        state = self._state_number(form.state(given))
        action = self._log.key_number(given[form.action])
        return [state, action] == self._steps[-_WIDTH:][_STATE : _STATE + 2]

    def _take_as_world(self, site: Site, function: Any, form: StepFormat, before: PendingStep, answer: Answer) -> None:
        """Log a site's first step. If it has stepped another world, as a wrapper does, it replaces those steps."""
        inner_steps = self._log.steps - before.steps
        if not inner_steps and self._is_asked_again(form, before.given):
            site.step_format = None
            return
        if inner_steps and len(self._steps) >= inner_steps * _WIDTH:
            del self._steps[-inner_steps * _WIDTH :]
            self._log.steps = before.steps
        site.step_format = form
        self._choice = before.choice
        self._log_answer(site, function, before.given, answer)

    def step(self, site_index: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a function that is named `step`, or has been taken for a world."""
        sites = self._sites
        site = sites.all[site_index]
        form = site.step_format
        if form is None or self._calls_into_world:
            return function(*arguments, **keywords)
        if not form:
            return self._first_step(site, function, arguments, keywords)
        given: Sequence[Any] = arguments
        if keywords or (form.states_given and type(arguments[form.states_given[0]]) is list):
            given = self.before_call(arguments, keywords).given
        was_watching = sites.is_watching
        if was_watching:  # what goes on inside a world is of no interest, and slow to watch
            sites.set_watching(False)
        self._calls_into_world = 1
        try:
            answer = function(*arguments, **keywords)
        finally:
            self._calls_into_world = 0
            if was_watching:
                sites.set_watching(True)
        self._log_answer(site, function, given, answer)
        return answer

    def _first_step(self, site: Site, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Call a `step` for the first time. It may be a world's, a wrapper's around another, or an agent's."""
        before = self.before_call(arguments, keywords)
        answer = function(*arguments, **keywords)
        site.step_format = None
        is_an_agents = self.updates != before.updates
        form = None if is_an_agents else find_step_format(before.given, answer, is_named_step=True)
        if form:
            for other in self._sites.all:  # a helper that returns two numbers was only taken for want of a world
                if other.is_step and other.step_format and not other.step_format.flags:
                    other.step_format = None
            self._take_as_world(site, function, form, before, answer)
        elif isinstance(answer, tuple) and len(answer) > 3 and is_array(answer[1]):
            self._log.note("It steps several worlds at once, so its steps were not seen.")
        return answer

    def _log_answer(self, site: Site, function: Any, given: Sequence[Any], answer: Answer) -> None:
        """Log a step. A simple answer is (next state, reward, done), or Gymnasium's five with truncated fourth."""
        log = self._log
        form = site.step_format
        position = self._last_position
        try:
            # This short way is for nearly every step: one more of the same episode, which goes on.
            is_usual = site is self._last_site and position.function == function and get_ident() == self._sites.thread
            if is_usual and form.is_simple and not (position.starts_episode or self._is_new_episode or answer[2]):
                keys = log.known_keys
                state = keys[given[0]] if form.states_given else position.state
                action = keys[given[form.action]]
                position.state = keys[answer[0]]
                transition = (state, action, answer[1], position.state, False, len(answer) == 5 and answer[3])
                self._log_row(False, site.number, position.number, transition)
                return
        except (KeyError, TypeError, ValueError):  # a new or unhashable state
            pass
        try:
            if len(answer) == form.length and self._sites.follows_this_thread():
                position = self._last_position = self._position_of(getattr(function, "__self__", function))
                position.function = function
                self._log_step(site, position, form, given, answer)
        except Exception as error:
            self._sites.give_up(site, error)

    def _log_step(
        self, site: Site, position: WorldPosition, form: StepFormat, given: Sequence[Any], answer: Answer
    ) -> None:
        is_told_state = bool(form.states_given)
        if position.number == UNKNOWN:
            position.number = self._number_of(position.world, is_told_state)
        goes_by_loops = is_told_state or not position.has_reset  # then only a loop can say that an episode begins
        is_in_a_new_loop = site.number == UNKNOWN and not self.steps_within(loops_around(self._sites)[:1])
        is_first = position.starts_episode or (goes_by_loops and (self._is_new_episode or is_in_a_new_loop))
        if is_told_state:
            position.state = self._state_number(form.state(given))
        elif is_first and not (position.starts_episode and position.has_reset):
            position.state = UNKNOWN
        if is_first or site is not self._last_site:
            self._step_lines = running_lines()
        if site.number == UNKNOWN and goes_by_loops:
            self.mark_episodes(loops_around(self._sites))
        reached = self._state_number(form.next_state(answer))
        terminated, truncated = form.terminated_and_truncated(answer)
        if terminated:
            self._watch_ending(answer[form.reward])
        action = self._log.key_number(given[form.action])
        transition = (position.state, action, answer[form.reward], reached, terminated, truncated)
        self._log_row(is_first, self._sites.number_of(site), position.number, transition)
        position.state = reached
        # A world that has no `reset` starts again in some way of its own.
        position.starts_episode = (is_told_state or not hasattr(position.world, "reset")) and any(
            (terminated, truncated)
        )
        self._has_stepped = True
        self._last_site = site

    def _watch_ending(self, reward: Any) -> None:
        """Watch the updates of the first few endings that have a reward, since those can be rare."""
        if self._ends_watched < _ENDS_WATCHED and reward:
            self._ends_watched += 1
            self._sites.watch_closely(steps=1, events=SHORT_SPELL_EVENTS)

    def log_update_as_step(self, begins_sweep: bool | None) -> None:
        """Log a step for an update whose world is not seen."""
        is_first = self._is_new_episode or self._last_site is not None or not self._log.steps
        self._updates_as_steps += 1
        self._has_stepped = False
        self._last_site = None
        transition = (UNKNOWN, UNKNOWN, math.nan, UNKNOWN, False, False)
        self._log_row(is_first if begins_sweep is None else begins_sweep, UNKNOWN, UNKNOWN, transition)

    def is_amid_update(self) -> bool:
        """Tell whether nothing has been chosen or begun since the last write."""
        return self._choice is _NO_CHOICE and not self._is_new_episode

    def _log_row(self, is_first: bool, site: int, world: int, transition: tuple[Any, ...]) -> None:
        """Log a step. Only now is it known whether the step before has ended its episode, and can be sent."""
        log = self._log
        if is_first:
            log.episode_start = log.steps
            self.end_episode()
        if not log.steps & 7 or is_first:  # every eighth step, since looking at the clock takes time
            log.send_if_due()
        log.steps += 1
        log.last_step_tick = log.tick()
        self._steps += (log.last_step_tick, site, world, *transition, is_first, *self._choice, False)
        self._choice = _NO_CHOICE
        self._is_new_episode = False
        self._updates_at_last_step = self.updates

    def _number_of(self, world: Any, is_told_state: bool) -> int:
        """Return a world's number in the record. Worlds that are made alike are one."""
        entry = {**describe(world), "is_told_state": is_told_state}
        known = self._log.described["worlds"]
        return known.index(entry) if entry in known else self._log.describe("worlds", entry)
