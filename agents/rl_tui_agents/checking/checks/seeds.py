"""Chance really varies from episode to episode."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.checking.evidence import fault, note
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.tracer.log import UNKNOWN


def check_seeds(run: TrainingRun) -> Iterator[Finding]:
    """Look for `env.reset(seed=1)` or `random.seed(1)` inside the loop of episodes."""
    seeds = run.excerpt.rows("seeds")
    seeds = seeds[run.is_training[run.later(run.excerpt.step_of(seeds), 1)]]
    episodes = int((run.is_first & run.is_training).sum())
    for site in np.unique(seeds["site"]).astype(int):
        own = seeds[seeds["site"] == site]
        is_in_most_episodes = len(own) >= max(5, episodes / 2)
        if not is_in_most_episodes or np.ptp(own["seed"]) != 0:
            continue
        seeds_a_world = run.sites[site]["seeds_a_world"]
        if seeds_a_world and not _has_chance(run):
            yield note("same-seed-harmless", run.code(site), seed=own["seed"][0])
        elif seeds_a_world or _repeats_its_draws(run):
            step = run.excerpt.step_of(own)[0] + 1
            yield fault("same-seed", run.code(site), step, seed=own["seed"][0], times=len(own) + 1, episodes=episodes)


def _repeats_its_draws(run: TrainingRun) -> bool:
    """Tell whether the first three tests against ε come out alike in each episode. If not, ε has its own generator."""
    firsts = np.flatnonzero(run.is_first & run.is_training)[1:-1]
    outcomes = np.column_stack([run.excerpt.steps["outcome"][run.later(firsts, count)] for count in range(3)])
    return bool((outcomes[1:] == outcomes[:-1]).mean() > 0.95)


def _has_chance(run: TrainingRun) -> bool:
    """Tell whether the world has several starts, or an action with several outcomes."""
    world, described = run.world, run.recording.described
    if run.has_model:
        outcomes = ({tuple(rest) for chance, *rest in each if chance > 0} for row in world["P"] for each in row)
        return max(map(len, outcomes)) > 1 or bool(np.count_nonzero(world["initial_state_distrib"]) > 1)
    moves = np.column_stack([run.excerpt.whole(name) for name in ("state", "action", "next_state")])
    moves = np.unique(moves[(moves != UNKNOWN).all(axis=1)], axis=0)
    has_drawn = described["worlds"].index(world) in described["drawing_worlds"]
    return has_drawn or len(moves) > len(np.unique(moves[:, :2], axis=0))
