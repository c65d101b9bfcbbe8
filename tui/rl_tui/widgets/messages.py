"""What panels tell their screen when they are clicked."""

from dataclasses import dataclass

from textual.message import Message


@dataclass
class CellClicked(Message):
    state: int
    action: int | None = None


@dataclass
class StepClicked(Message):
    step: int
