"""What the lake's tiles can show: a heat, arrows and numbers for each state."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from rich.style import Style

from rl_tui.control.frame import Frame
from rl_tui.widgets.look import Look
from rl_tui_agents.basics import Flags, Floats
from rl_tui_agents.notation import count, number

_FAINTEST = 0.12  # so that the first tiny values to spread can be seen


class Overlay(NamedTuple):
    ramp: tuple[Style, ...]
    heat: Floats  # for each state, from 0 to 1
    arrows: Flags  # states × actions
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


def values_overlay(ramp: tuple[Style, ...], cells: Floats, low: float, high: float, arrows: Flags) -> Overlay:
    highest = _highest(cells)
    share = np.nan_to_num((highest - low) / ((high - low) or 1)).clip(0, 1)
    heat = np.where(share > 0, _FAINTEST + (1 - _FAINTEST) * share, 0)
    return Overlay(
        ramp,
        heat,
        arrows,
        lambda state, width: _within(highest[state], width),
        lambda state, action, width: _within(cells[state, action], width),
        (number(low, 4, 2), number(high, 4, 2)),
    )


def _value_range(frame: Frame) -> tuple[float, float]:
    values = frame.optimum.v if frame.optimum else np.nan_to_num(frame.q, posinf=0, neginf=0)
    return min(0.0, values.min()), max(0.0, values.max())


def _q(frame: Frame, look: Look) -> Overlay:
    return values_overlay(look.values, frame.q, *_value_range(frame), best_actions(frame.q))


def _q_star(frame: Frame, look: Look) -> Overlay:
    assert frame.optimum
    return values_overlay(look.values, frame.optimum.q, *_value_range(frame), frame.optimum.optimal)


def _error(frame: Frame, look: Look) -> Overlay:
    assert frame.optimum
    low, high = _value_range(frame)
    errors = abs(frame.q - frame.optimum.q)
    return values_overlay(look.errors, errors, 0, high - low, best_actions(frame.q))._replace(
        label_first=True
    )


def _visits(frame: Frame, look: Look) -> Overlay:
    totals = frame.visits.sum(axis=1)
    return Overlay(
        look.visits,
        np.log1p(totals) / np.log1p(max(1, totals.max())),
        best_actions(frame.q),
        lambda state, width: count(totals[state], width),
        lambda state, action, width: count(frame.visits[state, action], width),
        ("0", count(totals.max(), 4)),
        label_first=True,
    )


def _mistakes(frame: Frame, look: Look) -> Overlay:
    assert frame.optimum
    greedy, optimal = best_actions(frame.q), frame.optimum.optimal
    wrong = np.asarray((greedy & ~optimal).any(axis=1))

    def label(state: int, width: int) -> str:
        wanted = frame.world.spell(np.flatnonzero(optimal[state]))
        if not wrong[state]:
            return "ok"
        return f"best {wanted}" if width >= 5 + len(wanted) else f"!{wanted}"[:width]

    wrong_count = int(wrong[frame.world.playable].sum())
    legend = ("", f"{wrong_count} of {len(frame.world.playable)}")
    return Overlay((look.errors[0], look.errors[-2]), wrong.astype(float), greedy, label, None, legend, True)


def _own(name: str, frame: Frame, look: Look) -> Overlay:
    cells = frame.overlays[name]
    overlay = values_overlay(look.visits, cells, min(0, cells.min()), cells.max(), best_actions(frame.q))
    if cells.dtype.kind == "i":
        overlay = overlay._replace(
            label=lambda state, width: count(cells[state].max(), width),
            action_label=lambda state, action, width: count(cells[state, action], width),
        )
    return overlay._replace(label_first=True)


def overlays_of(frame: Frame) -> dict[str, Callable[[Frame, Look], Overlay]]:
    """The algorithm's own come straight after Q."""
    common = OVERLAYS if frame.optimum else {"visits": _visits}
    return {"Q": _q, **{name: partial(_own, name) for name in frame.overlays}, **common}


OVERLAYS: dict[str, Callable[[Frame, Look], Overlay]] = {
    "Q": _q,
    "Q*, the optimum": _q_star,
    "error |Q − Q*|": _error,
    "visits": _visits,
    "not optimal": _mistakes,
}
