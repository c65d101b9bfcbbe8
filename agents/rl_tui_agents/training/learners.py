"""Making an agent from its settings, with the policy and the schedules that go with it."""

from typing import NamedTuple

from numpy.random import Generator

from rl_tui_agents.algorithms.base import Agent, Setup
from rl_tui_agents.basics import Floats
from rl_tui_agents.policies.base import Policy
from rl_tui_agents.training.recorder import Records
from rl_tui_agents.training.schedules import Plan, Schedules
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.training.state import first_values


class Learner(NamedTuple):
    """An agent, and what it acts and learns by."""

    agent: Agent
    explorer: Policy  # the one that its settings name
    policy: Policy  # the one that it follows, which may be its own
    schedules: Schedules


def make_learner(settings: Settings, given_values: Floats | None, records: Records, rng: Generator) -> Learner:
    """Return a new agent for these settings. It starts from `given_values`, if there are any."""
    world = settings.world
    algorithm = settings.algorithm
    visits = records.visits.view()
    visits.flags.writeable = False  # others may read them, but they are the recorder's
    explorer = settings.explorer.make(settings.ties == "random", visits)
    width = world.grid.width if world.grid else 0
    setup = Setup(
        settings.own, world.max_steps, world.most_outcomes, width, settings.seed, settings.gamma, rng, explorer
    )
    agent = algorithm.make(first_values(settings, given_values), setup)
    plan = Plan(settings.alpha, settings.epsilon, settings.episodes, settings.gamma)
    schedules = Schedules(plan, records.progress[0], visits, algorithm.counts_visits)
    return Learner(agent, explorer, algorithm.own_policy(agent) if algorithm.own_policy else explorer, schedules)
