"""The screen of a comparison, and the dialog that starts one."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import Size

from rl_tui import export
from rl_tui.control.frame import Frame
from rl_tui.screens.board import Board
from rl_tui.screens.exporting import export_prompt, in_background
from rl_tui.screens.form import Field, Form
from rl_tui.screens.layout import Layout
from rl_tui.widgets.comparison import MOST_ROWS, Curves, Standing, Table
from rl_tui.widgets.look import Look
from rl_tui_agents import ALGORITHMS, InputError, Settings, solve
from rl_tui_agents.comparison.study import MOST_RUNS, Study
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import METRICS
from rl_tui_agents.comparison.variants import plan_variants, split_list
from rl_tui_agents.parsing import Setting, whole
from rl_tui_agents.planning.evaluation import merit

_LOOK_SECONDS = 0.3


def study_form(look: Look, choices: dict[str, Any], on_show: list[str]) -> Form[Study]:
    algos = on_show if len(on_show) > 1 else [*on_show, *list(ALGORITHMS)[:3]]
    fields = {
        "algo": Field(
            "algorithms",
            ",".join(dict.fromkeys(algos)),
            f"Any of {', '.join(ALGORITHMS)}.",
        ),
        "seeds": Field("seeds", "20", "Runs of each, with seeds from 0."),
        "episodes": Field(
            "episodes", str(choices.get("episodes", "")), "Empty gives each algorithm its own budget."
        ),
        "sweep": Field("sweep", "", "Values of any setting to try, such as alpha=0.1,0.5."),
    }

    def read(lines: dict[str, str]) -> Study:
        shared = {
            name: value for name, value in (choices | {"episodes": lines["episodes"]}).items() if value != ""
        }
        seeds = Setting("seeds", 1, whole(1, MOST_RUNS), "", "").check(lines["seeds"])
        return Study(plan_variants(shared, split_list(lines["algo"]), filter(None, [lines["sweep"]])), seeds)

    return Form(look, "Compare over many seeds", "start", fields, read)


class ComparisonScreen(Board):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "choose(-1, 0)", "Previous agent", priority=True),
        Binding("down", "choose(1, 0)", "Next agent", priority=True),
        Binding("left", "choose(0, -1)", "A worse seed", priority=True),
        Binding("right", "choose(0, 1)", "A better seed", priority=True),
        Binding("k", "next_metric", "Next metric: greedy score, played return, error, bias"),
        Binding("space", "stop", "Stop, and keep what has finished"),
        Binding("enter", "open", "Open this seed in the debugger"),
        Binding("X", "export", "Export curves or a figure"),
        Binding("n", "new", "A new comparison"),
        Binding("escape,C", "dismiss", "Go to the main screen"),
        Binding("q", "leave"),
    ]

    def __init__(
        self,
        look: Look,
        frame: Frame,
        standing: Standing,
        debug: Callable[[Settings], object],
        new: Callable[[], object],
        q_quits: bool = False,
    ) -> None:
        super().__init__(look, frame, {"curves": Curves(look, standing), "table": Table(look, standing)})
        self._standing, self._debug, self._new, self._q_quits = standing, debug, new, q_quits
        standing.results = standing.results or standing.study.results()

    @property
    def is_still(self) -> bool:
        return not self._standing.study.is_running

    def lay_out(self, size: Size) -> Layout:
        table_height = min(MOST_ROWS, len(self._standing.results)) + 3
        return dict(zip(("curves", "table"), size.region.split_horizontal(-table_height), strict=True))

    def on_mount(self) -> None:
        Thread(target=self._keep_looking, daemon=True).start()
        Thread(target=self._find_best, daemon=True).start()

    def _find_best(self) -> None:
        first, *others = (result.settings for result in self._standing.results)
        if all((other.world_choices, other.gamma) == (first.world_choices, first.gamma) for other in others):
            try:
                self._standing.best = merit(first.world, solve(first.world, first.gamma).score)
            except InputError:
                return
            self.call_later(self._say, "")

    def _keep_looking(self) -> None:
        """On a thread, and the less often the longer it takes."""
        study, was_running = self._standing.study, True
        while was_running and self.is_attached:
            began, was_running = time.perf_counter(), study.is_running
            self.call_later(self._show_results, [result.worked_out() for result in study.results()])
            study.wait(max(_LOOK_SECONDS, 10 * (time.perf_counter() - began)))

    def _show_results(self, results: list[Result]) -> None:
        self._standing.results = results
        self.show(self.frame)

    def _say(self, notice: str) -> None:
        self._standing.notice = notice
        self.show(self.frame)

    def action_choose(self, rows: int, ranks: int) -> None:
        standing = self._standing
        standing.row = (standing.row + rows) % len(standing.results)
        standing.rank = (
            0 if rows else (standing.rank + ranks) % max(1, len(standing.results[standing.row].trials))
        )
        self._say("")

    def action_next_metric(self) -> None:
        names = list(METRICS)
        self._standing.metric = names[(names.index(self._standing.metric) + 1) % len(names)]
        self._say("")

    def action_stop(self) -> None:
        self._standing.study.cancel()
        self._say("")

    def action_open(self) -> None:
        if trial := self._standing.chosen:
            self._debug(replace(self._standing.results[self._standing.row].settings, seed=trial.seed))
            self.dismiss()

    def action_new(self) -> None:
        self.dismiss()
        self._new()

    def action_leave(self) -> None:
        if self._q_quits:
            self.app.exit()
        else:
            self.dismiss()

    async def action_export(self) -> None:
        def write(path: Path | None) -> None:
            if path:
                in_background(
                    self, path, lambda: export.write_curves(path, self._standing.study.results()), self._say
                )

        await self.app.push_screen(
            export_prompt(self.look, "Every seed's curves, or a figure", "comparison", export.CURVES), write
        )
