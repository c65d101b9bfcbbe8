"""Testing a table against the environment's own `step`. Only the outcomes count, not how `step` draws them.

Each outcome of `step` must be in the table, and must come about as often as the table says.
"""

import math
from collections import Counter, defaultdict
from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.experience.steps import Outcome
from rl_tui_agents.user_code.blame import UserCodeError
from rl_tui_agents.worlds.live import LiveEnv
from rl_tui_agents.worlds.luck import is_beyond_luck
from rl_tui_agents.worlds.possibilities import Possibilities
from rl_tui_agents.worlds.transition_tables import UnusableTable

_FIRST_STEPS = 2000
_FURTHER_STEPS = 10_000
_MOST_TRIES_OF_A_PAIR = 1500
_SHARE_OF_RANDOM_ACTIONS = 0.3

Pair = tuple[int, int]


class _Result(NamedTuple):
    """What a step can be seen to do."""

    next_state: int
    reward: float
    terminated: bool


class Trial:
    """A test of one table. It raises UnusableTable, with the evidence, if `step` does not follow the table."""

    def __init__(self, table: Possibilities, live: LiveEnv) -> None:
        self._live = live
        self._chances = {pair: _merged(outcomes) for pair, outcomes in table.items()}
        self._actions: dict[int, list[int]] = defaultdict(list)
        for state, action in table:
            self._actions[state].append(action)
        self._seen: dict[Pair, Counter[_Result]] = defaultdict(Counter)
        self._rng = np.random.default_rng(0)
        self._state = live.reset(self._rng)
        self._length = 0  # of the episode so far
        # Play is drawn to untried pairs by a value of its own: 1 for such a pair, and less the further it is from one.
        self._promise = dict.fromkeys(table, 1.0)

    def run(self, starts: list[int]) -> tuple[str, ...]:
        """Run the test. Return any attributes that put the environment into a state, as `env.s = 14` does."""
        pairs = self._reachable_pairs(starts)
        attributes = self._play(_FIRST_STEPS)
        if attributes and self._can_be_placed(attributes):
            tries = min(math.ceil(_FURTHER_STEPS / len(pairs)), _MOST_TRIES_OF_A_PAIR)
            self._try_each(pairs * tries, attributes)
        else:
            attributes = ()
            self._play(_FURTHER_STEPS)
        self._check_frequencies()
        return attributes

    def _reachable_pairs(self, starts: list[int]) -> list[Pair]:
        pairs = []
        states = list(starts)
        found = set(starts)
        for state in states:  # the list grows as states are found
            for action in self._actions_in(state):
                pairs.append((state, action))
                onward = {each.next_state for each in self._chances[state, action] if not each.terminated}
                states += sorted(onward - found)
                found |= onward
        return pairs

    def _play(self, steps: int) -> tuple[str, ...]:
        """Play, heading for untried pairs. Return the attributes that held the state all along."""
        attributes = list(getattr(self._live.inner, "__dict__", ()))
        for _ in range(steps):
            state = self._state
            attributes = [name for name in attributes if self._live.holds_state(name, state)]
            actions = self._rng.permutation(self._actions_in(state)).tolist()
            if self._rng.random() > _SHARE_OF_RANDOM_ACTIONS:
                actions.sort(key=lambda action: -self._promise[state, action])
            self._step(state, actions[0])
            self._promise[state, actions[0]] = 0.99 * sum(
                chance * max(self._promise[each.next_state, action] for action in self._actions_in(each.next_state))
                for each, chance in self._chances[state, actions[0]].items()
                if not each.terminated
            )
        return tuple(attributes)

    def _can_be_placed(self, attributes: tuple[str, ...]) -> bool:
        """Return whether setting these attributes moves the environment. They may only be copies of its state."""
        seen_in_play = self._seen
        self._seen = defaultdict(Counter)
        try:
            self._try_each(sorted(seen_in_play), attributes)
        except (UnusableTable, UserCodeError):
            return False
        finally:
            self._seen = seen_in_play
            self._reset()
        return True

    def _try_each(self, pairs: list[Pair], attributes: tuple[str, ...]) -> None:
        for state, action in pairs:
            self._live.place(attributes, state)
            self._step(state, action)

    def _step(self, state: int, action: int) -> None:
        outcome = self._live.take(state, action, self._rng)
        self._length += 1
        is_last = self._length == self._live.max_steps
        if outcome.truncated and not (is_last or outcome.terminated):
            raise UnusableTable(f"step cut an episode short after {self._length} steps; give that as --max-steps")
        self._seen[state, action][self._find_in_table(state, action, outcome, is_last)] += 1
        self._state = outcome.next_state
        if outcome.terminated or is_last:
            self._reset()

    def _reset(self) -> None:
        self._state = self._live.reset(self._rng)
        self._length = 0

    def _actions_in(self, state: int) -> list[int]:
        if state not in self._actions:
            raise UnusableTable(f"P has no outcomes for state {state}, though an agent can have to act there")
        return self._actions[state]

    def _find_in_table(self, state: int, action: int, outcome: Outcome, is_last: bool) -> _Result:
        """Return the table's entry for an outcome. At the step limit, `done` may only mean that time is up."""
        endings = (True, False) if is_last and outcome.terminated else (outcome.terminated,)
        for terminated in endings:
            for each in self._chances[state, action]:
                is_same_reward = math.isclose(each.reward, outcome.reward, rel_tol=1e-6, abs_tol=1e-12)
                if (each.next_state, each.terminated) == (outcome.next_state, terminated) and is_same_reward:
                    return each
        result = _describe(_Result(*outcome[:3]))
        raise UnusableTable(
            f"in state {state}, action {action} gave {result}, which P[{state}][{action}] does not list"
        )

    def _check_frequencies(self) -> None:
        """Test each outcome alone, and then pooled with like outcomes of other pairs, to show smaller faults."""
        pools: dict[Any, Any] = defaultdict(lambda: np.zeros(3))  # by an outcome's place in its list, and its chance
        for (state, action), seen in self._seen.items():
            tries = seen.total()
            for place, (result, chance) in enumerate(self._chances[state, action].items()):
                if is_beyond_luck(seen[result], tries, chance):
                    claim = f"P[{state}][{action}] gives {_describe(result)} a chance of {chance:.3g}"
                    raise UnusableTable(f"{claim}, but step gave it {seen[result]:,} times in {tries:,}")
                pools[place, round(chance, 1)] += (seen[result], tries, tries * chance)
        for count, tried, expected in pools.values():
            if is_beyond_luck(count, tried, expected / tried):
                claim = f"P gives some outcomes a chance of {expected / tried:.2g}"
                raise UnusableTable(f"{claim}, but step gave them {count:,.0f} times in {tried:,.0f}")


def _merged(outcomes: Any) -> dict[_Result, float]:
    """Return the chance of each result. A table may list one twice, as when two slips end at the same wall."""
    chances: dict[_Result, float] = defaultdict(float)
    for chance, *result in outcomes:
        if chance:
            chances[_Result(*result)] += chance
    return chances


def _describe(result: _Result) -> str:
    return f"(next state {result.next_state}, reward {result.reward:g}, terminated {result.terminated})"
