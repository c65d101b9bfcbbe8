"""The inspector: one state's actions, with their learned and optimal values, and where the chosen one leads."""

from bisect import bisect_right
from collections import Counter

import numpy as np

from rl_tui.drawing.canvas import Canvas
from rl_tui.lessons import Part
from rl_tui.panels.snapshot import Snapshot
from rl_tui.text_width import ljust, text_width
from rl_tui_agents.notation import count, number, percent
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.worlds.blackjack import Hands
from rl_tui_agents.worlds.world import World

_OTHER_ROWS = 4  # the heading, the columns' names, and two for where an action leads
_MOST_ACTIONS = 6
_UNKNOWN = f"{'?':>8} "


class InspectorView:
    """One state, and the action that is chosen in it."""

    def __init__(self, now: Snapshot, state: int, action: int) -> None:
        scene = now.agent.world
        self.world = scene.world
        self.state = state
        self.action = action
        self.letter = table_letter(now.run)
        self.q = None if Part.TABLE in now.hidden else scene.q[state]
        self.visits = scene.visits[state]
        self.optimum = scene.optimum
        # Where one step ends the episode, its reward is the optimal value.
        self.shows_rewards = Part.OPTIMAL not in now.hidden


def table_letter(run: Playable) -> str:
    """Return the name of what the agent's table holds: preferences, or the values of actions or of states."""
    if run.has_preferences:
        return "H"
    return "Q" if run.world.has_actions else "V"


def view_of(now: Snapshot) -> InspectorView | None:
    return InspectorView(now, *now.cell) if now.cell else None


def rows_wanted(world: World) -> int:
    return _OTHER_ROWS + min(int(world.pairs.sum(axis=1).max()), _MOST_ACTIONS)


def draw(canvas: Canvas, view: InspectorView) -> None:
    look, world, state = canvas.look, view.world, view.state
    kind = world.state_name(state) if world.naming else ""
    kind = world.grid.tiles[state].name if world.grid else kind
    canvas.heading([(f"State {state}", look.strong)], [(kind, look.dim)] if kind else None)
    if not world.can_act_in(state):
        canvas.put(0, 1, "The agent never acts here.", look.text)
    elif not world.has_actions:
        value = "hidden" if view.q is None else number(view.q[0], 7, 4)
        canvas.put(0, 1, f"V is {value}, after {count(view.visits[0], 9)} visits.", look.text)
    else:
        y = _draw_actions(canvas, view)
        if world.has_model and world.available[state, view.action]:
            _draw_outcomes(canvas, view, y)


def _starred(value: float, is_best: bool) -> str:
    return f"{number(value, 7, 4):>8}{'*' if is_best else ' '}"


def _draw_actions(canvas: Canvas, view: InspectorView) -> int:
    """Draw a row for each action, or for those around the chosen one. Return the next free row."""
    look, world, q, optimum = canvas.look, view.world, view.q, view.optimum
    symbol_width = max(map(text_width, world.symbols))
    visits_width = max(5, min(11, canvas.width - 21 - symbol_width))
    canvas.put(symbol_width - 1, 1, f"{view.letter:>10}{'Q*':>10}{'visits':>{visits_width + 1}}", look.dim)
    offered = np.flatnonzero(world.available[view.state]).tolist()
    height = min(len(offered), max(1, canvas.height - _OTHER_ROWS))
    first = max(0, bisect_right(offered, view.action) - height)
    for y, action in enumerate(offered[first : first + height], start=2):
        cell = (view.state, action)
        learned = _UNKNOWN if q is None else _starred(q[action], q[action] == q.max() > q[offered].min())
        optimal = _starred(optimum.q[cell], optimum.optimal[cell]) if optimum else _UNKNOWN
        visits = count(view.visits[action], min(9, visits_width))
        mark, style = ("›", look.badge) if action == view.action else (" ", look.text)
        symbol = ljust(world.symbols[action], symbol_width)
        canvas.put(0, y, f"{mark}{symbol}{learned} {optimal}{visits:>{visits_width}} ", style)
    return 2 + height


def _draw_outcomes(canvas: Canvas, view: InspectorView, y: int) -> None:
    """Draw as many whole outcomes as fit, and an ellipsis if there are more."""
    look = canvas.look
    x = canvas.put(0, y, f"{view.world.symbols[view.action]} leads to", look.dim)
    *others, last = _outcomes(view)
    for text in [*(f"{other}," for other in others), last]:
        if x + 1 + canvas.width_of([(text, look.text)]) > canvas.width:
            if y + 1 >= canvas.height:
                canvas.put(min(x + 1, canvas.width - 1), y, "…", look.dim)
                return
            x, y = 0, y + 1
        x = canvas.put(x + 1, y, text, look.text)


def _outcomes(view: InspectorView) -> list[str]:
    """Return each place that the chosen action can lead to, with its chance and its reward."""
    world, model = view.world, view.world.model
    chances = Counter[tuple[str, float]]()
    for outcome in np.flatnonzero(model.probability[view.state, view.action]):
        where = (view.state, view.action, outcome)
        arrival = int(model.next_state[where])
        name = world.describe(arrival) if world.grid else world.state_name(arrival)
        if model.terminated[where] and isinstance(world.naming, Hands):
            name = "the end"
        chances[name, model.reward[where] if view.shows_rewards else 0] += model.probability[where]
    noise = model.noise[view.state, view.action].max()
    texts = []
    for (name, reward), chance in chances.items():
        share = f"{chance:.0%}" if 0.01 <= chance <= 0.99 else percent(chance)  # a rare outcome must not read as 0%
        pays = f", reward {reward:g}" if reward else ""
        spread = f" ± {noise:g}" if noise and len(chances) == 1 and view.shows_rewards else ""
        texts.append(f"{name} ({share}{pays}{spread})")
    return texts
