"""Explaining the update that most of the family shares: Q ← Q + α [r + γ · future − Q]."""

from typing import Any

from rl_tui_agents.experience.steps import Q_TABLE, WHOLE_ROW, Cell
from rl_tui_agents.explain.terms import Explanation, Facts, Role, Term, error_term, operand, step_towards, target_terms


def explain_one_step(
    facts: Facts, label: str = "", remark: str = "", read: tuple[Cell, ...] = (), compared: tuple[Cell, ...] = ()
) -> Explanation:
    """Unless told otherwise, it names and marks the cells that the rule has reported."""
    step, update, *_ = facts
    future: Term | None = Term(label or facts.name(update.read), operand(update.future), Role.READ)
    read = read or (facts.row(*update.read[:2]) if update.read.action == WHOLE_ROW else (update.read,))
    if step.terminated:
        future = None
        read = compared = ()
        remark = "the episode is over, so the target is r alone"
    elif step.truncated:
        remark = "only time ran out, so the target still looks ahead"
    target = target_terms(step.reward, facts.gamma, future)
    terms = step_towards(facts.name(update.wrote), update.old, update.new, facts.alpha, target)
    return Explanation(terms, (error_term("TD error", update.td_error),), remark, update.wrote, read, compared)


def explain_max(agent: Any, facts: Facts) -> Explanation:
    """For a rule that looks ahead to the highest value of the next state."""
    step, update, *_ = facts
    row = facts.row(Q_TABLE, step.next_state)
    best = update.read
    if best.action == WHOLE_ROW:
        best = max(row, key=lambda cell: update.old if cell == update.wrote else agent.q[cell[1:]])
    return explain_one_step(facts, f"max Q({step.next_state},·)", read=(best,), compared=row)
