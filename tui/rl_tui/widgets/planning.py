"""The panels of the planning view."""

import numpy as np
from textual.geometry import Region

from rl_tui.views.planning import TITLES, PlanningView
from rl_tui.widgets.bars import spell_hints
from rl_tui.widgets.canvas import Canvas, Piece
from rl_tui.widgets.chart import draw_axes, draw_level, draw_line, round_up
from rl_tui.widgets.look import Look
from rl_tui.widgets.overlays import Overlay, values_overlay
from rl_tui.widgets.update import draw_formula, narrate
from rl_tui_agents.experience.steps import REASONS
from rl_tui_agents.explain.terms import Explanation, Role, Term, error_term, operand, step_towards, target_terms
from rl_tui_agents.notation import number, plural
from rl_tui_agents.planning.sweeps import EVALUATION, IMPROVEMENT, VALUE_ITERATION, Sweep

_RULES = {
    VALUE_ITERATION: "V(s) becomes the best over a of  Σ p · [ r + γ · V(s′) ]",
    EVALUATION: "V(s) becomes the mean over the policy's a of  Σ p · [ r + γ · V(s′) ]",
    IMPROVEMENT: "The policy takes the a with the highest  Σ p · [ r + γ · V(s′) ]",
}


def value_overlay(view: PlanningView, look: Look) -> tuple[str, Overlay]:
    scale = view.scene.v if view.exact is None else view.exact
    low = min(0.0, scale.min())
    overlay = values_overlay(look.values, view.scene.v[:, np.newaxis], low, max(0.0, scale.max()), view.scene.policy)
    return "V", overlay._replace(action_label=None)


def draw_tabs(canvas: Canvas, view: PlanningView) -> None:
    look = canvas.look
    x = 0
    for index, title in enumerate(TITLES):
        chosen = index == view.which
        x = canvas.put(x, 0, f"[{title}]" if chosen else f" {title} ", look.read if chosen else look.dim)


def draw_values(canvas: Canvas, view: PlanningView) -> None:
    """The values beside the exact ones."""
    look = canvas.look
    scene = view.scene
    exact = view.exact
    states = view.world.playable
    aim = "V*" if scene.sweep else "exact"
    gap = "working out" if exact is None else f"off by {number(abs(scene.v - exact)[states].max())} at most"
    canvas.heading([(f"V beside {aim}", look.strong)], [(gap, look.dim)])
    columns = max(1, canvas.width // 19)
    rows = canvas.height - 2
    rows = min(rows, -(-len(states) // columns))
    for column in range(min(columns, -(-len(states) // max(1, rows)))):
        canvas.put(19 * column, 1, f"{'s':>4}{'V':>7}{aim:>7}", look.dim)
    current = scene.trail[-1].transition.state if scene.trail else None
    page = states.index(current) // (rows * columns) if current is not None else 0
    for place, state in enumerate(states[page * rows * columns :][: rows * columns]):
        x = 19 * (place // rows)
        y = 2 + place % rows
        x = canvas.put(x, y, f"{state:>4} ", look.text)
        x = canvas.put(x, y, f"{number(scene.v[state]):>6}", look.written if state == current else look.strong)
        canvas.put(x, y, f"{'' if exact is None else number(exact[state]):>7}", look.good)


def draw_approach(canvas: Canvas, view: PlanningView) -> None:
    """The value of the start on its way to the exact one."""
    look = canvas.look
    canvas.heading([("V(start)", look.strong), (", exact dotted", look.dim)])
    times, values = map(np.array, zip(*view.start_values, strict=True))
    exact = 0.0 if view.exact is None else view.world.at_start(view.exact)
    span = (min(0, exact, values.min()), max(0, exact, values.max()))
    unit = "sweeps" if view.scene.sweep else "steps"
    axes = draw_axes(canvas, Region(0, 1, canvas.width - 1, canvas.height - 1), round_up(times[-1]), span, False, unit)
    draw_level(canvas, axes, exact, False)
    draw_line(canvas, axes, times, values, look.curve)


def draw_account(canvas: Canvas, view: PlanningView) -> None:
    """What the last key did."""
    scene = view.scene
    if scene.sweep:
        _draw_sweep(canvas, scene.sweep, view.phases)
        return
    look = canvas.look
    counters = f"episode {scene.trail[-1].episode if scene.trail else 0:,}  step {scene.number:,} "
    canvas.heading([("Prediction", look.strong)], [(counters, look.dim)], x=1)
    if not scene.trail:
        canvas.put(1, 1, "The policy stays as it is. TD(0) learns its values from play alone.", look.text)
        return
    step = scene.trail[-1]
    moved = step.transition
    done = step.update
    assert done
    canvas.write(1, 1, narrate(step, REASONS[moved.reason], view.world, look))
    future = None if moved.terminated else Term(f"V({moved.next_state})", operand(done.future), Role.READ)
    target = target_terms(moved.reward, step.gamma, future)
    terms = step_towards(f"V({moved.state})", done.old, done.new, step.alpha, target)
    draw_formula(canvas, Explanation(terms, (error_term("TD error", done.td_error),)), 2)


def _draw_sweep(canvas: Canvas, sweep: Sweep, phases: list[Sweep]) -> None:
    look = canvas.look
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
        canvas.write(1, 3, _phases(canvas, phases))


def _phases(canvas: Canvas, phases: list[Sweep]) -> list[Piece]:
    look = canvas.look
    pieces = list[Piece]()
    before = 0
    for sweep in phases:
        if sweep.phase == EVALUATION:
            pieces.append((f" evaluate ×{sweep.number - before} ", look.read))
        else:
            pieces.append((f" improve {int(sweep.change)} ", look.written))
        before = sweep.number
    while sum(len(text) for text, _ in pieces) > canvas.width - 2:
        del pieces[0]
    return pieces


def draw_hints(canvas: Canvas, view: PlanningView) -> None:
    one, many = ("sweep", "phase") if view.scene.sweep else ("step", "episode")
    run = "pause" if view.is_running else "run"
    hints = [("n", one), ("N", many), ("space", run), ("r", "restart"), ("tab", "next method"), ("esc", "close")]
    canvas.write(1, 0, spell_hints(hints, canvas.look))
