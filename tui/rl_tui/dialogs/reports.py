"""Dialogs that report on the run: its latest steps, its diagnosis and its command line."""

from threading import Thread

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from rl_tui.dialogs.dialog import Dialog, Message
from rl_tui.drawing.look import Look
from rl_tui.session.background_compiler import BackgroundCompiler
from rl_tui.text_width import ljust
from rl_tui.wording import sentence
from rl_tui_agents import InputError, Run
from rl_tui_agents.checking.agent_classes import agent_findings
from rl_tui_agents.diagnosis.diagnose import diagnose, needs_remedy, observe
from rl_tui_agents.diagnosis.health import Symptom
from rl_tui_agents.diagnosis.remedies import trial_settings
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import REASONS, Step
from rl_tui_agents.notation import count, number
from rl_tui_agents.worlds.world import World

_COLUMNS = "{:>10} {:>6} {:>4} {}{:<7}{:>4} {:<7}{:>5} {:>6} {} {:<6}"
_ENDINGS = {events.SUCCESS: "goal", events.FAILURE: "hole", events.TIMEOUT: "time up"}
_ENDINGS_OFF_THE_LAKE = {**_ENDINGS, events.SUCCESS: "won", events.FAILURE: "ended"}


class TransitionLog(Dialog[int]):
    """The list of the latest steps. It ends with the number of the one that the user wants to go to."""

    DEFAULT_CSS = """
    TransitionLog > Vertical { height: 100%; }
    TransitionLog OptionList, TransitionLog OptionList:focus { height: 1fr; text-wrap: nowrap; }
    """
    heading = "Transition log"
    hints = "↑↓ scroll · enter go there · esc close"

    def __init__(self, look: Look, steps: list[Step], world: World) -> None:
        super().__init__(look)
        self._steps = steps
        self._symbols = world.symbols
        self._endings = _ENDINGS if world.grid and world.grid.is_ice else _ENDINGS_OFF_THE_LAKE

    def contents(self) -> ComposeResult:
        gap = " " * len(self.look.becomes)
        names = _COLUMNS.format("step", "episode", "s", ljust("action", 11), "", "s′", "", "r", "old", gap, "new")
        yield Static(Text(names if self._steps else "No step has been taken yet.", self.look.dim))
        yield OptionList(*map(self._line, self._steps))

    def on_mount(self) -> None:
        self.call_after_refresh(self.query_one(OptionList).action_last)

    def _line(self, step: Step) -> Text:
        moved = step.transition
        update = step.update
        assert update
        return Text(
            _COLUMNS.format(
                count(step.number, 10) if step.number < 10**8 else step.number,
                count(step.episode, 6),
                moved.state,
                ljust(f"{self._symbols[moved.action]} {REASONS[moved.reason]}", 11),
                f"slip {self._symbols[moved.move]}" if step.events & events.SLIP else "",
                moved.next_state,
                self._endings.get(step.events & events.EPISODE_END, ""),
                f"{moved.reward:g}",
                number(update.old, 6, 4),
                self.look.becomes,
                number(update.new, 6, 4),
            )
        )

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self.dismiss(self._steps[selected.option_index].number)


class Diagnosis(Message):
    """The diagnosis of a run. It examines a copy on a thread, because in a large world that takes seconds."""

    def __init__(self, look: Look, copy: Run, compiler: BackgroundCompiler) -> None:
        super().__init__(look, "Diagnosis", Text("Looking..."))
        self._copy = copy
        self._faults: list[Symptom] = []
        self._compiler = compiler

    def on_mount(self) -> None:
        Thread(target=self._diagnose, daemon=True).start()

    def _diagnose(self) -> None:
        try:
            findings = observe(self._copy)
            if users_agent := self._copy.users_agent:
                self._show(findings, "Checking its updates...")
                self._faults = [
                    Symptom("fault", True, f"Fault, {fault.place}", fault.message)
                    for fault in agent_findings(users_agent.path).faults
                ]
            if needs_remedy(self._copy, findings):
                self._show(findings, "Trying remedies, on up to 20 seeds each...")
                self._compiler.compile(Run(trial_settings(self._copy)))
                findings = diagnose(self._copy, is_wanted=lambda: self.is_attached)
            self._show(findings)
        except InputError as error:
            self._show([], sentence(error))

    def _show(self, findings: list[Symptom], *more: str) -> None:
        self.call_later(
            self.rewrite, Text("\n\n").join([*map(self._paragraph, [*self._faults, *findings]), *map(Text, more)])
        )

    def _paragraph(self, finding: Symptom) -> Text:
        is_bad = finding.is_alarm and finding.kind != "remedy"
        is_good = finding.kind in ("optimal", "healthy", "remedy")
        style = self.look.good if is_good else self.look.strong
        if is_bad:
            style = self.look.bad
        title = (f"! {finding.title}" if is_bad else finding.title, style)
        return Text.assemble(title, "\n", finding.detail)


def command_dialog(look: Look, command: str, gives_this_run: bool) -> Message:
    note = "It gives this very run, step for step."
    if not gives_this_run:
        note = "It has the settings as they stand, but it does not give this very run.\n"
        note += "To keep this very run, press s."
    return Message(look, "Command line", Text.assemble((command, look.strong), "\n\n", note))
