"""The panels of the planning view."""

from itertools import compress

import numpy as np
from textual.geometry import Region

from rl_tui.drawing.canvas import Canvas, Piece
from rl_tui.drawing.chart import Axes, Chart
from rl_tui.drawing.look import Look
from rl_tui.drawing.scales import colour_range, round_up
from rl_tui.panels import prediction
from rl_tui.panels.card import put_on_card
from rl_tui.panels.formula import draw_formula
from rl_tui.pictures.overlays import Overlay, values_overlay
from rl_tui.pictures.world_view import WorldView
from rl_tui.session.demonstration import TITLES, Demonstration, Phase
from rl_tui.text_width import rjust, text_width
from rl_tui_agents.notation import number, plural
from rl_tui_agents.planning.backups import explain_backup
from rl_tui_agents.planning.planners import EVALUATION, IMPROVEMENT, VALUE_ITERATION, Sweep
from rl_tui_agents.worlds.world import World

ACCOUNT_ROWS = 5
_VALUE_WIDTH = 7
_MOST_ACTIONS_LISTED = 4  # of more, only those that the sweep uses are listed

_RULES = {
    VALUE_ITERATION: "V(s) becomes the best over a of  Σ p · [ r + γ · V(s′) ]",
    EVALUATION: "V(s) becomes the mean over the policy's a of  Σ p · [ r + γ · V(s′) ]",
}
_USES = {VALUE_ITERATION: "V takes the best", EVALUATION: "V takes the policy's mean", IMPROVEMENT: "it picks the best"}


def value_overlay(shown: Demonstration, view: WorldView, look: Look) -> tuple[str, Overlay]:
    """Return the scene's values as an overlay. Its scale spans the exact values too, so that it holds still."""
    states = view.in_view or view.world.playable
    v = shown.scene.v
    aims = [0.0] if shown.exact is None else [0.0, *shown.exact[states]]
    overlay = values_overlay(
        look.values, v[:, np.newaxis], *colour_range(np.append(v[states], aims)), shown.scene.policy
    )
    return "V", overlay._replace(action_label=None)


def draw_tabs(canvas: Canvas, view: Demonstration) -> None:
    x = 0
    for index, title in enumerate(TITLES):
        x = canvas.put(x, 0, f" {title} ", canvas.look.read if index == view.which else canvas.look.dim)
    put_on_card(canvas)


def _name_width(world: World) -> int:
    return max(3, *(text_width(world.state_name(state)) for state in world.playable[-300:]))


def _column_width(view: Demonstration) -> int:
    """Return the width of one state's name and values, with the gap to the next column."""
    return _name_width(view.world) + _VALUE_WIDTH * (2 if view.scene.sweep else 3) + 2


