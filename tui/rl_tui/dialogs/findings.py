"""What the check of a script has found."""

import asyncio
import textwrap
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from rl_tui.dialogs.dialog import Dialog
from rl_tui.session.script_follower import Progress
from rl_tui.session.worker import Worker
from rl_tui.widgets.look import Look
from rl_tui.wording import describe_runs
from rl_tui_agents.scripts.examination import Report
from rl_tui_agents.scripts.flaws import Flaw


def spell_flaw(flaw: Flaw, look: Look) -> Text:
    title = f"{'! Fault' if flaw.is_fault else 'Note'}{f', {flaw.place}' if flaw.place else ''}"
    source = f"\n    {textwrap.shorten(flaw.place.source, 200)}" if flaw.place else ""
    return Text.assemble((title, "bold"), source, "\n", look.spell(flaw.message), "\n")


def _conclusion(report: Report, is_final: bool) -> str:
    if not is_final:
        return "The check is not over: this covers only the script's first steps."
    if report.faults:
        return ""
    if report.doubt:
        return f"It could not be told whether this is right: {report.doubt}."
    return "No fault was found."


class Findings(Dialog[Flaw]):
    """Gives one whose step is to be shown."""

    heading = "Diagnosis"
    hints = "↑↓ choose · enter go to its step · esc close"

    def __init__(self, look: Look, worker: Worker[Any]) -> None:
        super().__init__(look)
        self._worker = worker
        self._list = OptionList(Option("Looking...", disabled=True))
        self._flaws: list[Flaw] = []

    def contents(self) -> ComposeResult:
        self._list.styles.max_height = max(3, self.app.size.height - 2)
        yield self._list

    def on_mount(self) -> None:
        self.run_worker(self._keep_asking())

    async def _keep_asking(self) -> None:
        shown = Progress()
        while not shown.is_final:
            progress = await asyncio.wrap_future(self._worker.send("script_report"))
            if progress.report and progress is not shown:
                shown = progress
                self._show(progress.report, progress.is_final)
            await asyncio.sleep(0.3)

    def _show(self, report: Report, is_final: bool) -> None:
        self._flaws = [*report.faults, *report.notes]
        lines = [*describe_runs(report), _conclusion(report, is_final)]
        head = Text(self.look.spell("\n".join(filter(None, lines)) + "\n"))
        self._list.set_options([Option(head), *(Option(spell_flaw(flaw, self.look)) for flaw in self._flaws)])
        self._list.highlighted = min(1, len(self._flaws))

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        flaw = self._flaws[selected.option_index - 1] if selected.option_index else None
        self.dismiss(flaw if flaw and flaw.step else None)
