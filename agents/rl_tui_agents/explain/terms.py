"""The parts of an explanation: terms with their numbers, and the cells that they stand for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from rl_tui_agents.experience.steps import Cell, Transition, Update

LONGEST_NAME = 5  # of a state in a formula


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
    rows: Sequence[tuple[str | float, ...]]
    is_text: bool = False  # its last column is then set flush left


class Facts(NamedTuple):
    """All that is known of an update that is to be explained."""

    step: Transition
    update: Update
    alpha: float
    gamma: float
    symbols: str  # one for each action
    tables: tuple[str, ...] = ("Q",)  # their names, by number
    state_name: Callable[[int], str] = str

    def state(self, state: int) -> str:
        """Return a state's name for a formula. Where it is too long, the step's own two states are s and s′."""
        import wcwidth  # only now: it would take 2 MB in each job of a comparison

        name = self.state_name(state)
        letters = {self.step.next_state: "s′", self.step.state: "s"}
        return name if wcwidth.wcswidth(name) <= LONGEST_NAME else letters.get(state, name)

    def name(self, cell: Cell) -> str:
        """Return a cell's name, such as Q(14,→), or Q(14,·) for a whole row."""
        return f"{self.tables[cell.table]}({self.state(cell.state)},{(self.symbols + '·')[cell.action]})"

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
    """Return a term that has no number, such as a plus."""
    return Term(symbol, symbol)
