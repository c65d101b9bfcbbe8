"""The usual source of steps: a policy that plays in a world."""

import math
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from rl_tui_agents.basics import Floats, RecordArray
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import GREEDY, LACKING, NO_ACTION, Choice, Step, Transition

PROGRESS = np.dtype(
    [
        # Where play stands.
        ("state", "u4"),
        ("episode_steps", "i8"),  # 0 means that the next step begins an episode
        ("next_action", "i8"),  # already chosen, by the policy or by a person; or NO_ACTION
        ("next_reason", "i8"),
        ("next_bonus", "f8"),
        # What has been recorded.
        ("steps", "i8"),
        ("episodes", "i8"),  # finished ones
        ("episode_return", "f8"),
        ("successes", "i8"),
        ("timeouts", "i8"),
        ("total_return", "f8"),
        ("first_reward_step", "i8"),  # 0 until there is one
        ("first_reward_episode", "i8"),  # counted from 1
        ("first_reward_epsilon", "f8"),
        ("curve_points", "i8"),
        # What a person has changed.
        ("pinned_epsilon", "f8"),  # NaN while the schedule rules
        ("pinned_alpha", "f8"),
        ("world_version", "i8"),  # the lake editor makes new ones
    ],
    align=True,
)


def no_progress() -> RecordArray:
    """Return the progress of a new run. It is an array of one record, so that compiled code can change it."""
    progress = np.zeros(1, PROGRESS)
    progress["next_action"] = NO_ACTION
    progress["pinned_epsilon"] = math.nan
    progress["pinned_alpha"] = math.nan
    return progress


class Source(Protocol):
    """Where steps come from. The loop does not know whether they are played or recorded."""

    def act(self, epsilon: float) -> Choice: ...

    def step(self, choice: Choice, epsilon: float) -> Transition: ...

    def assume_sizes(self, q: Floats) -> None:
        """Assert the numbers of actions and outcomes, so that the compiler can unroll the loops over them."""


@compilable
class Play(NamedTuple):
    """A policy in a world. An action that is already chosen, such as a person's key, comes first."""

    policy: Any  # a Policy (policies/base.py), which this layer may not import
    q: Floats
    policy_rng: Generator
    world: Any  # a Model or VariedRewards (worlds/model.py), or a LiveEnv (worlds/live.py)
    world_rng: Generator
    now: np.void  # a record of PROGRESS
    chooses_ahead: bool = False  # the next action is chosen before the update, as SARSA needs
    chooses_at_the_end: bool = False  # even when no next action will be played
    # Only the lengths of these two matter. They are part of a tuple's type, so the compiler knows them.
    actions: tuple[int, ...] = ()
    outcomes: tuple[int, ...] = ()

    def act(self, epsilon: float) -> Choice:
        now = self.now
        if now["episode_steps"] == 0:
            now["state"] = self.world.reset(self.world_rng)
        if now["next_action"] > NO_ACTION and self.q[now["state"], now["next_action"]] != LACKING:
            return Choice(now["next_action"], now["next_reason"], now["next_bonus"])
        choice: Choice = self.policy.choose(self.q, now["state"], epsilon, self.policy_rng)
        return choice

    def step(self, choice: Choice, epsilon: float) -> Transition:
        now = self.now
        state = now["state"]
        is_first = now["episode_steps"] == 0
        outcome = self.world.take(state, choice.action, self.world_rng)
        is_late = outcome.truncated or now["episode_steps"] + 1 >= self.world.max_steps
        ahead = Choice(NO_ACTION, GREEDY, 0.0)
        if self.chooses_ahead and (self.chooses_at_the_end or not outcome.terminated):
            ahead = self.policy.choose(self.q, outcome.next_state, epsilon, self.policy_rng)

        is_over = outcome.terminated or is_late
        now["state"] = outcome.next_state
        now["episode_steps"] = 0 if is_over else now["episode_steps"] + 1
        now["next_action"] = NO_ACTION if is_over else ahead.action
        now["next_reason"] = ahead.reason
        now["next_bonus"] = ahead.bonus
        return Transition(
            state=state,
            action=choice.action,
            reward=outcome.reward,
            next_state=outcome.next_state,
            next_action=ahead.action,
            terminated=outcome.terminated,
            truncated=is_late and not outcome.terminated,
            is_first=is_first,
            epsilon=epsilon,
            reason=choice.reason,
            bonus=choice.bonus,
            move=outcome.move,
            success=outcome.success,
            value=self.q[state, choice.action],
        )

    def assume_sizes(self, q: Floats) -> None:
        assert q.shape[1] == self.q.shape[1] == len(self.actions)
        self.world.assume_sizes(len(self.actions), len(self.outcomes))


def only_play(source: Source) -> Iterator[Step]:
    """Yield steps for ever, without learning."""
    episode = 1
    for number in count(1):
        transition = source.step(source.act(0.0), 0.0)
        transition = transition._replace(state=int(transition.state), next_state=int(transition.next_state))
        yield Step(number, episode, transition, events.events_of(transition))
        if transition.terminated or transition.truncated:
            episode += 1
