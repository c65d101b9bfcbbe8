"""The step loop. This one source runs both as plain Python and compiled by numba, with equal results."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.acting import GREEDY, choose_action
from rl_tui_agents.algorithms.base import NO_ACTION, Algorithm, Parameters, Transition
from rl_tui_agents.basics import Ints, compilable
from rl_tui_agents.training import events
from rl_tui_agents.training.curve import Curve, write_point
from rl_tui_agents.training.memory import RECENT_EPISODES, Memory
from rl_tui_agents.training.schedules import Schedule, value_at
from rl_tui_agents.training.step_log import LOG_LENGTH, write_step
from rl_tui_agents.training.watch import Watch, begin_watch, check_cell, check_cells, check_step
from rl_tui_agents.worlds.live import Dynamics
from rl_tui_agents.worlds.world import Model, Outcome


class Plan(NamedTuple):
    """The settings that the loop needs, as numbers."""

    alpha: Schedule
    epsilon: Schedule
    episodes: int
    gamma: float
    exploration: int
    random_ties: bool
    marks: Ints  # the episodes at which the curve takes a point


Loop = Callable[[Any, Memory, Curve, Any, Plan, Watch, Generator, Generator, int, int], int]


def make_loop(algorithm: Algorithm, dynamics: Dynamics, n_actions: int, n_outcomes: int) -> Loop:
    # Taken out here, so that numba sees constants and builds the rule into the loop.
    learn, needs_next_action = algorithm.update, algorithm.needs_next_action
    writes_elsewhere, has_tables = algorithm.writes_elsewhere, isinstance(dynamics.source, Model)
    begin, take = dynamics.begin, dynamics.take
    act, acts_itself = algorithm.act or _act_on_q, algorithm.act is not None

    def run_steps(
        tables: Any,
        memory: Memory,
        curve: Curve,
        model: Any,
        plan: Plan,
        watch: Watch,
        agent_rng: Generator,
        world_rng: Generator,
        until_step: int,
        until_episode: int,
    ) -> int:
        """Run to either limit, or until watched events happen; return those events."""
        now, q = memory.progress[0], tables.q
        if has_tables:
            # Told the sizes, the compiler turns short loops over actions and outcomes into straight code.
            assert q.shape[1] == model.cumulative.shape[1] == model.next_state.shape[1] == n_actions
            assert model.cumulative.shape[2] == model.next_state.shape[2] == n_outcomes
        parameters = current_parameters(plan, now)
        begin_watch(watch, model, q)

        while now["steps"] < until_step and now["episodes"] < until_episode:
            began = now["episode_steps"] == 0
            state = begin(model, world_rng) if began else now["state"]

            action, choice = now["next_action"], now["next_choice"]
            if action <= NO_ACTION:
                action, choice = act(tables, state, parameters, agent_rng)

            outcome = take(model, state, action, world_rng)
            next_state, reward, terminated = outcome.next_state, outcome.reward, outcome.terminated
            truncated = not terminated and (outcome.truncated or now["episode_steps"] + 1 >= model.max_steps)

            next_action, next_choice = NO_ACTION, GREEDY
            if needs_next_action and (acts_itself or not terminated):
                next_action, next_choice = act(tables, next_state, parameters, agent_rng)

            step = Transition(state, action, reward, next_state, next_action, terminated, truncated, began)
            update = learn(tables, step, parameters, agent_rng)

            happened = events_of(outcome, action, truncated)
            happened |= _count_step(memory, step, next_choice, parameters.epsilon)
            # Only the steps shortly before a stop stay in the log, so writing the others would be wasted.
            to_go = min(until_step - now["steps"], until_episode - now["episodes"])
            if watch.logs_every_step or to_go <= LOG_LENGTH:
                write_step(memory.log, now, step, choice, outcome.move, happened, parameters, update)
            if terminated or truncated:
                _count_episode(memory, happened)
                if now["episodes"] == plan.marks[now["curve_points"]]:
                    write_point(curve, now, q)
                parameters = current_parameters(plan, now)

            if watch.armed:
                happened |= check_step(watch, memory.visits, step, update.td_error)
                if writes_elsewhere:
                    happened |= check_cells(watch, model, q, tables.touched)
                else:
                    happened |= check_cell(watch, model, q, state, action)
                if happened & watch.armed:
                    return happened & watch.armed
        return 0

    return run_steps


@compilable
def _act_on_q(tables: Any, state: int, parameters: Parameters, rng: Generator) -> tuple[int, int]:
    return choose_action(tables.q, state, parameters, rng)


@compilable
def current_parameters(plan: Plan, now: np.void) -> Parameters:
    alpha, epsilon = now["pinned_alpha"], now["pinned_epsilon"]
    if math.isnan(alpha):
        alpha = value_at(plan.alpha, now["episodes"], plan.episodes)
    if math.isnan(epsilon):
        epsilon = value_at(plan.epsilon, now["episodes"], plan.episodes)
    return Parameters(alpha, plan.gamma, epsilon, plan.exploration, plan.random_ties)


@compilable
def events_of(outcome: Outcome, action: int, truncated: bool) -> int:
    slip = events.SLIP * int(outcome.move != action)
    if outcome.terminated:
        return slip | (events.GOAL if outcome.success else events.HOLE)
    return slip | (events.TIMEOUT if truncated else 0)


@compilable
def _count_step(memory: Memory, step: Transition, next_choice: int, epsilon: float) -> int:
    """Returns FIRST_REWARD where this step brought it."""
    now = memory.progress[0]
    now["steps"] += 1
    now["episode_steps"] += 1
    now["episode_return"] += step.reward
    now["state"] = step.next_state
    now["next_action"] = step.next_action
    now["next_choice"] = next_choice
    memory.visits[step.state, step.action] += 1
    if now["first_reward_step"] or step.reward == 0:
        return 0
    now["first_reward_step"] = now["steps"]
    now["first_reward_episode"] = now["episodes"] + 1
    now["first_reward_epsilon"] = epsilon
    return events.FIRST_REWARD


@compilable
def _count_episode(memory: Memory, happened: int) -> None:
    now = memory.progress[0]
    episode = memory.recent_episodes[now["episodes"] % RECENT_EPISODES]
    episode["return"] = now["episode_return"]
    episode["success"] = int(happened & events.GOAL != 0)
    now["episodes"] += 1
    now["successes"] += episode["success"]
    now["timeouts"] += int(happened & events.TIMEOUT != 0)
    now["total_return"] += now["episode_return"]
    now["episode_steps"] = 0
    now["episode_return"] = 0.0
    now["next_action"] = NO_ACTION
