"""Agents that learn from the very same steps, so that only their rules differ.

The first of them plays. Each of the others keeps a twin of that player, which plays in its place. So every run is still
a function of its own settings, and can be compiled, rewound and saved like any other.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rl_tui_agents.algorithms.base import Agent
from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.engine import compilable
from rl_tui_agents.experience.play import Play
from rl_tui_agents.experience.steps import Choice, Transition
from rl_tui_agents.training.schedules import Schedules
from rl_tui_agents.training.settings import WORLD_SETTINGS, Settings

# The settings that decide which steps are played, and that all take from the first agent.
OF_PLAY = ("episodes", "seed", "epsilon", "exploration", "ties", "reseed")


@compilable
class Fed(NamedTuple):
    """A source of steps that are played by another agent, which goes on learning from them too."""

    play: Play
    player: Agent
    schedules: Schedules  # the player's
    q: Floats  # of the agent that is fed

    def act(self, epsilon: float) -> Choice:
        return self.play.act(epsilon)

    def step(self, choice: Choice, epsilon: float) -> Transition:
        step = self.play.step(choice, epsilon)
        alpha, gamma, _ = self.schedules.for_this_episode()
        self.player.learn(step, self.schedules.step_size(step, alpha), gamma)
        return Transition(*step[:-1], self.q[step.state, step.action])  # the last field, `value`, is the fed agent's

    def assume_sizes(self, q: Floats) -> None:
        self.play.assume_sizes(q)


def _as_player(settings: Settings) -> str:
    """Return the settings that make this agent what it is, whatever the world and the seed, as JSON."""
    left_out = ("fed_by", "seed", *WORLD_SETTINGS)
    return json.dumps({name: value for name, value in settings.as_dict().items() if name not in left_out})


def with_the_same_experience(agents: Sequence[Settings]) -> list[Settings]:
    """Return settings in which the first agent plays for all. The others take its exploration and episodes."""
    first, *others = agents
    if not first.algorithm.is_built_in:
        raise InputError("the first agent plays for all, and must be a built-in one; put your own second")
    for other in others:
        if other.algorithm.has_preferences:
            raise InputError(f"{other.algorithm.title} can learn only from its own play; put it first")
    shared = {name: getattr(first, name) for name in OF_PLAY}
    fed = []
    for each in agents:
        own: dict[str, Any] = {"exploration": each.exploration} if each.algorithm.own_policy else {}
        fed.append(replace(each, **shared | own, fed_by=_as_player(first)))
    return fed


def player_for(settings: Settings) -> Settings | None:
    """Return the settings of the agent that plays for this one, or None if it plays for itself."""
    if settings.fed_by in (None, _as_player(settings)):
        return None
    player = Settings.of(json.loads(settings.fed_by or "") | settings.world_choices | {"seed": settings.seed})
    if not player.algorithm.is_built_in:
        raise InputError("only a built-in agent can play for another")
    # The first test compared texts, and a run saved by an older version has fewer settings in its `fed_by`.
    # `Settings.of` has now filled those in, so compare again.
    return None if _as_player(player) == _as_player(settings) else player


def share_their_experience(agents: Sequence[Settings]) -> bool:
    """Return whether several agents all learn from the same steps."""
    players = {(each.fed_by, each.seed, each.epsilon) for each in agents}
    return len(agents) > 1 and len(players) == 1 and bool(agents[0].fed_by)
