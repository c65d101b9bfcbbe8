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
from rl_tui_agents.diagnosis.remedies import SEEDS
from rl_tui_agents.scripts.advice.advising import Advised
from rl_tui_agents.scripts.examination import Report
from rl_tui_agents.scripts.flaws import Flaw


def spell_flaw(flaw: Flaw, look: Look, kind: str = "Note") -> Text:
    title = f"{'! Fault' if flaw.is_fault else kind}{f', {flaw.place}' if flaw.place else ''}"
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
        if shown.report and not shown.report.faults:
            await self._wait_for_advice(shown.report)

    async def _wait_for_advice(self, report: Report) -> None:
        adviser = await asyncio.wrap_future(self._worker.send("script_adviser"))
        while not adviser.advised:
            if adviser.share_done is not None:
                status = f"Trying other settings, on up to {SEEDS} seeds each... {adviser.share_done:.0%}"
                self._list.replace_option_prompt_at_index(0, self._head(report, True, status))
            await asyncio.sleep(0.3)
        self._show(report, True, adviser.advised)

    def _head(self, report: Report, is_final: bool, status: str = "") -> Text:
        lines = [*describe_runs(report), _conclusion(report, is_final), status]
        return Text(self.look.spell("\n".join(filter(None, lines)) + "\n"))

    def _show(self, report: Report, is_final: bool, advised: Advised | None = None) -> None:
        advice, notes = advised or Advised([], [])
        listed = [(each.flaw, "Advice") for each in advice]
        listed += [(flaw, "Note") for flaw in (*report.faults, *report.notes, *notes)]
        self._flaws = [flaw for flaw, _ in listed]
        options = (Option(spell_flaw(flaw, self.look, kind)) for flaw, kind in listed)
        self._list.set_options([Option(self._head(report, is_final)), *options])
        self._list.highlighted = min(1, len(self._flaws))

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        flaw = self._flaws[selected.option_index - 1] if selected.option_index else None
        self.dismiss(flaw if flaw and flaw.step else None)
