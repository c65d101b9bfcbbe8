"""What the lake's tiles can show: a heat, arrows and numbers for each state."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from rich.style import Style

from rl_tui.views.panels import WorldView
from rl_tui.widgets.look import Look
from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.notation import count, number

_FAINTEST = 0.12  # so that the first tiny values to spread can be seen


class Overlay(NamedTuple):
    """One thing to show on every tile."""

    ramp: tuple[Style, ...]
    heat: Floats  # for each state, from 0 to 1
    marked: Flags  # states × actions: those that get an arrow
    label: Callable[[int, int], str]  # for a state, within a width
    action_label: Callable[[int, int, int], str] | None  # for a state and action, within a width
    legend: tuple[str, str]
    label_first: bool = False  # on a tile with room for just one, the label matters more than the arrows


def _highest(cells: Floats) -> Floats:
    """Of each row. With so few columns, this is ten times as quick as `max(axis=1)`."""
    return np.asarray(reduce(np.maximum, cells.T))


def best_actions(q: Floats) -> Flags:
    best: Flags = q == _highest(q)[:, np.newaxis]
    return best


def _within(value: float, width: int) -> str:
    """Where even 3e-4 is too wide, its exponent still says that it is small."""
    text = number(value, width, 2 if width < 5 else 3)
    text = text[1:] if len(text) > width and value > 0 and "e" in text else text
    return text if len(text) <= width else ""


def values_overlay(ramp: tuple[Style, ...], cells: Floats, low: float, high: float, marked: Flags) -> Overlay:
    highest = _highest(cells)
    share = np.nan_to_num((highest - low) / ((high - low) or 1)).clip(0, 1)
    heat = np.where(share > 0, _FAINTEST + (1 - _FAINTEST) * share, 0)
    return Overlay(
        ramp,
        heat,
        marked,
        lambda state, width: _within(highest[state], width),
        lambda state, action, width: _within(cells[state, action], width),
        (number(low, 4, 2), number(high, 4, 2)),
    )


def _value_range(view: WorldView) -> tuple[float, float]:
    values = view.optimum.v if view.optimum else np.nan_to_num(view.q, posinf=0, neginf=0)
    return min(0.0, values.min()), max(0.0, values.max())


def _q(view: WorldView, look: Look) -> Overlay:
    return values_overlay(look.values, view.q, *_value_range(view), best_actions(view.q))


def _q_star(view: WorldView, look: Look) -> Overlay:
    assert view.optimum
    return values_overlay(look.values, view.optimum.q, *_value_range(view), view.optimum.optimal)


def _error(view: WorldView, look: Look) -> Overlay:
    assert view.optimum
    low, high = _value_range(view)
    errors = abs(view.q - view.optimum.q)
    return values_overlay(look.errors, errors, 0, high - low, best_actions(view.q))._replace(label_first=True)


def _visits(view: WorldView, look: Look) -> Overlay:
    totals = view.visits.sum(axis=1)
    return Overlay(
        look.visits,
        np.log1p(totals) / np.log1p(max(1, totals.max())),
        best_actions(view.q),
        lambda state, width: count(totals[state], width),
        lambda state, action, width: count(view.visits[state, action], width),
        ("0", count(totals.max(), 4)),
        label_first=True,
    )


def _mistakes(view: WorldView, look: Look) -> Overlay:
    assert view.optimum
    greedy = best_actions(view.q)
    optimal = view.optimum.optimal
    wrong = np.asarray((greedy & ~optimal).any(axis=1))

    def label(state: int, width: int) -> str:
        wanted = view.world.spell(np.flatnonzero(optimal[state]))
        if not wrong[state]:
            return "ok"
        return f"best {wanted}" if width >= 5 + len(wanted) else f"!{wanted}"[:width]

    wrong_count = int(wrong[view.world.playable].sum())
    legend = ("", f"{wrong_count} of {len(view.world.playable)}")
    return Overlay((look.errors[0], look.errors[-2]), wrong.astype(float), greedy, label, None, legend, True)


def _own(name: str, view: WorldView, look: Look) -> Overlay:
    cells = view.overlays[name]
    overlay = values_overlay(
        look.visits, cells, min(0, cells.min()), cells[np.isfinite(cells)].max(initial=0), best_actions(view.q)
    )
    if cells.dtype.kind == "i":
        overlay = overlay._replace(
            label=lambda state, width: count(cells[state].max(), width),
            action_label=lambda state, action, width: count(cells[state, action], width),
        )
    return overlay._replace(label_first=True)


def overlays_of(view: WorldView) -> dict[str, Callable[[WorldView, Look], Overlay]]:
    """The algorithm's own come straight after Q."""
    common = OVERLAYS if view.optimum else {"visits": _visits}
    return {"Q": _q, **{name: partial(_own, name) for name in view.overlays}, **common}


OVERLAYS: dict[str, Callable[[WorldView, Look], Overlay]] = {
    "Q": _q,
    "Q*, the optimum": _q_star,
    "error |Q − Q*|": _error,
    "visits": _visits,
    "not optimal": _mistakes,
}


def chosen_overlay(name: str, view: WorldView, look: Look) -> tuple[str, Overlay]:
    """Q, where this view has none of that name."""
    name = name if name in overlays_of(view) else "Q"
    return name, overlays_of(view)[name](view, look)
