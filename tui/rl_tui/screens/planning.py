"""The planning view: value iteration, policy iteration and TD(0) prediction, a sweep or a step at a time."""

import time
from threading import Thread
from typing import ClassVar

import numpy as np
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size

from rl_tui.screens.board import Board
from rl_tui.screens.layout import Layout, above_and_below, beside_lake, is_wide
from rl_tui.views.panels import WorldView
from rl_tui.views.planning import TITLES, PlanningView, fixed_policy, scenes
from rl_tui.widgets import planning
from rl_tui.widgets.lake import Lake
from rl_tui.widgets.look import Look
from rl_tui.widgets.panel import Panel
from rl_tui_agents import InputError, Settings, solve
from rl_tui_agents.basics import Floats
from rl_tui_agents.planning.value_iteration import policy_values

_TICK_SECONDS = 1 / 20
_WORK_SECONDS = 0.015  # for one key or tick, so that the next key is not kept waiting


class PlanningScreen(Board):
    """It steps one demonstration at a time, apart from the run."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "step", "One sweep or step"),
        Binding("N", "finish_phase", "On to the end of the phase or episode"),
        Binding("space", "run", "Run or pause"),
        Binding("r", "choose(0)", "Restart"),
        Binding("tab,a,right", "choose(1)", "Next method", priority=True),
        Binding("shift+tab,left", "choose(-1)", "Previous method", priority=True),
        Binding("escape,q,p", "dismiss", "Close"),
    ]

    def __init__(self, look: Look, settings: Settings, q: Floats) -> None:
        parts = {
            "tabs": planning.draw_tabs,
            "values": planning.draw_values,
            "chart": planning.draw_approach,
            "account": planning.draw_account,
            "keys": planning.draw_hints,
        }
        lake = Lake(lambda _, look: planning.value_overlay(self.view, look))
        panels = {name: Panel(draw, lambda: self.view) for name, draw in parts.items()}
        super().__init__(look, {**panels, "lake": Panel(lake.draw, self._world_view)})
        self._settings = settings
        self._q = q
        self._to_phase_end = False
        self._begin(0)

    def on_mount(self) -> None:
        self._timer = self.set_interval(_TICK_SECONDS, self._tick, pause=True)
        self.action_choose(0)

    @property
    def is_still(self) -> bool:
        return not self.view.is_running

    def lay_out(self, size: Size) -> Layout:
        width = size.width
        middle = size.height - 6
        grid = self.view.world.grid
        area = Region(0, 1, width, middle)
        if not grid:
            places = dict(zip(("values", "chart"), area.split_vertical(width // 2), strict=True))
        elif is_wide(grid, area):
            lake, below = above_and_below(grid, area)
            places = dict(zip(("lake", "values", "chart"), (lake, *below.split_vertical(width // 2)), strict=True))
        else:
            lake, side = beside_lake(grid, area)
            places = dict(zip(("lake", "values", "chart"), (lake, *side.split_horizontal(middle // 2)), strict=True))
        if places["chart"].y == places["values"].y:
            places["values"] = places["values"].shrink((0, 1, 0, 1))
        return {
            "tabs": Region(0, 0, width, 1),
            **places,
            "account": Region(0, 1 + middle, width, 4),
            "keys": Region(0, size.height - 1, width, 1),
        }

    def _world_view(self) -> WorldView:
        trail = self.view.scene.trail
        return WorldView(self.view.world, self._q, np.zeros(0, int), trail=trail, shows_agent=bool(trail))

    def _begin(self, which: int) -> None:
        settings = self._settings
        self._scenes = scenes(which, settings.world, settings.gamma, self._q, settings.seed)
        self.view = PlanningView(settings.world, which, next(self._scenes))

    def action_choose(self, direction: int) -> None:
        self._begin((self.view.which + direction) % len(TITLES))
        self._set_running(False)
        Thread(target=self._work_out_exact, args=(self.view,), daemon=True).start()

    def _work_out_exact(self, view: PlanningView) -> None:
        world = view.world
        gamma = self._settings.gamma
        policy = fixed_policy(view.which, self._q)
        try:
            exact: Floats = solve(world, gamma).v if policy is None else policy_values(world.model, gamma, policy)
        except InputError:
            return  # at γ 1, a policy that never arrives has no finite value
        view.exact = exact
        self.call_later(self.redraw)

    def action_step(self) -> None:
        self._advance(1)
        self._set_running(False)

    def action_finish_phase(self) -> None:
        self._to_phase_end = True
        self._set_running(self._advance(10**9))

    def action_run(self) -> None:
        self._to_phase_end = False
        self._set_running(not self.view.is_running)

    def _set_running(self, is_running: bool) -> None:
        self.view.is_running = is_running
        self._to_phase_end &= is_running
        (self._timer.resume if is_running else self._timer.pause)()
        self.redraw()

    def _tick(self) -> None:
        """Running starts slowly, and speeds up."""
        self._set_running(self._advance(10**9 if self._to_phase_end else 1 + self.view.scene.number // 30))

    def _advance(self, count: int) -> bool:
        """Returns whether there is reason to go on."""
        view = self.view
        deadline = time.perf_counter() + _WORK_SECONDS
        goes_on = True
        while goes_on and count and time.perf_counter() < deadline:
            if not (scene := next(self._scenes, None)):
                return False
            view.scene = scene
            count -= 1
            goes_on = not (self._to_phase_end and scene.ends_phase)
            if scene.number >= 1.02 * view.start_values[-1][0]:
                view.start_values.append((scene.number, view.world.at_start(scene.v)))
            if sweep := scene.sweep:
                same = view.phases and view.phases[-1].phase == sweep.phase
                view.phases[-1 if same else len(view.phases) :] = [sweep]
                del view.phases[:-40]
        return goes_on
