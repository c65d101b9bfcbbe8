"""The parts of an explanation: terms with their numbers, and the cells that they stand for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from rl_tui_agents.experience.steps import Cell, Transition, Update
from rl_tui_agents.notation import number


class Role(Enum):
    """What a term is to the update, which gives it its colour."""

    PLAIN = auto()
    WRITTEN = auto()
    READ = auto()
    REWARD = auto()


class Term(NamedTuple):
    """A symbol of a formula, and the number that goes under it."""

    symbol: str
    value: str
    role: Role = Role.PLAIN


class Sheet(NamedTuple):
    """A list of what an agent keeps besides its Q-values."""

    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str | float, ...]]


class Facts(NamedTuple):
    """All that is known of an update that is to be explained."""

    step: Transition
    update: Update
    alpha: float
    gamma: float
    symbols: str  # one for each action
    tables: tuple[str, ...] = ("Q",)  # their names, by number

    def name(self, cell: Cell) -> str:
        """Such as Q(14,→), or Q(14,·) for a whole row."""
        return f"{self.tables[cell.table]}({cell.state},{(self.symbols + '·')[cell.action]})"

    def row(self, table: int, state: int) -> tuple[Cell, ...]:
        return tuple(Cell(table, state, action) for action in range(len(self.symbols)))


@dataclass(frozen=True)
class Explanation:
    """An update as a formula with its numbers, and the cells to mark."""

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


def target_terms(reward: float, gamma: float, future: Term | None) -> tuple[Term, ...]:
    """r + γ · future, or r alone."""
    ahead = (sign("+"), Term("γ", f"{gamma:g}"), sign("·"), future) if future else ()
    return Term("r", f"{reward:g}", Role.REWARD), *ahead


def step_towards(cell: str, old: float, new: float, alpha: float, target: tuple[Term, ...]) -> tuple[Term, ...]:
    """Q ← Q + α [target − Q]."""
    before = Term(cell, operand(old), Role.WRITTEN)
    after = Term(cell, number(new, 7), Role.WRITTEN)
    step_size = Term("α", f"{alpha:.3g}")
    return after, sign("←"), before, sign("+"), step_size, sign("["), *target, sign("−"), before, sign("]")
