"""The panels of the planning view."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from textual.geometry import Region

from rl_tui.control.demonstrations import TITLES, Scene
from rl_tui.control.frame import Frame
from rl_tui.widgets.bars import spell_hints
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.chart import draw_axes, draw_level, draw_line, round_up
from rl_tui.widgets.lake import Lake
from rl_tui.widgets.look import Look
from rl_tui.widgets.overlays import Overlay, values_overlay
from rl_tui.widgets.panel import Panel
from rl_tui.widgets.update import draw_formula, narrate
from rl_tui_agents.algorithms.explanation import (
    Explanation,
    Role,
    Term,
    error_term,
    operand,
    step_towards,
    target_terms,
)
from rl_tui_agents.basics import Floats
from rl_tui_agents.notation import number, plural
from rl_tui_agents.planning.sweeps import EVALUATION, IMPROVEMENT, VALUE_ITERATION, Sweep

_RULES = {
    VALUE_ITERATION: "V(s) becomes the best over a of  Σ p · [ r + γ · V(s′) ]",
    EVALUATION: "V(s) becomes the mean over the policy's a of  Σ p · [ r + γ · V(s′) ]",
    IMPROVEMENT: "The policy takes the a with the highest  Σ p · [ r + γ · V(s′) ]",
}


@dataclass
class Progress:
    """How far a demonstration has got."""

    which: int
    scene: Scene
    exact: Floats | None = None  # until it has been worked out
    is_running: bool = False
    start_values: list[tuple[int, float]] = field(default_factory=list)
    phases: list[Sweep] = field(default_factory=list)  # the latest sweep of each


class _View(Protocol):
    progress: Progress


class _Part(Panel):
    def __init__(self, look: Look, view: _View) -> None:
        super().__init__(look)
        self.view = view


class ValueLake(Lake, _Part):
    def choose_overlay(self, frame: Frame) -> tuple[str, Overlay]:
        progress = self.view.progress
        v, scale = progress.scene.v, progress.scene.v if progress.exact is None else progress.exact
        low, high = min(0.0, scale.min()), max(0.0, scale.max())
        overlay = values_overlay(self.look.values, v[:, np.newaxis], low, high, progress.scene.policy)
        return "V", overlay._replace(action_label=None)


class Tabs(_Part):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, x = self.look, 0
        for index, title in enumerate(TITLES):
            chosen = index == self.view.progress.which
            x = canvas.put(x, 0, f"[{title}]" if chosen else f" {title} ", look.read if chosen else look.dim)


class Comparison(_Part):
    """The values beside the exact ones."""

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, progress = self.look, self.view.progress
        scene, exact, states = progress.scene, progress.exact, frame.world.playable
        aim = "V*" if scene.sweep else "exact"
        gap = (
            "working out" if exact is None else f"off by {number(abs(scene.v - exact)[states].max())} at most"
        )
        canvas.heading([(f"V beside {aim}", look.strong)], [(gap, look.dim)])
        columns, rows = max(1, canvas.width // 19), canvas.height - 2
        rows = min(rows, -(-len(states) // columns))
        for column in range(min(columns, -(-len(states) // max(1, rows)))):
            canvas.put(19 * column, 1, f"{'s':>4}{'V':>7}{aim:>7}", look.dim)
        current = scene.trail[-1].transition.state if scene.trail else None
        page = states.index(current) // (rows * columns) if current is not None else 0
        for place, state in enumerate(states[page * rows * columns :][: rows * columns]):
            x, y = 19 * (place // rows), 2 + place % rows
            x = canvas.put(x, y, f"{state:>4} ", look.text)
            x = canvas.put(
                x, y, f"{number(scene.v[state]):>6}", look.written if state == current else look.strong
            )
            canvas.put(x, y, f"{'' if exact is None else number(exact[state]):>7}", look.good)


class Approach(_Part):
    """The value of the start on its way to the exact one."""

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        look, progress = self.look, self.view.progress
        canvas.heading([("V(start)", look.strong), (", exact dotted", look.dim)])
        times, values = map(np.array, zip(*progress.start_values, strict=True))
        exact = 0.0 if progress.exact is None else frame.world.at_start(progress.exact)
        span, unit = (
            (min(0, exact, values.min()), max(0, exact, values.max())),
            "sweeps" if progress.scene.sweep else "steps",
        )
        axes = draw_axes(
            canvas, Region(0, 1, canvas.width - 1, canvas.height - 1), round_up(times[-1]), span, False, unit
        )
        draw_level(canvas, axes, exact, False)
        draw_line(canvas, axes, times, values, look.curve)


class Account(_Part):
    """What the last key did."""

    def draw(self, canvas: Canvas, frame: Frame) -> None:
        scene = self.view.progress.scene
        if scene.sweep:
            self._draw_sweep(canvas, scene.sweep)
            return
        look = self.look
        counters = f"episode {scene.trail[-1].episode if scene.trail else 0:,}  step {scene.number:,} "
        canvas.heading([("Prediction", look.strong)], [(counters, look.dim)], x=1)
        if not scene.trail:
            canvas.put(1, 1, "The policy stays as it is. TD(0) learns its values from play alone.", look.text)
            return
        step = scene.trail[-1]
        moved, done, parameters = step.transition, step.update, step.parameters
        assert done
        canvas.write(1, 1, narrate(step, frame.world, look))
        future = (
            None if moved.terminated else Term(f"V({moved.next_state})", operand(done.bootstrap), Role.READ)
        )
        target = target_terms(moved.reward, parameters.gamma, future)
        terms = step_towards(f"V({moved.state})", done.old, done.new, parameters.alpha, target)
        draw_formula(canvas, Explanation(terms, (error_term("TD error", done.td_error),)), 2)

    def _draw_sweep(self, canvas: Canvas, sweep: Sweep) -> None:
        look = self.look
        in_round = "" if sweep.phase == VALUE_ITERATION else f", round {sweep.round}"
        canvas.heading([(f"Sweep {sweep.number:,}: {sweep.phase}{in_round}", look.strong)], x=1)
        canvas.put(1, 1, _RULES[sweep.phase], look.text)
        if not sweep.number:
            outcome = "Every value starts at 0. The model is known, so nothing is played."
        elif sweep.phase == IMPROVEMENT:
            outcome = f"The policy changed in {plural(int(sweep.change), 'state')}."
        else:
            outcome = f"The largest change of a value was {number(sweep.change)}."
        end = canvas.put(1, 2, outcome, look.text)
        canvas.put(end + 1, 2, "This is the optimum." * sweep.is_last, look.good)
        if sweep.phase != VALUE_ITERATION:
            canvas.write(1, 3, self._phases(canvas.width - 2))

    def _phases(self, width: int) -> list[Piece]:
        look, pieces, before = self.look, list[Piece](), 0
        for sweep in self.view.progress.phases:
            if sweep.phase == EVALUATION:
                pieces.append((f" evaluate ×{sweep.number - before} ", look.read))
            else:
                pieces.append((f" improve {int(sweep.change)} ", look.written))
            before = sweep.number
        while sum(len(text) for text, _ in pieces) > width:
            del pieces[0]
        return pieces


class Hints(_Part):
    def draw(self, canvas: Canvas, frame: Frame) -> None:
        progress = self.view.progress
        one, many = ("sweep", "phase") if progress.scene.sweep else ("step", "episode")
        run = "pause" if progress.is_running else "run"
        hints = [
            ("n", one),
            ("N", many),
            ("space", run),
            ("r", "restart"),
            ("tab", "next method"),
            ("esc", "close"),
        ]
        canvas.write(1, 0, spell_hints(hints, self.look))
