"""The planning view: value iteration, policy iteration and prediction, a sweep or a step at a time."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar, NamedTuple

import numpy as np
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size

from rl_tui import export
from rl_tui.dialogs.exporting import export_prompt, in_background
from rl_tui.drawing.canvas import Canvas
from rl_tui.drawing.look import Look
from rl_tui.export.shown_policy import ShownPolicy
from rl_tui.lessons.captions import PLANNING_NAMES, Part
from rl_tui.panels import caption, message, planning
from rl_tui.panels.caption import ROOMY, CaptionView
from rl_tui.panels.footer import SEARCH_AND_HELP, lesson_hints, write_hints
from rl_tui.panels.frame import Frame
from rl_tui.panels.message import MessageView
from rl_tui.panels.panel import Panel
from rl_tui.pictures.registry import WorldDrawing, picture_of
from rl_tui.pictures.world_view import WorldView
from rl_tui.screens.board import Board
from rl_tui.screens.layout import Layout, in_halves, stack, with_margin
from rl_tui.search.ranking import Entry
from rl_tui.session.demonstration import ALPHAS, TITLES, Demonstration, usual_alpha
from rl_tui.session.pace import Pace

_SIDE_WIDTH = 39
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
        self._pace = Pace()
        self._runs_to: float | None = None  # the number of a scene
        self._speed: float | None = None  # scenes a second; None starts slowly, and speeds up
        self._start = start
        self._alpha = start.alpha if start else usual_alpha(frame.planning_settings)
        self._message = MessageView("")
        self._drawing = WorldDrawing(lambda view, look: planning.value_overlay(self.view, view, look))
        self.view = Demonstration(0, frame.planning_settings, frame.table.q, self._alpha)
        self.view.hides_exact = self._hides(Part.OPTIMAL)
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
        return replace(view, is_ahead=True) if view and self._speed and self._runs_to is not None else view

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
        return self._runs_to is None and self.view.goal is None

    def lay_out(self, size: Size) -> Layout:
        gap = 1 if size.height >= ROOMY else 0
        bottom = {
            "account": planning.ACCOUNT_ROWS + gap,
            "message": message.rows(self._message, size, self.look) if self._message.notice or gap else 0,
            "caption": caption.rows(self._frame.caption, size, self.look) if self._frame.caption else 0,
            "keys": 1,
        }
        layout, body = stack(size.region, {"title": 1}, bottom)
        body = body.shrink((gap, 0, gap, 0))
        side = body.shrink((0, 0, 0, 1))
        picture = picture_of(self.view.world)
        if picture.has_overlays:
            layout["world"], side = picture.split(body, side_width=_SIDE_WIDTH)
        layout["values"], layout["chart"] = self._share_out(with_margin(side), gap)
        return layout

    def _share_out(self, side: Region, gap: int) -> tuple[Region, Region]:
        """Return the places of the values and of the chart: in halves under a wide picture, and else one above."""
        if side.x <= 1:
            return in_halves(side)
        most_rows = max(2, min(side.height - 5, max(9, side.height // 2)))
        values, chart = side.split_horizontal(min(planning.values_rows(self.view, side.width), most_rows))
        return values, chart.shrink((gap, 0, 0, 0))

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
            self._alpha = usual_alpha(frame.planning_settings)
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
                self._run(shown.sweeps, shown.speed)
            else:
                self._go(shown.sweeps)

    def action_turn_page(self, pages: int) -> None:
        if self._frame.caption:
            self._turn_page(pages)

    # Choosing

    def _begin(self, which: int) -> None:
        view = self.view = Demonstration(which, self._frame.planning_settings, self._frame.table.q, self._alpha)
        view.hides_exact = self._hides(Part.OPTIMAL)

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
        view, scene = self.view, self.view.scene
        title = f"{TITLES[view.which]} on {view.world.title}, {'sweep' if scene.sweep else 'step'} {scene.number:,}"

        def write(path: Path) -> None:
            export.write_policy(
                path, ShownPolicy.of_values(view.world, view.settings.gamma, scene.v, scene.policy, title)
            )

        await self._export("policy", "These values and their policy", export.POLICIES, write)

    async def action_export_curves(self) -> None:
        def write(path: Path) -> None:
            export.write_curves(path, export.planners_results(self.view.settings))

        await self._export("planners", "Both planners' curves, as numbers or as a figure", export.CURVES, write)

    async def _export(self, name: str, what: str, endings: Sequence[str], write: Callable[[Path], None]) -> None:
        prompt = export_prompt(self.look, name, what, endings)
        await self.app.push_screen(prompt, partial(in_background, self, write, self._say))

    def _say(self, notice: str) -> None:
        self._message = MessageView(notice)
        self.redraw()

    # Moving

    def action_step(self, direction: int) -> None:
        """Go one scene on or back. Presses add up while a replay is under way."""
        view = self.view
        heading_for = view.scene.number if view.goal is None else min(view.goal, view.scene.number)
        self._go(heading_for + direction)

    def action_finish_phase(self) -> None:
        self._go(math.inf, to_phase_end=True)

    def action_back_phase(self) -> None:
        self._go(self.view.last_phase_end)

    def action_run(self) -> None:
        if self.is_still:
            self._run(math.inf, None)
        else:
            self._go(self.view.scene.number)

    def _go(self, goal: float, to_phase_end: bool = False) -> None:
        """Go to the scene with this number, as fast as possible."""
        self._message = MessageView("")
        self._runs_to = None
        self.view.goal = goal
        self.view.stops_at_phase_end = to_phase_end
        self._work()

    def _run(self, to: float, speed: float | None) -> None:
        """Show one scene after another at this speed, up to the one with the number `to`."""
        self._runs_to = to
        self._speed = speed
        self._pace.reset()
        self.view.goal = None
        self.view.stops_at_phase_end = False
        self._work()

    def _tick(self) -> None:
        view = self.view
        if self._runs_to is not None:
            speed = self._speed or 20 * (1 + view.scene.number // 30)
            due = self._pace.take(speed, _TICK_SECONDS, 10**9)
            view.goal = min(self._runs_to, view.scene.number + due)
        self._work()

    def _work(self) -> None:
        view = self.view
        deadline = time.perf_counter() + _WORK_SECONDS
        while view.goal is not None and time.perf_counter() < deadline:
            view.work()
        if self._runs_to is not None and view.scene.number >= min(self._runs_to, view.last):
            self._runs_to = None
        (self._timer.pause if self.is_still else self._timer.resume)()
        self.redraw()
