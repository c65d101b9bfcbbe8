"""The planning view: value iteration, policy iteration and prediction, a sweep or a step at a time."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar, NamedTuple

import numpy as np
from textual.binding import Binding, BindingType
from textual.geometry import Size

from rl_tui import export
from rl_tui.dialogs.exporting import ask_and_export
from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import Look
from rl_tui.lessons.captions import PLANNING_NAMES, Part
from rl_tui.panels import caption, message, planning
from rl_tui.panels.caption import CaptionView
from rl_tui.panels.footer import SEARCH_AND_HELP, lesson_hints, write_hints
from rl_tui.panels.frame import Frame
from rl_tui.panels.message import MessageView
from rl_tui.panels.panel import Panel
from rl_tui.pictures.registry import WorldDrawing
from rl_tui.pictures.world_view import WorldView
from rl_tui.screens.board import Board
from rl_tui.screens.layout import Layout, lay_out_planning
from rl_tui.search.ranking import Entry
from rl_tui.session.demonstration import ALPHAS, TITLES, Demonstration, usual_alpha

_TICK_SECONDS = 1 / 20
_WORK_SECONDS = 0.015  # for one key or tick, so that the next key is not kept waiting
_METHODS = {  # in the order of the tabs
    "value iteration": "Show value iteration, sweep by sweep",
    "policy iteration": "Show policy iteration, sweep by sweep",
    "prediction": "Show TD and Monte Carlo learning a random policy's values",
    "greedy prediction": "Show TD and Monte Carlo learning the greedy policy's values",
}


class Moment(NamedTuple):
    """All that it takes to come back to a scene."""

    method: str
    sweep: int  # in prediction, the step
    alpha: float | None
    state: int | None  # whose backup the user has chosen


class PlanningScreen(Board):
    """The screen that steps through one demonstration at a time, apart from the run."""

    steers_the_run = True
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "run", "pause", tooltip="Run or pause"),
        Binding("n", "step(1)", "step", tooltip="Take one sweep or step"),
        Binding("N", "finish_phase", "finish phase", tooltip="Go on to the end of the phase or episode"),
        Binding("b", "step(-1)", "back", tooltip="Go back one sweep or step"),
        Binding("B", "back_phase", "back a phase", tooltip="Go back to the end of the phase or episode before"),
        Binding("r", "choose(0)", "restart", tooltip="Start this method again"),
        Binding("tab,a,right", "choose(1)", "next method", tooltip="Show the next method", priority=True),
        Binding("shift+tab,left", "choose(-1)", "previous method", tooltip="Show the method before", priority=True),
        Binding("down", "choose_state(1)", "next state", tooltip="Show the next state's backup", priority=True),
        Binding("up", "choose_state(-1)", "previous state", tooltip="Show the one before, or click", priority=True),
        Binding(">", "shift_alpha(1)", "raise alpha", tooltip="In prediction, learn again with the next α"),
        Binding("<", "shift_alpha(-1)", "lower alpha", tooltip="In prediction, learn again with the α before"),
        Binding("e", "export_policy", "export policy", tooltip="Write these values and arrows: PNG, SVG, CSV"),
        Binding("c", "export_curves", "export curves", tooltip="Write how both planners converge"),
        Binding("enter", "turn_page(1)", "next caption", tooltip="Go on in the lesson"),
        Binding("comma", "turn_page(-1)", "previous caption", key_display=",", tooltip="Go back in the lesson"),
        Binding("escape,q", "dismiss", "close", key_display="esc", tooltip="Go to the main screen"),
    ]

    def __init__(
        self, look: Look, frame: Frame, turn_page: Callable[[int], object], start: Moment | None = None
    ) -> None:
        self._frame = frame
        self._turn_page = turn_page
        self._start = start
        self._alpha = start.alpha if start else usual_alpha(frame.settings)
        self._message = MessageView("")
        self._drawing = WorldDrawing(lambda view, look: planning.value_overlay(self.view, view, look))
        self.view = self._demonstration(0)
        super().__init__(look, self._make_panels())

    def _make_panels(self) -> dict[str, Panel[Any]]:
        def panel(draw: Callable[[Canvas, Demonstration], None], *parts: Part) -> Panel[Demonstration]:
            return Panel(draw, lambda: self.view, is_hidden=partial(self._hides, *parts))

        return {
            "title": panel(planning.draw_tabs),
            "world": Panel(
                self._drawing.draw, self._world_view, self._click, is_hidden=partial(self._hides, Part.WORLD)
            ),
            "values": panel(planning.draw_values, Part.TABLE),
            "chart": panel(planning.draw_approach, Part.TABLE, Part.SCORES),
            "account": panel(planning.draw_account, Part.TABLE, Part.FORMULA),
            "message": Panel(message.draw, lambda: self._message),
            "caption": Panel(caption.draw, self._caption_view),
            "keys": panel(self._draw_hints),
        }

    def _caption_view(self) -> CaptionView | None:
        """Return the caption, which is ahead of the scene while its own sweeps are running."""
        view = self._frame.caption
        return replace(view, is_ahead=True) if view and self.view.is_on_the_way else view

    def commands(self) -> list[Entry]:
        methods = [
            Entry("command", name, summary, partial(self._choose, which))
            for which, (name, summary) in enumerate(_METHODS.items())
        ]
        return [*methods, *super().commands()]

    def _hides(self, *parts: Part) -> bool:
        return not self._frame.hidden.isdisjoint(parts)

    def on_mount(self) -> None:
        self._timer = self.set_interval(_TICK_SECONDS, self._tick, pause=True)
        if start := self._start:
            self._begin(PLANNING_NAMES.index(start.method))
            self.view.chosen_state = start.state
            self._go(start.sweep)
        else:
            self._begin(0)
            self._follow(self._frame.caption)

    @property
    def moment(self) -> Moment:
        return Moment(PLANNING_NAMES[self.view.which], self.view.scene.number, self._alpha, self.view.chosen_state)

    @property
    def is_still(self) -> bool:
        return self.view.is_still

    def lay_out(self, size: Size) -> Layout:
        return lay_out_planning(size, self.view, self._message, self._frame.caption, self.look)

    def _draw_hints(self, canvas: Canvas, view: Demonstration) -> None:
        hints = [*lesson_hints(self._frame.caption), ("n", "sweep" if view.scene.sweep else "step"), ("b", "back")]
        hints += [("space", "run" if self.is_still else "pause"), ("tab", "method")]
        hints += [("↑↓", "state"), ("N", "phase")] if view.scene.sweep else [("< >", "α"), ("N", "episode")]
        write_hints(canvas, 0, [*hints, ("r", "restart"), ("e", "export")], [*SEARCH_AND_HELP, ("esc", "close")])

    def _world_view(self) -> WorldView:
        view = self.view
        trail = view.scene.trail
        scene = WorldView(view.world, view.q, np.zeros(0, int), trail=trail, shows_agent=bool(trail))
        scene = scene._replace(shows_values=not self._hides(Part.TABLE))
        if trail:
            return scene._replace(written=view.state, read=frozenset({scene.agent}))
        return scene._replace(written=view.state, cursor=view.state)

    # Lessons

    def follows(self, caption: CaptionView) -> bool:
        return bool(caption.shown.planning)

    def show(self, frame: Frame) -> None:
        """Follow a lesson to its next caption. If that has no planning, this screen closes."""
        before = self._frame
        has_turned = frame.caption != before.caption
        if has_turned and not (frame.caption and self.follows(frame.caption)):
            self.dismiss()
            return
        self._frame = frame
        self.view.hides_exact = self._hides(Part.OPTIMAL)
        if has_turned and (frame.settings, frame.title.steps) != (before.settings, before.title.steps):
            self._alpha = usual_alpha(frame.settings)
            self._begin(self.view.which)
        if has_turned:
            self._follow(frame.caption)
        elif frame is not before:
            self.redraw()

    def _follow(self, caption: CaptionView | None) -> None:
        if caption and caption.shown.planning:
            shown = caption.shown
            if (which := PLANNING_NAMES.index(shown.planning)) != self.view.which:
                self._begin(which)
            self.view.chosen_state = shown.inspected[0] if shown.inspected else None
            if shown.speed and shown.sweeps > self.view.scene.number:
                self.view.run(shown.sweeps, shown.speed)
            else:
                self.view.go(shown.sweeps)
            self._set_off()

    def action_turn_page(self, pages: int) -> None:
        if self._frame.caption:
            self._turn_page(pages)

    # Choosing

    def _demonstration(self, which: int) -> Demonstration:
        frame = self._frame
        view = Demonstration(which, frame.world, frame.gamma, frame.table.q, self._alpha, frame.settings)
        view.hides_exact = self._hides(Part.OPTIMAL)
        return view

    def _begin(self, which: int) -> None:
        view = self.view = self._demonstration(which)

        def work_out_exact() -> None:
            view.work_out_exact()
            self.call_later(self.redraw)

        Thread(target=work_out_exact, daemon=True).start()

    def action_choose(self, direction: int) -> None:
        self._choose((self.view.which + direction) % len(TITLES))

    def _choose(self, which: int) -> None:
        self._begin(which)
        self._go(0)

    def action_shift_alpha(self, direction: int) -> None:
        """Learn from the same steps again with the next α, so that nothing else differs."""
        if not self.view.scene.sweep:
            place = ALPHAS.index(self._alpha) if self._alpha in ALPHAS else 0
            self._alpha = ALPHAS[(place + direction) % len(ALPHAS)]
            reached = self.view.scene.number if self.view.goal is None else self.view.goal
            self._begin(self.view.which)
            self._go(reached)

    def action_choose_state(self, direction: int) -> None:
        states = self.view.world.playable
        place = -1 if self.view.state is None else states.index(self.view.state)
        self.view.chosen_state = states[(place + direction) % len(states)]
        self.redraw()

    def _click(self, x: int, y: int) -> bool:
        state = self._drawing.state_at(self._world_view(), x, y)
        if state is not None and self.view.world.can_act_in(state):
            self.view.chosen_state = state
            self.redraw()
        return state is not None

    # Exporting

    async def action_export_policy(self) -> None:
        write = partial(export.write_policy, policy=self.view.shown_policy())
        await ask_and_export(self, self.look, "policy", write, self._say)

    async def action_export_curves(self) -> None:
        def write(path: Path) -> None:
            export.write_curves(path, export.planners_results(self.view.world, self.view.gamma, self._frame.settings))

        await ask_and_export(self, self.look, "planners", write, self._say)

    def _say(self, notice: str) -> None:
        self._message = MessageView(notice)
        self.redraw()

    # Moving

    def action_step(self, direction: int) -> None:
        self.view.step(direction)
        self._set_off()

    def action_finish_phase(self) -> None:
        self._go(math.inf, to_phase_end=True)

    def action_back_phase(self) -> None:
        self._go(self.view.last_phase_end)

    def action_run(self) -> None:
        if self.is_still:
            self.view.run(math.inf, None)
            self._work()
        else:
            self._go(self.view.scene.number)

    def _go(self, goal: float, to_phase_end: bool = False) -> None:
        self.view.go(goal, to_phase_end)
        self._set_off()

    def _set_off(self) -> None:
        self._message = MessageView("")
        self._work()

    def _tick(self) -> None:
        self.view.tick(_TICK_SECONDS)
        self._work()

    def _work(self) -> None:
        deadline = time.perf_counter() + _WORK_SECONDS
        while self.view.goal is not None and time.perf_counter() < deadline:
            self.view.work()
        (self._timer.pause if self.is_still else self._timer.resume)()
        self.redraw()
