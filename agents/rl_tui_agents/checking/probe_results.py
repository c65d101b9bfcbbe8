"""Reading what the probes of an agent class have left in its recording."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rl_tui_agents.checking.probes import ACTIONS, DRAWS
from rl_tui_agents.experience.steps import Transition
from rl_tui_agents.user_code.agent_files import SIGNATURES
from rl_tui_agents.user_code.randomness import OWN_RANDOMNESS
from rl_tui_agents.user_code.textbook import RULES, Case

_NOT_GREEDY = 0.1  # so large a share of other actions at ε 0 is no floor under ε, but a fault
_STANDARD_ERRORS = 4.5  # luck does not explain a larger difference


@dataclass
class AgentReport:
    """What the probes of an agent class have shown. docs/own-agents.md describes the fields."""

    loads: bool = True
    rule: str | None = None  # that it was compared with
    cases: int = 0
    differing: int = 0
    difference: dict[str, Any] | None = None
    mistake: dict[str, str] | None = None
    error: str | None = None
    exploration: dict[str, float] | None = None
    tie_shares: list[float] | None = None
    acting_faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def judge_updates(agent: AgentReport, recorded: list[Any], wanted: str | None) -> None:
    """Compare the probed updates with the rule that is wanted, or else with the one that they fit best."""
    cases = [
        Case(np.array(before), np.array(after), Transition(*step), *rest) for before, after, step, *rest in recorded
    ]
    differing = {rule: [case for case in cases if case.differences(rule)] for rule in RULES}
    rule = wanted if wanted and wanted in RULES else min(RULES, key=lambda rule: len(differing[rule]))
    agent.rule, agent.cases, agent.differing = rule, len(cases), len(differing[rule])
    if agent.differing:
        agent.difference = _difference(differing[rule][0], rule)


def _difference(case: Case, rule: str) -> dict[str, Any]:
    """Return one case as the key `difference` has it."""
    step = case.step
    played = (step.state, step.action)
    row = case.before[step.next_state]
    numbers = (case.before[played], step.reward, row.max() if rule == "q-learning" else row[step.next_action])
    old, reward, future = (f"({number:.6g})" if number < 0 else f"{number:.6g}" for number in numbers)
    ahead = "" if step.terminated else f" + {case.gamma:g} × {future}"
    return {
        **{name: value for name, value in step._asdict().items() if name in SIGNATURES["learn"]},
        "alpha": case.alpha,
        "gamma": case.gamma,
        "old": float(case.before[played]),
        "next_values": row.tolist(),
        "calculation": f"{old} + {case.alpha:g} × ({reward}{ahead} − {old})",
        "expected": float(case.expected(rule)[played]),
        "actual": float(case.after[played]),
        "other_changes": [
            {"state": cell[0], "action": cell[1], "old": float(case.before[cell]), "new": float(case.after[cell])}
            for cell in case.differences(rule)
            if cell != played
        ],
    }


def judge_choices(agent: AgentReport, probes: dict[str, Any]) -> None:
    """Put into a report how often an agent explores and how it breaks ties, and what is wrong or odd in that."""
    by_rank = dict(probes["by_rank"])  # for each ε, how often it played each action, from the worst to the best
    not_best = {epsilon: 1 - counts[-1] / DRAWS for epsilon, counts in by_rank.items()}
    # One random action in four is the best one anyway.
    agent.exploration = {f"{each:g}": min(1.0, share * ACTIONS / (ACTIONS - 1)) for each, share in not_best.items()}
    agent.tie_shares = [count / DRAWS for count in probes["on_ties"]]
    agent.acting_faults = list(_acting_faults(not_best, takes_the_worst=by_rank[0][0] > 0.9 * DRAWS))
    if not agent.acting_faults:
        agent.warnings += list(_wrong_rates(not_best))[:1]
    if agent.exploration["1"] > 0.1 and 0 in probes["at_random"]:
        agent.warnings.append(f"Even at ε 1 it never plays action {probes['at_random'].index(0)}.")
    if 1 in agent.tie_shares:
        action = agent.tie_shares.index(1)
        agent.warnings.append(f"Ties always break one way, to action {action}, so a fresh table hardly explores.")
    if not probes["replays_exactly"]:
        agent.warnings.append(f"It {OWN_RANDOMNESS}.")


def _acting_faults(not_best: dict[float, float], takes_the_worst: bool) -> Iterator[str]:
    found = f"At ε 0, {not_best[0]:.0%} of its actions are not the best, where 0% should be."
    if takes_the_worst:
        yield "At ε 0 it takes the action of the lowest value. Use argmax, not argmin."
    elif not_best[0] > not_best[1] + _NOT_GREEDY:
        yield f"{found} It explores less as ε grows: explore when rng.random() < epsilon."
    elif not_best[0] > _NOT_GREEDY:
        yield found
    elif not any(not_best.values()):
        yield "It never explores, even at ε 1."


def _wrong_rates(not_best: dict[float, float]) -> Iterator[str]:
    for epsilon, share in not_best.items():
        expected = epsilon * (1 - 1 / ACTIONS)
        standard_error = (expected * (1 - expected) / DRAWS) ** 0.5
        if abs(share - expected) > _STANDARD_ERRORS * standard_error:
            yield f"At ε {epsilon:g}, {share:.0%} of its actions are not the best, where {expected:.0%} should be."
