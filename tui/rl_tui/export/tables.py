"""Curves and Q-tables as CSV, JSON and .npy."""

import csv
import io
import json
import math
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

import numpy as np

from rl_tui_agents import Run
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import METRICS
from rl_tui_agents.worlds.bins import Binned
from rl_tui_agents.worlds.observations import first_action_of, observations_of

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def strict_json(value: Any) -> str:
    """JSON has no NaN or infinity, so they become null."""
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
    columns = [_columns(result) for result in results]
    names = list(dict.fromkeys(name for own in columns for name in own))
    rows = (
        (result.label, trial.seed, *point)
        for result, own in zip(results, columns, strict=True)
        for trial in result.trials
        for point in zip_longest(
            trial.episodes.tolist(), *(trial.curve(own[name]).tolist() if name in own else () for name in names)
        )
    )
    return csv_of([("agent", "seed", "episode", *names), *rows])


def _columns(result: Result) -> dict[str, str]:
    """The metric under each name."""
    actions = enumerate(result.settings.world.action_names)
    return {metric: metric for metric in METRICS} | {f"share_{name}": str(action) for action, name in actions}


def curves_json(results: list[Result]) -> bytes:
    agents = [
        {
            "agent": result.label,
            "settings": result.settings.as_dict(),
            "seeds": [trial.seed for trial in result.trials],
            "episodes": result.trials[0].episodes.tolist(),
            **{
                name: [trial.curve(metric).tolist() for trial in result.trials]
                for name, metric in _columns(result).items()
            },
        }
        for result in results
    ]
    return strict_json({"agents": agents}).encode()


def q_csv(run: Run) -> bytes:
    return csv_of([("state", *run.world.action_names), *((state, *row) for state, row in enumerate(run.q.tolist()))])


def q_json(run: Run) -> bytes:
    """With each row's observation, and the action that the environment is to be given there."""
    observations = observations_of(run.world)
    first_action = first_action_of(run.world)
    table = {
        "settings": None if run.is_recording else run.settings.as_dict(),
        "steps": run.steps,
        "actions": list(run.world.action_names),
    }
    rows = {"q": run.q.tolist(), "observations": observations, "policy": (run.policy + first_action).tolist()}
    bins = {"bin_edges": run.world.naming.edges.tolist()} if isinstance(run.world.naming, Binned) else {}
    return strict_json(table | rows | bins).encode()


def q_npy(run: Run) -> bytes:
    np.save(content := io.BytesIO(), run.q)
    return content.getvalue()
