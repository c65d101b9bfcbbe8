"""The planning view: value iteration, policy iteration and TD(0) prediction, a sweep or a step at a time."""

import time
from dataclasses import replace
from threading import Thread
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import Region, Size

from rl_tui.control.demonstrations import TITLES, fixed_policy, scenes
from rl_tui.control.frame import Frame
from rl_tui.screens.board import Board
from rl_tui.screens.layout import Layout, above_and_below, beside_lake, is_wide
from rl_tui.widgets.look import Look
from rl_tui.widgets.planning import Account, Approach, Comparison, Hints, Progress, Tabs, ValueLake
from rl_tui_agents import InputError, solve
from rl_tui_agents.basics import Floats
from rl_tui_agents.planning.value_iteration import policy_values

_TICK_SECONDS = 1 / 20
_WORK_SECONDS = 0.015  # for one key or tick, so that the next key is not kept waiting


class PlanningScreen(Board):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "step", "One sweep or step"),
        Binding("N", "finish_phase", "On to the end of the phase or episode"),
        Binding("space", "run", "Run or pause"),
        Binding("r", "choose(0)", "Restart"),
        Binding("tab,a,right", "choose(1)", "Next method", priority=True),
        Binding("shift+tab,left", "choose(-1)", "Previous method", priority=True),
        Binding("escape,q,p", "dismiss", "Close"),
    ]

    def __init__(self, look: Look, frame: Frame) -> None:
        parts = {
            "tabs": Tabs,
            "lake": ValueLake,
            "values": Comparison,
            "chart": Approach,
            "account": Account,
            "keys": Hints,
        }
        super().__init__(look, frame, {name: part(look, self) for name, part in parts.items()})
        self._to_phase_end = False
        self._begin(0)

    def on_mount(self) -> None:
        self._timer = self.set_interval(_TICK_SECONDS, self._tick, pause=True)
        self.action_choose(0)

    @property
    def is_still(self) -> bool:
        return not self.progress.is_running

    def lay_out(self, size: Size) -> Layout:
        width, middle = size.width, size.height - 6
        world, area = self.frame.world, Region(0, 1, width, middle)
        if not world.rows:
            places = dict(zip(("values", "chart"), area.split_vertical(width // 2), strict=True))
        elif is_wide(world, area):
            lake, below = above_and_below(world, area)
            places = dict(
                zip(("lake", "values", "chart"), (lake, *below.split_vertical(width // 2)), strict=True)
            )
        else:
            lake, side = beside_lake(world, area)
            places = dict(
                zip(("lake", "values", "chart"), (lake, *side.split_horizontal(middle // 2)), strict=True)
            )
        if places["chart"].y == places["values"].y:
            places["values"] = places["values"].shrink((0, 1, 0, 1))
        return {
            "tabs": Region(0, 0, width, 1),
            **places,
            "account": Region(0, 1 + middle, width, 4),
            "keys": Region(0, size.height - 1, width, 1),
        }

    def _begin(self, which: int) -> None:
        frame = self.frame
        self._scenes = scenes(which, frame.world, frame.settings.gamma, frame.q, frame.settings.seed)
        self.progress = Progress(which, next(self._scenes), start_values=[(0, 0.0)])
        self.frame = replace(frame, trail=(), explanation=None, inspection=None, shows_agent=False)

    def action_choose(self, direction: int) -> None:
        self._begin((self.progress.which + direction) % len(TITLES))
        self._set_running(False)
        Thread(target=self._work_out_exact, args=(self.progress,), daemon=True).start()

    def _work_out_exact(self, progress: Progress) -> None:
        world, gamma, policy = (
            self.frame.world,
            self.frame.settings.gamma,
            fixed_policy(progress.which, self.frame.q),
        )
        try:
            exact: Floats = (
                solve(world, gamma).v if policy is None else policy_values(world.model, gamma, policy)
            )
        except InputError:
            return  # at γ 1, a policy that never arrives has no finite value
        progress.exact = exact
        self.call_later(self._show)

    def action_step(self) -> None:
        self._advance(1)
        self._set_running(False)

    def action_finish_phase(self) -> None:
        self._to_phase_end = True
        self._set_running(self._advance(10**9))

    def action_run(self) -> None:
        self._to_phase_end = False
        self._set_running(not self.progress.is_running)

    def _set_running(self, is_running: bool) -> None:
        self.progress.is_running = is_running
        self._to_phase_end &= is_running
        (self._timer.resume if is_running else self._timer.pause)()
        self._show()

    def _tick(self) -> None:
        """Running starts slowly, and speeds up."""
        self._set_running(
            self._advance(10**9 if self._to_phase_end else 1 + self.progress.scene.number // 30)
        )

    def _advance(self, count: int) -> bool:
        """Returns whether there is reason to go on."""
        progress, deadline, goes_on = self.progress, time.perf_counter() + _WORK_SECONDS, True
        while goes_on and count and time.perf_counter() < deadline:
            if not (scene := next(self._scenes, None)):
                return False
            progress.scene, count = scene, count - 1
            goes_on = not (self._to_phase_end and scene.ends_phase)
            if scene.number >= 1.02 * progress.start_values[-1][0]:
                progress.start_values.append((scene.number, self.frame.world.at_start(scene.v)))
            if sweep := scene.sweep:
                same = progress.phases and progress.phases[-1].phase == sweep.phase
                progress.phases[-1 if same else len(progress.phases) :] = [sweep]
                del progress.phases[:-40]
        return goes_on

    def _show(self) -> None:
        trail = self.progress.scene.trail
        self.show(replace(self.frame, trail=trail, shows_agent=bool(trail)))
