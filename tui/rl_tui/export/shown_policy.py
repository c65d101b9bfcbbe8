"""A policy that is to be printed or drawn."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from rl_tui.export.titles import with_conditions
from rl_tui_agents import Run
from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.notation import plural
from rl_tui_agents.planning.bellman import LookAhead, best_actions
from rl_tui_agents.planning.optimum import Optimum
from rl_tui_agents.worlds.world import World


class ShownPolicy(NamedTuple):
    """A policy and its values, from a planner or a learner."""

    world: World
    title: str
    actions: Ints  # the one that it takes in each state
    best: Flags  # states × actions; those that tie for the best
    v: Floats | None  # None from an agent that learns no values
    q: Floats

    @classmethod
    def of_run(cls, run: Run) -> "ShownPolicy":
        where = with_conditions(run.world.title, run.settings)
        title = f"{run.title} on {where}, after {plural(run.episodes, 'episode')}"
        v = None if run.has_preferences else run.q.max(axis=1)
        return cls(run.world, title, run.policy, best_actions(run.q), v, run.q)

    @classmethod
    def of_optimum(cls, world: World, optimum: Optimum, title: str) -> "ShownPolicy":
        """Show every optimal action, unless some of them would make a policy that never arrives."""
        best = np.eye(world.n_actions, dtype=bool)[optimum.policy] if optimum.ties_matter else optimum.optimal
        return cls(world, title, optimum.policy, best, optimum.v, optimum.q)

    @classmethod
    def of_values(cls, world: World, gamma: float, v: Floats, marked: Flags, title: str) -> "ShownPolicy":
        """Show values that are still being worked out, with a policy that takes its marked actions equally often."""
        q = LookAhead(world.model, gamma, world.pairs)(v)
        return cls(world, f"{title}, γ {gamma:g}", marked.argmax(axis=1), marked, v, q)

    def choice_in(self, state: int) -> int | None:
        """Return the action of a state, or None if all of several tie, as they do where a learner has never been."""
        is_undecided = self.world.n_actions > 1 and self.best[state].all()
        return None if is_undecided else int(self.actions[state])

    def stretches(self) -> list[list[int]]:
        """Group the states in which an agent can act, wherever neighbours make the same choice."""
        return [list(states) for _, states in groupby(self.world.playable, self.choice_in)]

    def action_name(self, state: int) -> str:
        action = self.choice_in(state)
        return "any" if action is None else self.world.action_names[action]


def end_mark(world: World, state: int) -> str:
    """Return what stands on a tile where no agent acts: its reward if it has one of its own, or else its letter."""
    assert world.grid
    sign = world.grid.signs[state] if world.grid.signs else ""
    return sign or world.grid.tiles[state].letter