def values_rows(view: Demonstration, width: int) -> int:
    """Return the rows that the list of values needs to show every state."""
    columns = max(1, (width + 1) // _column_width(view))
    return 2 + -(-len(view.world.playable) // columns)


def draw_values(canvas: Canvas, view: Demonstration) -> None:
    """Draw the values beside the exact ones, on the page that holds the state whose backup is shown."""
    look, world, scene, exact = canvas.look, view.world, view.scene, view.exact
    learned = {"V": scene.v} if scene.monte_carlo is None else {"TD": scene.v, "MC": scene.monte_carlo}
    aim = "V*" if scene.sweep else "exact"
    canvas.heading([(f"V beside {aim}", look.strong)], [(note, look.dim)] if (note := _distance(view)) else None)
    states, current = world.playable, view.state
    name_width, pitch = _name_width(world), _column_width(view)
    rows = max(1, min(canvas.height - 2, len(states)))
    page = rows * max(1, (canvas.width + 1) // pitch)
    if 1 < page < len(states):
        page -= 1
        canvas.put(pitch * (page // rows) + 1, 2 + page % rows, f"and {len(states) - page:,} more", look.dim)
    first = 0 if current is None else max(0, min(states.index(current) // page * page, len(states) - page))
    titles = rjust("s", name_width) + "".join(rjust(name, _VALUE_WIDTH) for name in (*learned, aim))
    for place, state in enumerate(states[first : first + page]):
        left, y = pitch * (place // rows), 2 + place % rows
        if y == 2:
            canvas.put(left, 1, titles, look.dim)
        x = canvas.put(left, y, rjust(world.state_name(state), name_width), look.dim)
        for values in learned.values():
            style = look.written if state == current and values is scene.v else look.text
            x = canvas.put(x + 1, y, rjust(number(values[state]), _VALUE_WIDTH - 1), style)
        canvas.put(x, y, rjust("?" if exact is None else number(exact[state]), _VALUE_WIDTH), look.dim)


def _distance(view: Demonstration) -> str:
    if view.exact is None:
        return view.why_not_exact
    if not view.scene.sweep:
        return ""
    return f"off by {number(abs(view.scene.v - view.exact)[view.world.playable].max())} at most"


def draw_approach(canvas: Canvas, view: Demonstration) -> None:
    """Draw the start's value, sweep by sweep. A policy that is being evaluated may be worth far less than V*."""
    if not view.scene.sweep:
        prediction.draw_errors(canvas, view)
        return
    look = canvas.look
    sweeps, values = map(np.array, zip(*view.start_values, strict=True))
    optimum = 0.0 if view.exact is None else view.world.at_start(view.exact)
    axes = Axes(round_up(sweeps[-1]), min(0, optimum, values.min()), max(0, optimum, values.max()), unit="sweeps")
    has_one_start = len(view.world.model.start_states) == 1
    canvas.heading([("V(start)" if has_one_start else "Mean V, from a random start", look.strong)])
    chart = Chart(canvas, Region(0, 1, canvas.width, canvas.height - 1), axes, name_width=len("sweeps"))
    if view.exact is not None:
        chart.level(optimum, "V*")
    chart.curve(sweeps, values, look.series_paint(0), "V", smooth=False)
    chart.draw()


def draw_account(canvas: Canvas, view: Demonstration) -> None:
    """Draw what the last sweep or step did, and one state's part in it. A spare row goes above the formula."""
    look, sweep = canvas.look, view.scene.sweep
    if not sweep:
        prediction.draw_account(canvas, view)
        return
    in_round = "" if sweep.phase == VALUE_ITERATION else f", round {sweep.round}"
    canvas.heading([(f"Sweep {sweep.number:,}: {sweep.phase}{in_round}", look.strong)], _note(look, view, sweep), x=1)
    if not sweep.number:
        canvas.put(1, 1, _RULES[sweep.phase], look.text)
        canvas.put(1, 2, "Every value starts at 0. The model is known, so nothing is played.", look.dim)
        return
    assert view.state is not None
    last = canvas.height - 1
    canvas.write(1, 1, _look_ahead(look, view.world, sweep, view.state))
    draw_formula(canvas, explain_backup(view.world, view.gamma, sweep, view.state), last - 2)
    if sweep.phase == IMPROVEMENT:
        outcome = f"The policy changed in {plural(int(sweep.change), 'state')}."
    else:
        outcome = f"The largest change was {number(sweep.change)}."
    end = canvas.put(1, last, outcome, look.dim)
    if sweep.phase != VALUE_ITERATION:
        canvas.write_right(last, _phases(view.phases, look, canvas.width - end - 2), margin=1)


def _note(look: Look, view: Demonstration, sweep: Sweep) -> list[Piece]:
    if not sweep.number:
        return []
    if not sweep.is_last:
        return [("the sum uses V from the sweep before ", look.dim)]
    if view.is_at_optimum:
        return [("This is the optimum. ", look.good)]
    return [("The changes are now too small to go on. ", look.dim)]


def _look_ahead(look: Look, world: World, sweep: Sweep, state: int) -> list[Piece]:
    """Return what each action is worth, one step ahead of the old values. A star marks the best."""
    pieces: list[Piece] = [(f"In {world.state_name(state)}, {_USES[sweep.phase]} of", look.text)]
    actions = list(compress(range(world.n_actions), world.available[state]))
    for action in actions:
        text = f"  {world.symbols[action]} {number(sweep.q[state, action])}"
        if sweep.policy[state, action]:
            pieces.append((text if sweep.phase == EVALUATION else f"{text}*", look.text))
        elif sweep.phase != EVALUATION and len(actions) <= _MOST_ACTIONS_LISTED:
            pieces.append((text, look.dim))
    return pieces


def _phases(phases: list[Phase], look: Look, room: int) -> list[Piece]:
    """Return as many of policy iteration's latest phases as fit."""
    pieces = [
        (f"  evaluate ×{phase.last + 1 - phase.first}", look.read_ink)
        if phase.kind == EVALUATION
        else (f"  improve {int(phase.change)}", look.written_ink)
        for phase in phases[-20:]
    ]
    while sum(len(text) for text, _ in pieces) > max(0, room):
        del pieces[0]
    return pieces
