"""Explaining a script's update: its own line with the value of each part, beside what the textbook's rule gives."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from wcwidth import wcswidth

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import Floats
from rl_tui_agents.checking.findings import Fit
from rl_tui_agents.experience.steps import NO_ACTION, NO_CELL, Cell, Step, Update
from rl_tui_agents.explain.digits import Digits, digits_apart
from rl_tui_agents.explain.terms import Explanation, Role, Term, sign
from rl_tui_agents.notation import plural
from rl_tui_agents.playback.step_batches import StepBatch
from rl_tui_agents.recording.recording import Recording
from rl_tui_agents.recording.updates import are_close

Site = dict[str, Any]  # a statement that writes to a table; its "sign" is + for +=, and empty for =

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 3}
_LONGEST_PART = 30


def shortened(text: str) -> str:
    """Return a piece of a script's text, without its middle if it is long."""
    return text if len(text) <= _LONGEST_PART else f"{text[: _LONGEST_PART - 11]}…{text[-10:]}"


def _text_of(part: dict[str, Any]) -> str:
    return f"({shortened(part['text'])})" if part["is_loose"] else shortened(part["text"])


def _terms_of(tree: list[Any], parts: list[Term], outer_precedence: float = 0) -> Iterator[Term]:
    """Yield the terms of a formula from left to right, with only the brackets that it needs.

    The tree of `0.9 * best` is ["*", ["number", 0.9], ["part", 0]], where `parts[0]` is the term for `best`.
    """
    kind, *operands = tree
    if kind == "number":
        yield sign(f"{operands[0]:g}")
    elif kind == "part":
        yield parts[operands[0]]
    elif kind == "negative":
        yield sign("-")
        yield from _terms_of(operands[0], parts, _PRECEDENCE[kind])
    else:
        precedence = _PRECEDENCE[kind]
        left = _terms_of(operands[0], parts, precedence)
        right = _terms_of(operands[1], parts, precedence + 0.5)  # a - (b - c) keeps its brackets
        terms = [*left, sign(kind), *right]
        yield from [sign("("), *terms, sign(")")] if precedence < outer_precedence else terms


def widest_line(recording: Recording) -> int:
    """Return about how many columns the longest of a script's updates takes on the screen."""
    widest = 0
    for site in recording.described["sites"]:
        if "formula" in site:
            formula = recording.described["formulas"][site["formula"]]
            terms = _terms_of(formula["tree"], [Term(_text_of(part), "0.12345") for part in formula["parts"]])
            right_side = sum(max(wcswidth(term.symbol), len(term.value)) + 1 for term in terms)
            widest = max(widest, wcswidth(f"{shortened(site['target'])} += ") + right_side)
    return widest


def explain_step(batch: StepBatch, place: int, step: Step, tables: Floats) -> Explanation:
    """Explain the step at this place in the batch. `tables` are the script's tables after that step."""
    write = batch.main_write(place)
    if write is None or not step.update:
        if batch.is_evaluation[place]:
            return Explanation((), remark="an evaluation: nothing is learned in this episode")
        return Explanation((), remark="no value is written at this step")
    update = step.update
    if update.wrote != NO_CELL:  # `q += alpha * target` is shown with what `q *= 1 - alpha` has left
        update = update._replace(old=float(batch.old[write]))
    digits = digits_apart(update.old, update.new)._replace(guard=1)
    terms = _statement(batch, write, update, step.transition.reward, digits)
    line = batch.summary.recording.place(batch.site_of(write))
    writes = batch.writes_of(place, place + 1)
    others = {(state, action): 1.0 for _, state, action in batch.cells[writes[writes != write]].tolist()}
    others.pop((update.wrote.state, update.wrote.action), None)
    if update.wrote == NO_CELL:  # the step has written cells, but none is its own update
        remark = f"{line} changed {plural(len(others), 'value')}"
        return Explanation(terms, remark=remark, touched=others, touched_by="written")

    remark = f"{line} gives {digits.value(update.new)}"
    read: tuple[Cell, ...] = ()
    if rule := batch.summary.textbook_rule:
        before = tables.copy()
        last_first = writes[::-1]  # of several values for one cell, numpy keeps the last
        before[tuple(batch.cells[last_first].T)] = np.nan_to_num(batch.old[last_first])
        comparison, read = _compare_with(rule, step, before, digits)
        remark += comparison
    return Explanation(terms, (), remark, update.wrote, read, touched=others, touched_by="written")


def _statement(batch: StepBatch, write: int, update: Update, reward: float, digits: Digits) -> tuple[Term, ...]:
    """Return the statement that made a write, as terms with their values. Without those, only its left side."""
    site = batch.site_of(write)
    value = ""
    if update.wrote != NO_CELL:
        value = digits.given(update.old) if site["sign"] else digits.value(update.new)
    left = Term(shortened(site["target"]), value, Role.WRITTEN)
    if "formula" not in site:
        return (left,)
    formula = batch.summary.recording.described["formulas"][site["formula"]]
    parts = [
        Term(_text_of(part), _number_text(value, digits), _role_of(part["text"], value, site, update.old, reward))
        for part, value in batch.parts_at(write, site["formula"])
    ]
    if len(parts) < len(formula["parts"]):
        return (left,)
    return (left, sign(f"{site['sign']}="), *_terms_of(formula["tree"], parts))


def _number_text(value: float, digits: Digits) -> str:
    if math.isnan(value):
        return "…"
    return digits.reward(value) if value >= 0 else f"({digits.reward(value)})"


def _role_of(text: str, value: float, site: Site, old: float, reward: float) -> Role:
    """Return the colour of a part. A variable such as `old` or `r` is known by its value, unless that is 0."""
    if text == site["target"] or value == old != 0:
        return Role.WRITTEN
    if f"{site['table']}[" in text:
        return Role.READ
    return Role.REWARD if value == reward != 0 else Role.PLAIN


def _compare_with(fit: Fit, step: Step, before: Floats, digits: Digits) -> tuple[str, tuple[Cell, ...]]:
    """Return words that compare an update with the textbook's rule, and the cell which that rule reads."""
    assert step.update
    moved = step.transition
    # Double Q-learning picks the next action in the table that it updates, and values it in the other.
    is_double = len(before) == 2
    own = step.update.wrote.table - 1 if is_double else 0  # a Cell numbers the two tables 1 and 2
    other = 1 - own if is_double else 0
    action = moved.next_action if fit.rule == "sarsa" else int(before[own, moved.next_state].argmax())
    if fit.gamma is None or (action == NO_ACTION and not moved.terminated):
        return "", ()
    future = 0.0 if moved.terminated else before[other, moved.next_state, action]
    read = () if moved.terminated else (Cell(other + 1 if is_double else 0, moved.next_state, action),)
    title = ALGORITHMS[fit.rule].title
    if (step.update.wrote.state, step.update.wrote.action) != (moved.state, moved.action):
        return f", but {title} writes another cell", read
    old = before[own, moved.state, moved.action]
    new = old + (fit.alpha or math.nan) * (moved.reward + fit.gamma * future - old)
    if math.isnan(new):  # α varies, or the table holds NaN
        return "", read
    if are_close(new, step.update.new):
        return f", as {title} does", read
    return f", where {title} gives {max(digits, digits_apart(new, step.update.new)).value(new)}", read
