"""The screen of a comparison."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import Size

from rl_tui import export
from rl_tui.dialogs.exporting import ask_and_export
from rl_tui.drawing.look import Look
from rl_tui.lessons import Part
from rl_tui.panels import caption, comparison, message
from rl_tui.panels.caption import ROOMY, CaptionView
from rl_tui.panels.comparison import MOST_ROWS, StudyView
from rl_tui.panels.frame import Frame
from rl_tui.panels.panel import Panel
from rl_tui.screens.board import Board
from rl_tui.screens.layout import Layout, stack
from rl_tui.session.commands.lessons import turn_page
from rl_tui.session.commands.starting import open_trial
from rl_tui.session.worker import Worker
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.worlds.world import World

_LOOK_SECONDS = 0.3


class ComparisonScreen(Board):
    """Curves and a table that fill in while a study runs."""

    steers_the_run = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "choose(-1, 0)", "previous agent", tooltip="Choose the row above", priority=True),
        Binding("down", "choose(1, 0)", "next agent", tooltip="Choose the row below", priority=True),
        Binding("left", "choose(0, -1)", "worse seed", tooltip="Choose the next worse seed", priority=True),
        Binding("right", "choose(0, 1)", "better seed", tooltip="Choose the next better seed", priority=True),
        Binding("o", "open", "open seed", tooltip="Open this seed in the debugger"),
        Binding("k", "next_curve", "next curve", tooltip="Chart the score, return, steps, error, start or share"),
        Binding("a", "next_share", "next share", tooltip="Chart the share of the next action"),
        Binding("space", "stop", "stop", tooltip="Stop, and keep what has finished"),
        Binding("e", "export", "export curves", tooltip="Write the curves: CSV, JSON, PNG, SVG"),
        Binding("n", "new", "new comparison", tooltip="Compare other agents"),
        Binding("enter", "go_on", "next caption", tooltip="Go on in the lesson, or else open this seed"),
        Binding("comma", "turn_page(-1)", "previous caption", key_display=",", tooltip="Go back in the lesson"),
        Binding("escape", "dismiss", "close", key_display="esc", tooltip="Go to the main screen"),
        Binding("q", "leave"),
    ]

    def __init__(
        self,
        look: Look,
        view: StudyView,
        worker: Worker[Frame],
        new: Callable[[], object],
        shown: CaptionView | None = None,
        q_quits: bool = False,
    ) -> None:
        """`new` asks for another comparison. `shown` is the caption that has opened this one, if any has."""
        panels: dict[str, Panel[Any]] = {
            "title": Panel(comparison.draw_title, lambda: view),
            "curves": Panel(comparison.draw_curves, lambda: view, is_hidden=self._hides_curves),
            "table": Panel(comparison.draw_table, lambda: view, is_hidden=self._hides_table),
            "message": Panel(message.draw, lambda: comparison.message_of(view)),
            "caption": Panel(caption.draw, lambda: view.caption),
            "keys": Panel(comparison.draw_hints, lambda: view),
        }
        super().__init__(look, panels)
        view.caption = shown
        self._view = view
        self._worker = worker
        self._new = new
        self._q_quits = q_quits

    def _hides_curves(self) -> bool:
        view = self._view
        needs = {"error": [Part.TABLE, Part.OPTIMAL], "start": [Part.TABLE]}.get(view.curve.kind, [])
        return any(map(view.hides, [Part.SCORES, *needs]))

    def _hides_table(self) -> bool:
        """Return whether the table is hidden. Its columns tell of the scores, the values and the optimum alike."""
        return any(map(self._view.hides, (Part.SCORES, Part.TABLE, Part.OPTIMAL)))

    @property
    def is_still(self) -> bool:
        return not self._view.study.is_running

    def lay_out(self, size: Size) -> Layout:
        view = self._view
        gap = 1 if size.height >= ROOMY else 0
        bottom = {
            # A line under the rows gives the figures that they share. A small screen's lesson needs that line itself.
            "table": 1 + min(MOST_ROWS, len(view.results)) + (1 if gap or not view.caption else 0),
            "message": message.rows(comparison.message_of(view), size, self.look),
            "caption": caption.rows(view.caption, size, self.look) if view.caption else 0,
            "keys": 1,
        }
        layout, body = stack(size.region, {"title": 1}, bottom)
        return layout | {"curves": body.shrink((gap, 1, gap, 0))}

    def follows(self, caption: CaptionView) -> bool:
        return bool(self._view.caption) and self._view.is_of(caption.shown.agents, caption.shown.seeds)

    def show(self, frame: Frame) -> None:
        """Follow a lesson to its next caption. If that is not about this comparison, this screen closes."""
        view = self._view
        if not view.caption or frame.caption is view.caption:
            return
        if not (frame.caption and self.follows(frame.caption)):
            view.study.cancel()
            self.dismiss()
            return
        if frame.caption != view.caption:
            view.curve = frame.caption.shown.curve
        view.caption = frame.caption
        self.redraw()

    def action_turn_page(self, pages: int) -> None:
        if self._view.caption:
            self._worker.send(turn_page, pages)

    def action_go_on(self) -> None:
        if self._view.caption:
            self.action_turn_page(1)
        else:
            self.action_open()

    def on_mount(self) -> None:
        Thread(target=self._keep_looking, daemon=True).start()

    def _keep_looking(self) -> None:
        """Fetch the study's results until it ends: on a thread, and the less often the longer that takes."""
        study = self._view.study
        was_running = True
        while was_running and self.is_attached:
            began = time.perf_counter()
            was_running = study.is_running
            self.call_later(self._show_results, [result.worked_out(self._view.curve) for result in study.results()])
            study.wait(max(_LOOK_SECONDS, 10 * (time.perf_counter() - began)))

    def _show_results(self, results: list[Result]) -> None:
        self._view.results = results
        self.redraw()

    def _say(self, notice: str) -> None:
        self._view.notice = notice
        self.redraw()

    def action_choose(self, rows: int, ranks: int) -> None:
        view = self._view
        view.row = (view.row + rows) % len(view.results)
        view.rank = 0 if rows else (view.rank + ranks) % max(1, len(view.result.trials))
        self._say("")

    def action_next_curve(self) -> None:
        self._view.curve = self._view.curve.next_kind(self.world)
        self._say("")

    def action_next_share(self) -> None:
        if self.world.n_actions > 1:
            self._view.curve = self._view.curve.next_share(self.world)
        self._say("")

    @property
    def world(self) -> World:
        """The world of the comparison. Where a sweep has several, it is the one with the fewest actions."""
        return min((result.world for result in self._view.results), key=lambda world: world.n_actions)

    def action_stop(self) -> None:
        self._view.study.cancel()
        self._say("")

    def action_open(self) -> None:
        if self._view.result.planner:
            self._say("A planner has no run to debug. Close this screen, and type /planning to watch it.")
        elif trial := self._view.chosen:
            settings = self._view.study.variants[self._view.row].settings
            self._worker.send(open_trial, replace(settings, seed=trial.seed))
            self.dismiss()

    def action_new(self) -> None:
        self.dismiss()
        self._new()

    async def action_leave(self) -> None:
        if self._q_quits:
            await self.app.run_action("leave")
        else:
            self.dismiss()

    async def action_export(self) -> None:
        def write(path: Path) -> None:
            curve = self._view.curve
            export.write_curves(path, self._view.study.results(), None if curve.kind == "greedy" else curve)

        await ask_and_export(self, self.look, "comparison", write, self._say)
