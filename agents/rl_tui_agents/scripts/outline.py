"""What has to be known of a training run before it can be shown: its world, its table's layout, and its rule."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import Floats
from rl_tui_agents.scripts.algebra import Roles
from rl_tui_agents.scripts.checks.futures import Futures
from rl_tui_agents.scripts.examination import discount_of
from rl_tui_agents.scripts.seen_worlds import SeenWorld
from rl_tui_agents.scripts.stretches import Span
from rl_tui_agents.scripts.trace import Trace
from rl_tui_agents.scripts.training import Training

_STEPS_LOOKED_AT = 30_000
_USUAL_GAMMA = 0.99


@dataclass(frozen=True, eq=False)
class Outline:
    """As far as the script had got when it was made."""

    trace: Trace
    span: Span
    seen: SeenWorld
    roles: Roles
    gamma: float
    rule: str  # the one-step rule to hold its updates against, if there is one
    first_tables: Floats  # slots × states × actions
    table_names: tuple[str, ...]

    def extended_to(self, span: Span) -> "Outline":
        return replace(self, span=span)

    def looks_like(self, other: "Outline") -> bool:
        same = (self.gamma, self.rule, self.table_names, self.span.start) == (
            other.gamma,
            other.rule,
            other.table_names,
            other.span.start,
        )
        return same and self.seen.is_same_as(other.seen) and np.array_equal(self.first_tables, other.first_tables)


def outline_of(trace: Trace, span: Span) -> Outline:
    with np.errstate(all="ignore"):
        run = Training(trace, span, _STEPS_LOOKED_AT)
        seen = SeenWorld(run)
        gamma = discount_of(run)
        slots = run.first_values[:2] if len(run.first_values) == 2 else run.first_values[:1]
        names = tuple("AB") if len(slots) == 2 else ()
        first_tables = np.array([seen.table(values) for values in slots])
        # The optimum of an endless world needs a γ below 1.
        gamma = _USUAL_GAMMA if gamma is None or (gamma == 1 and not seen.world.grid) else gamma
        return Outline(trace, span, seen, run.algebra.roles, gamma, _rule_of(run), first_tables, names)


def _rule_of(run: Training) -> str:
    """For a script that fits none, the one that its text names."""
    if not (len(run.updated) and run.layout.has_actions) or (run.writes[run.goes_on] == 0).all():
        return ""
    futures = Futures(run)
    text: Any = run.trace.script.text.lower()
    named = "sarsa" if "sarsa" in text and "sarsa" in futures.by_rule else next(iter(futures.by_rule))
    is_waiting = (run.writes[run.is_first & run.goes_on & run.is_training] == 0).all()
    rule = futures.rules[0] if futures.rules else named
    is_unseen = not (futures.rules or run.world)  # then it is not known what state it has reached
    return "" if is_waiting or is_unseen or rule not in ALGORITHMS else rule
