"""Following the steps of a script's world: a Gymnasium environment, an object of its own, or only a function.

Some worlds keep their state, as in `s2, r, done = env.step(a)`. Others are *told* their state, as in
`s2, r = move(s, a)`, and have no `reset`. What a world returns is its *answer*, which answers.py takes apart.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from threading import get_ident
from typing import Any, NamedTuple

from .answers import Answer, StepFormat, find_step_format
from .call_stack import loops_around, running_lines
from .containers import is_array
from .descriptions import number_of_world
from .episodes import STEP_WIDTH, Episodes, WorldPosition
from .log import COLUMNS, UNKNOWN, Log
from .sites import SHORT_SPELL_EVENTS, UNDECIDED, WATCHING, Site, Sites

_STATE = COLUMNS["steps"].index("state")  # the action follows it
_ENDS_WATCHED = 20
_LONGEST_LIST_COPIED = 20
_CALLS_OF_A_MODEL = 1.5  # per update; a learner steps once for each update, and a planner asks about every action
_MOST_HELPER_CALLS = 10  # within one step of the real world
_WORLD_TIMEOUT = 200  # updates without a step, after which another function may be taken for the world
_NO_CHOICE = (UNKNOWN, math.nan, UNKNOWN)  # the site, ε and outcome of `random() < epsilon`


class PendingStep(NamedTuple):
    """How things stood before a call that may turn out to be a step."""

    given: list[Any]  # its arguments, before it can change them
    steps: int
    updates: int
    choice: tuple[int, Any, Any]


class Worlds:
    """The hooks that make a script's calls of `step`, and log each step with the choice before it."""

    def __init__(self, log: Log, sites: Sites) -> None:
        self.episodes = Episodes(log, sites)
        self.updates = 0
        self._log = log
        self._sites = sites
        self._steps = log.rows["steps"]
        self._last_position = WorldPosition(None)
        self._choice: tuple[int, Any, Any] = _NO_CHOICE
        self._sees_a_world = False  # or else updates stand for steps
        self._ends_watched = 0
        self._updates_as_steps = 0
        self._last_site: Site | None = None  # of the last step, unless an update stood for that
        self._updates_at_last_step = 0

    @property
    def steps(self) -> int:
        """Return the number of steps that were really taken in a world."""
        return self._log.steps - self._updates_as_steps

    def is_only_a_model(self, loops: list[Site], updates: int, has_swept: bool) -> bool:
        """Tell whether no world is played in these loops, and if so stop logging its calls as steps.

        A planner's `for a in actions: s2, r = move(s, a)` looks like steps, but only asks a model what would happen.
        """
        if self._last_site is None or not self.episodes.steps_within(loops):
            return True
        is_gymnasium = hasattr(self._last_position.world, "unwrapped")
        is_asked_in_turn = has_swept and self.is_told_state  # `for s in states: s2, r = move(s, policy[s])`
        is_asked_often = self._log.steps >= _CALLS_OF_A_MODEL * updates and not is_gymnasium
        if not (is_asked_in_turn or is_asked_often):
            return False
        for site in self._sites.all:
            if site.step_format:
                site.step_format = None
        return True

    @property
    def is_told_state(self) -> bool:
        """Tell whether the world that was last stepped has no state of its own."""
        form = self._last_site and self._last_site.step_format
        return bool(form and form.states_given)

    def chose(self, site: Site, threshold: Any, outcome: Any) -> None:
        """Note a test such as `random() < epsilon`. The last one before a step counts, or with no world the first."""
        if not self.episodes.calls_into_world and (self._sees_a_world or self._choice is _NO_CHOICE):
            self._choice = (site.number if site.number >= 0 else self._sites.number_of(site), threshold, outcome)

    def before_call(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> PendingStep:
        """Return how things stand before a call. A state such as [row, column] is copied, as it may be changed."""
        given = [list(each) if type(each) is list and len(each) < _LONGEST_LIST_COPIED else each for each in arguments]
        return PendingStep([*given, *keywords.values()], self._log.steps, self.updates, self._choice)

    def try_as_world(self, site: Site, function: Any, before: PendingStep, answer: Answer) -> None:
        """Take one of the script's own functions for its world, if it answers as a world does."""
        has_learned = before.updates != self.updates  # as `run_episode()` does, and no world
        if site.step_format is not UNDECIDED or has_learned or self.episodes.calls_into_world:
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
        site.calls_own_world = True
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
        state = self.episodes.state_number(form.state(given))
        action = self._log.key_number(given[form.action])
        return [state, action] == self._steps[-STEP_WIDTH:][_STATE : _STATE + 2]

    def _take_as_world(self, site: Site, function: Any, form: StepFormat, before: PendingStep, answer: Answer) -> None:
        """Log a site's first step. If it has stepped another world, as a wrapper does, it replaces those steps."""
        inner_steps = self._log.steps - before.steps
        if not inner_steps and self._is_asked_again(form, before.given):
            site.step_format = None
            return
        are_unsent = len(self._steps) >= inner_steps * STEP_WIDTH
        if inner_steps and are_unsent:
            del self._steps[-inner_steps * STEP_WIDTH :]
            self._log.steps = before.steps
        site.step_format = form
        self._choice = before.choice
        self._log_answer(site, function, before.given, answer)

    def step(self, site_index: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a function that is named `step`, or has been taken for a world."""
        sites = self._sites
        site = sites.all[site_index]
        form = site.step_format
        episodes = self.episodes
        if form is None or episodes.calls_into_world:
            return function(*arguments, **keywords)
        if form is UNDECIDED:
            return self._first_step(site, function, arguments, keywords)
        given: Sequence[Any] = arguments
        if keywords or (form.states_given and type(arguments[form.states_given[0]]) is list):
            given = self.before_call(arguments, keywords).given
        was_watching = sites.is_watching
        if was_watching:  # what goes on inside a world is of no interest, and slow to watch
            sites.set_watching(False)
        episodes.calls_into_world = 1
        try:
            answer = function(*arguments, **keywords)
        finally:
            episodes.calls_into_world = 0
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
                if other.calls_own_world and other.step_format and not other.step_format.flags:
                    other.step_format = None
            self._take_as_world(site, function, form, before, answer)
        elif isinstance(answer, tuple) and len(answer) > 3 and is_array(answer[1]):  # a reward for each world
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
            may_begin = position.starts_episode or self.episodes.has_loop_begun
            if is_usual and form.is_simple and not (may_begin or answer[2]):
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
                position = self._last_position = self.episodes.position_of(getattr(function, "__self__", function))
                position.function = function
                self._log_step(site, position, form, given, answer)
        except Exception as error:
            self._sites.give_up(site, error)

    def _log_step(
        self, site: Site, position: WorldPosition, form: StepFormat, given: Sequence[Any], answer: Answer
    ) -> None:
        episodes = self.episodes
        is_told_state = bool(form.states_given)
        is_new_site = site.number == UNKNOWN
        if position.number == UNKNOWN:
            position.number = number_of_world(self._log, position.world, is_told_state)
        goes_by_loops = is_told_state or not position.has_reset  # then only a loop can say that an episode begins
        is_in_a_new_loop = is_new_site and not episodes.steps_within(loops_around(self._sites)[:1])
        is_first = position.starts_episode or (goes_by_loops and (episodes.has_loop_begun or is_in_a_new_loop))
        is_just_reset = position.starts_episode and position.has_reset
        if is_told_state:
            position.state = episodes.state_number(form.state(given))
        elif is_first and not is_just_reset:
            position.state = UNKNOWN
        if is_first or site is not self._last_site:
            episodes.step_lines = running_lines()
        if is_new_site and goes_by_loops:
            episodes.mark_by_loop(loops_around(self._sites))
        reached = episodes.state_number(form.next_state(answer))
        terminated, truncated = form.terminated_and_truncated(answer)
        if terminated:
            self._watch_ending(answer[form.reward])
        action = self._log.key_number(given[form.action])
        transition = (position.state, action, answer[form.reward], reached, terminated, truncated)
        self._log_row(is_first, self._sites.number_of(site), position.number, transition)
        position.state = reached
        restarts_unseen = is_told_state or not hasattr(position.world, "reset")
        position.starts_episode = restarts_unseen and bool(terminated or truncated)
        self._sees_a_world = True
        self._last_site = site

    def _watch_ending(self, reward: Any) -> None:
        """Watch the updates of the first few endings that have a reward, since those can be rare."""
        if self._ends_watched < _ENDS_WATCHED and reward:
            self._ends_watched += 1
            self._sites.watch_closely(steps=1, events=SHORT_SPELL_EVENTS)

    def log_update_as_step(self, begins_sweep: bool | None) -> None:
        """Log a step for an update whose world is not seen. `begins_sweep` is None except in a planner."""
        follows_a_real_step = self._last_site is not None
        is_first = self.episodes.has_loop_begun or follows_a_real_step or not self._log.steps
        self._updates_as_steps += 1
        self._sees_a_world = False
        self._last_site = None
        transition = (UNKNOWN, UNKNOWN, math.nan, UNKNOWN, False, False)
        self._log_row(is_first if begins_sweep is None else begins_sweep, UNKNOWN, UNKNOWN, transition)

    def is_amid_update(self) -> bool:
        """Tell whether nothing has been chosen or begun since the last write."""
        return self._choice is _NO_CHOICE and not self.episodes.has_loop_begun

    def _log_row(self, is_first: bool, site: int, world: int, transition: tuple[Any, ...]) -> None:
        """Log a step. Only now is it known whether the step before has ended its episode, and can be sent."""
        log = self._log
        if is_first:
            log.episode_start = log.steps
            self.episodes.end()
        if is_first or not log.steps & 7:  # every eighth step, since looking at the clock takes time
            log.send_if_due()
        log.steps += 1
        log.last_step_tick = log.tick()
        self._steps += (log.last_step_tick, site, world, *transition, is_first, *self._choice, False)
        self._choice = _NO_CHOICE
        self.episodes.has_loop_begun = False
        self._updates_at_last_step = self.updates
