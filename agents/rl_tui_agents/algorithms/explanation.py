"""An update as a formula with its numbers, in a form that any screen can draw."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Explanation:
    terms: tuple[Term, ...]
    written: Cell
    read: tuple[Cell, ...]  # its value is in the target
    compared: tuple[Cell, ...]  # looked at to choose what to read
    remark: str = ""


def sign(symbol: str) -> Term:
    return Term(symbol, symbol)


def row_of(table: str, state: int, arrows: str) -> tuple[Cell, ...]:
    return tuple(Cell(table, state, action) for action in range(len(arrows)))


def explain_td(
    step: "Transition",
    parameters: "Parameters",
    update: "Update",
    arrows: str,
    *,
    bootstrap: str,
    compared: tuple[Cell, ...] = (),
    written_table: str = "Q",
    read_table: str = "Q",
    remark: str = "",
) -> Explanation:
    """The form that the whole family shares: Q ← Q + α [r + γ · bootstrap − Q]."""
    cell = f"{written_table}({step.state},{arrows[step.action]})"
    old = Term(cell, _operand(update.old), Role.WRITTEN)
    future = (
        sign("+"),
        Term("γ", f"{parameters.gamma:g}"),
        sign("·"),
        Term(bootstrap, _operand(update.bootstrap), Role.READ),
    )
    read: tuple[Cell, ...] = (Cell(read_table, step.next_state, update.read_action),)
    if step.terminated:
        read = compared = ()
        remark = "the episode is over, so the target is r alone"
    elif step.truncated:
        remark = "only time ran out, so the target still looks ahead"
    terms = (
        Term(cell, number(update.new, 7), Role.WRITTEN),
        sign("←"),
        old,
        sign("+"),
        Term("α", f"{parameters.alpha:.3g}"),
        sign("["),
        Term("r", f"{step.reward:g}", Role.REWARD),
        *(() if step.terminated else future),
        sign("−"),
        old,
        sign("]"),
    )
    return Explanation(terms, Cell(written_table, step.state, step.action), read, compared, remark)


def _operand(value: float) -> str:
    return f"({number(value, 7)})" if value < 0 else number(value, 7)
