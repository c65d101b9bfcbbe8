"""Curves, policies and Q-tables as CSV, JSON and .npy."""

import csv
import io
import json
import math
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

import numpy as np

from rl_tui.export.shown_policy import ShownPolicy
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import METRICS
from rl_tui_agents.comparison.variants import Variant
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.worlds.bins import Binned
from rl_tui_agents.worlds.observations import first_action_of, observations_of

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def strict_json(value: Any) -> str:
    """Write JSON with null in place of NaN and infinity, which JSON lacks."""
    return json.dumps(_finite(value), allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def csv_of(rows: Iterable[Iterable[object]]) -> bytes:
    def cell(value: object) -> object:
        if isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA):
            return f"'{value}"  # or a spreadsheet would run it
        return _finite(value)

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def curves_csv(results: list[Result]) -> bytes:
    """Write a row for each point of each seed. A column that an agent lacks is empty in its rows."""
    tables = []
    for result in results:
        for trial in result.trials:
            columns = {"iteration" if result.planner else "episode": trial.episodes.tolist()}
            columns |= {name: trial.curve(metric).tolist() for name, metric in _metrics(result).items()}
            tables.append((result.label, trial.seed, columns))
    names = list(dict.fromkeys(name for _, _, columns in tables for name in columns))
    names.sort(key=lambda name: name not in ("episode", "iteration"))
    rows = (
        (label, seed, *point)
        for label, seed, columns in tables
        for point in zip_longest(*(columns.get(name, ()) for name in names))
    )
    return csv_of([("agent", "seed", *names), *rows])


def _metrics(result: Result) -> dict[str, str]:
    """Return the metrics of a result's curves, by the names that they have in a file."""
    if result.planner:
        return {metric: metric for metric in ("residual", "greedy", "q_error", "start_bias", "start_value")}
    actions = enumerate(result.world.action_names)
    return {metric: metric for metric in METRICS} | {f"share_{name}": str(action) for action, name in actions}


def curves_json(results: list[Result]) -> bytes:
    agents = []
    for result in results:
        trials = result.trials
        agent = {
            "agent": result.label,
            "settings": result.settings and Variant(result.label, result.settings, result.planner).as_dict(),
            "seeds": [trial.seed for trial in trials],
            "seconds": [trial.seconds for trial in trials],
            "iterations" if result.planner else "episodes": trials[0].episodes.tolist(),
        }
        curves = {name: [trial.curve(metric).tolist() for trial in trials] for name, metric in _metrics(result).items()}
        agents.append(agent | curves)
    return strict_json({"agents": agents}).encode()


def policy_csv(policy: ShownPolicy) -> bytes:
    """Write a row for each state. One in which no agent acts has no action."""
    world = policy.world
    rows: list[Iterable[object]] = [("state", "name", "action", "value", *(f"q_{name}" for name in world.action_names))]
    for state, action in enumerate(policy.actions):
        numbers = [] if policy.v is None else [float(policy.v[state]), *policy.q[state].tolist()]
        name = world.action_names[action] if world.can_act_in(state) else ""
        rows.append((state, world.state_name(state), name, *numbers))
    return csv_of(rows)


def q_csv(run: Playable) -> bytes:
    return csv_of([("state", *run.world.action_names), *((state, *row) for state, row in enumerate(run.q.tolist()))])


def q_json(run: Playable) -> bytes:
    """Write the table with each row's observation, and the action that the environment is to be given there."""
    observations = observations_of(run.world)
    first_action = first_action_of(run.world)
    table = {
        "settings": run.settings.as_dict() if run.settings else None,
        "steps": run.steps,
        "actions": list(run.world.action_names),
    }
    rows = {"q": run.q.tolist(), "observations": observations, "policy": (run.policy + first_action).tolist()}
    bins = {"bin_edges": run.world.naming.edges.tolist()} if isinstance(run.world.naming, Binned) else {}
    return strict_json(table | rows | bins).encode()


def q_npy(run: Playable) -> bytes:
    np.save(content := io.BytesIO(), run.q)
    return content.getvalue()
