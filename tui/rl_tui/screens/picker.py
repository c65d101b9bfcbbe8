"""Choosing an algorithm."""

from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList, Static

from rl_tui.control.frame import Frame
from rl_tui.screens.dialog import Dialog
from rl_tui.widgets.look import Look
from rl_tui_agents import ALGORITHMS
from rl_tui_agents.algorithms.base import Algorithm
from rl_tui_agents.algorithms.own_agent import own_algorithm
from rl_tui_agents.notation import plural


class Picked(NamedTuple):
    algo: str
    hand_over: bool


class Picker(Dialog[Picked]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("h", "pick(True)", "Hand over", show=False)]
    heading = "Algorithm"
    hints = "enter its own run · h hand it the current Q-values · esc close"

    def __init__(self, look: Look, frame: Frame) -> None:
        super().__init__(look)
        self._frame = frame
        self._algorithms = ALGORITHMS | {
            name: own_algorithm(name) for name in frame.other_runs if name not in ALGORITHMS
        }

    def contents(self) -> ComposeResult:
        options = OptionList(*map(self._describe, self._algorithms.values()))
        options.highlighted = list(self._algorithms).index(self._frame.settings.algo)
        yield options
        yield Static()

    def _describe(self, algorithm: Algorithm) -> Text:
        title, kind = self.look.spell(algorithm.title), "on-policy" if algorithm.on_policy else "off-policy"
        return Text.assemble(
            (f"{title:<20}", "bold"), f"{'' if algorithm.act else kind:<11}{algorithm.summary}"
        )

    def on_option_list_option_highlighted(self, highlighted: OptionList.OptionHighlighted) -> None:
        episodes = self._frame.other_runs.get(list(self._algorithms)[highlighted.option_index])
        progress = f"Its run is at {plural(episodes, 'episode')}." if episodes else "It has not started."
        self.query_one(Static).update(Text(f"\n{progress}", self.look.dim))

    def on_option_list_option_selected(self) -> None:
        self.action_pick(False)

    def action_pick(self, hand_over: bool) -> None:
        self.dismiss(Picked(list(self._algorithms)[self.query_one(OptionList).highlighted or 0], hand_over))
