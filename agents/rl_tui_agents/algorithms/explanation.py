"""An update as a formula with its numbers, in a form that any screen can draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from rl_tui_agents.notation import number

if TYPE_CHECKING:
    from rl_tui_agents.algorithms.base import Parameters, Transition, Update


class Role(Enum):
    PLAIN = auto()
    WRITTEN = auto()
    READ = auto()
    REWARD = auto()


class Term(NamedTuple):
    symbol: str
    value: str
    role: Role = Role.PLAIN


class Cell(NamedTuple):
    table: str
    state: int
    action: int


class Sheet(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str | float, ...]]


@dataclass(frozen=True)
class Explanation:
    terms: tuple[Term, ...]
    figures: tuple[Term, ...] = ()  # beside the formula
    remark: str = ""
    written: Cell | None = None
    read: tuple[Cell, ...] = ()  # its value is in the target
    compared: tuple[Cell, ...] = ()  # looked at to choose what to read
    touched: Mapping[tuple[int, int], float] = field(default_factory=dict)  # further cells; how much, up to 1
    touched_by: str = ""


def sign(symbol: str) -> Term:
    return Term(symbol, symbol)


def operand(value: float) -> str:
    return f"({number(value, 7)})" if value < 0 else number(value, 7)


def error_term(label: str, value: float) -> Term:
    return Term(label, ("+" if value > 0 else "") + number(value, 7))


def row_of(table: str, state: int, arrows: str) -> tuple[Cell, ...]:
    return tuple(Cell(table, state, action) for action in range(len(arrows)))


def target_terms(reward: float, gamma: float, bootstrap: Term | None) -> tuple[Term, ...]:
    """r + γ · bootstrap, or r alone."""
    future = (sign("+"), Term("γ", f"{gamma:g}"), sign("·"), bootstrap) if bootstrap else ()
    return Term("r", f"{reward:g}", Role.REWARD), *future


def step_towards(
    cell: str, old: float, new: float, alpha: float, target: tuple[Term, ...]
) -> tuple[Term, ...]:
    """Q ← Q + α [target − Q]."""
    before = Term(cell, operand(old), Role.WRITTEN)
    after = Term(cell, number(new, 7), Role.WRITTEN)
    step_size = Term("α", f"{alpha:.3g}")
    return after, sign("←"), before, sign("+"), step_size, sign("["), *target, sign("−"), before, sign("]")


def explain_td(
    step: "Transition",
    parameters: "Parameters",
    update: "Update",
    arrows: str,
    *,
    bootstrap: str,
    compared: tuple[Cell, ...] = (),
    read: tuple[Cell, ...] = (),
    written_table: str = "Q",
    remark: str = "",
) -> Explanation:
    """The form that most of the family shares. Unless told otherwise, it read `update.read_action` in Q."""
    future: Term | None = Term(bootstrap, operand(update.bootstrap), Role.READ)
    read = read or (Cell("Q", step.next_state, update.read_action),)
    if step.terminated:
        future, read, compared = None, (), ()
        remark = "the episode is over, so the target is r alone"
    elif step.truncated:
        remark = "only time ran out, so the target still looks ahead"
    cell = f"{written_table}({step.state},{arrows[step.action]})"
    target = target_terms(step.reward, parameters.gamma, future)
    return Explanation(
        step_towards(cell, update.old, update.new, parameters.alpha, target),
        (error_term("TD error", update.td_error),),
        remark,
        Cell(written_table, step.state, step.action),
        read,
        compared,
    )
