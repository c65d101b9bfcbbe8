"""Dialogs that report on the run: its latest steps, its diagnosis and its command line."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from rl_tui.screens.dialog import Dialog, Message
from rl_tui.widgets.look import Look
from rl_tui_agents.algorithms.acting import CHOICES
from rl_tui_agents.debugging.diagnosis import Finding
from rl_tui_agents.notation import count, number
from rl_tui_agents.training import events
from rl_tui_agents.training.step_log import Step

_COLUMNS = "{:>11} {:>7} {:>4} {:<11}{:<7}{:>4} {:<7}{:>3} {:>6} {} {:<6}"
_ENDINGS = {events.GOAL: "goal", events.HOLE: "hole", events.TIMEOUT: "time up"}


class TransitionLog(Dialog[int]):
    """Gives the number of the chosen step."""

    DEFAULT_CSS = """
    TransitionLog > Vertical { height: 100%; }
    TransitionLog OptionList, TransitionLog OptionList:focus { height: 1fr; text-wrap: nowrap; }
    """
    heading = "Transition log"
    hints = "↑↓ scroll · enter go there · esc close"

    def __init__(self, look: Look, steps: list[Step], arrows: str) -> None:
        super().__init__(look)
        self._steps, self._arrows = steps, arrows

    def contents(self) -> ComposeResult:
        names = _COLUMNS.format(
            "step", "episode", "s", "action", "", "s′", "", "r", "old", "  "[: len(self.look.becomes)], "new"
        )
        yield Static(Text(names if self._steps else "No step has been taken yet.", self.look.dim))
        yield OptionList(*map(self._line, self._steps))

    def on_mount(self) -> None:
        self.call_after_refresh(self.query_one(OptionList).action_last)

    def _line(self, step: Step) -> Text:
        moved, update = step.transition, step.update
        assert update
        return Text(
            _COLUMNS.format(
                count(step.number, 11) if step.number < 10**9 else step.number,
                count(step.episode),
                moved.state,
                f"{self._arrows[moved.action]} {CHOICES[step.choice]}",
                f"slip {self._arrows[step.move]}" if step.events & events.SLIP else "",
                moved.next_state,
                _ENDINGS.get(step.events & events.EPISODE_END, ""),
                f"{moved.reward:g}",
                number(update.old, 6, 4),
                self.look.becomes,
                number(update.new, 6, 4),
            )
        )

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self.dismiss(self._steps[selected.option_index].number)


def diagnosis_dialog(look: Look, findings: list[Finding]) -> Message:
    paragraphs = [
        Text.assemble(
            (f"! {finding.title}", look.bad) if finding.is_alarm else (finding.title, look.good),
            "\n",
            finding.detail,
        )
        for finding in findings
    ]
    return Message(look, "Diagnosis", Text("\n\n").join(paragraphs))


def command_dialog(look: Look, command: str, gives_this_run: bool) -> Message:
    note = "It gives this very run, step for step."
    if not gives_this_run:
        note = "It has the settings as they stand, but not what you changed on the way.\n"
        note += "To keep this very run, press s."
    return Message(look, "Command line", Text.assemble((command, look.strong), "\n\n", note))
