"""Making a finding out of its kind, the line to blame, and the facts of the step or the update where it shows."""

from typing import Any

import numpy as np

from rl_tui_agents.basics import Flags
from rl_tui_agents.checking.code import Code
from rl_tui_agents.checking.finding_wording import WORDING
from rl_tui_agents.checking.findings import Finding, figure, first
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates
from rl_tui_agents.tracer.log import UNKNOWN


def fault(kind: str, code: Code | None, step: Any = None, **facts: Any) -> Finding:
    """Return a fault in its words. `step` counts from 0, within the run."""
    number = None if step is None else int(step) + 1
    spelled = {name: _spell(value) for name, value in {**facts, "step": number}.items()}
    return Finding(kind, code.place if code else None, WORDING[kind].format(**spelled), number)


def note(kind: str, code: Code | None = None, step: Any = None, **facts: Any) -> Finding:
    return fault(kind, code, step, **facts).as_note()


def fault_at_step(kind: str, code: Code, run: TrainingRun, step: Any, **facts: Any) -> Finding:
    """Return a fault whose wording may tell the `story` of a step, and its `reward`."""
    state = run.state_name(run.played_row[step])
    story = f"At step {step + 1:,} it was in state {state}"
    if run.layout.has_actions and run.played_column[step] != UNKNOWN:
        story = f"At step {step + 1:,} it played action {run.action_name(run.played_column[step])} in state {state}"
    return fault(kind, code, step, **{"story": story, "reward": run.reward[step], **facts})


def fault_in_update(kind: str, code: Code, run: TrainingRun, updates: Updates, shows: Flags, **facts: Any) -> Finding:
    """Return a fault whose wording may tell all about the first of the updates in which it `shows`."""
    at = first(shows)
    known = {
        "state": run.state_name(updates.row[at]),
        "action": run.action_name(updates.column[at]),
        "used": np.round(updates.reward[at], 9),
        "future": updates.future[at],
        "read": run.state_name(updates.future_row[at]),
        "chosen": run.action_name(updates.future_column[at]),
        "reached": _state_reached(run, updates, at),
        "sum": _as_sum(updates, at),
    }
    return fault_at_step(kind, code, run, updates.step[at], **known | facts)


def fault_in_sum(kind: str, code: Code, run: TrainingRun, updates: Updates, shows: Flags, **facts: object) -> Finding:
    """Return a fault whose evidence is the first update that shows it and has no part that is 0."""
    shows = clearest(shows, (updates.old != 0) & (updates.future != 0))
    at = first(shows)
    return fault_in_update(kind, code, run, updates, shows, alpha=updates.alpha[at], gamma=updates.gamma[at], **facts)


def clearest(shows: Flags, is_clear: Flags) -> Flags:
    """Return where a fault shows clearly, or where it shows at all if it is never clear."""
    return shows & is_clear if (shows & is_clear).any() else shows


def _state_reached(run: TrainingRun, updates: Updates, at: int) -> str:
    """Return words such as " and reached 5, whose values were […]", or nothing if that state is not known."""
    state = run.reached_row[updates.step[at]]
    if state == UNKNOWN or not run.rows_are_states:
        return ""
    row = run.values_at(updates.future_write[at : at + 1], updates.slot[at], np.array([state]))[0]
    values = f", whose values were {run.spell_row(row)}" if np.isfinite(row).all() else ""
    return f" and reached {run.state_name(state)}{values}"


def _as_sum(updates: Updates, at: int) -> str:
    """Return an update in words, such as "0.5 × the old value 2 + 0.45 × the future 4 + 0.5 from the reward = 3.3"."""
    terms = [f"{figure(updates.old_weight[at])} × the old value {figure(updates.old[at])}"]
    if updates.terms[at]:
        terms.append(f"{figure(updates.future_weight[at])} × the future {figure(updates.future[at])}")
    terms.append(f"{figure(np.round(updates.rest[at], 12))} from the reward")
    return f"{' + '.join(terms)} = {figure(updates.value[at])}"


def _spell(value: Any) -> str:
    if isinstance(value, float):
        return figure(value)
    return f"{value:,}" if hasattr(value, "__index__") else str(value)
