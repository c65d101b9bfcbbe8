"""The arithmetic behind charts and colour scales: round numbers, ranges and smoothing."""

import math

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.worlds.world import World

_SAMPLES_A_COLUMN = 8
_SIZES_SHOWN = 8
_NOISY = 2.5  # a curve that climbs and falls this many times its own height
_BELL = np.array([1.0, 4, 6, 4, 1])


def round_step(least: float) -> float:
    """Return the smallest of … 0.1, 0.2, 0.5, 1, 2, 5 … that is no less than `least`."""
    scale = 10.0 ** math.floor(math.log10(least))
    return next(step * scale for step in (1, 2, 5, 10) if step * scale >= least * (1 - 1e-9))


def round_up(value: float) -> int:
    """Return the next of 10, 20, 50, 100 …, so that an axis holds still while the data grows."""
    return round(round_step(max(10, value)))


def ticks(low: float, high: float, most: int) -> list[float]:
    """Return about `most` round numbers from low to high."""
    if not 0 < high - low < math.inf:
        return []
    step = round_step((high - low) / max(1, most - 0.5))
    return [place * step for place in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def colour_range(values: Floats) -> tuple[float, float]:
    """Return a range just wide enough for these values, with round ends so that it seldom moves."""
    values = values[abs(values) < 1e100]
    low = float(values.min()) if len(values) else 0.0
    high = float(values.max()) if len(values) else 0.0
    size = max(abs(low), abs(high))
    if size < 1e-100:
        return 0.0, 1.0
    # Values that are all nearly equal should look so.
    step = round_step(max(high - low, size / 4) / 12)
    low = math.floor(min(low, high - size / 4) / step + 1e-9) * step
    return low, math.ceil(high / step - 1e-9) * step


def score_range(world: World, best: float | None, values: Floats) -> tuple[float, float]:
    """Return the ends of an axis of scores. The disasters of the first episodes fall off its bottom."""
    values = values[np.isfinite(values)]
    if world.counts_successes:
        return 0, min(1.0, max(best or 0, values.max(initial=0))) or 1.0
    high = max(values.max(initial=-np.inf), -np.inf if best is None else best)
    if not len(values):
        return (-1, 1) if best is None else (best - 1, best)
    size = max(1, abs(high))
    most_height = _SIZES_SHOWN * size  # on the cliff, whose best is −13, the axis ends at −117
    if high > 0:  # Taxi's best is 8, and a policy that only wanders gets −1 for each of its 200 steps
        most_height = max(most_height, 1.3 * world.max_steps)
    low = max(values.min(), high - most_height)
    return min(low, high - size / 10), high  # a flat curve gets some height too


def by_column(xs: Ints, ys: Floats, x_max: float, width: int) -> Floats:
    """Return a curve's mean in each column of a chart, as far as the curve goes."""
    is_finite = np.isfinite(ys)
    if not is_finite.any() or width < 1:
        return np.empty(0)
    xs = xs[is_finite]
    used = max(1, min(width, math.ceil(xs[-1] / (x_max or 1) * width)))
    samples = np.interp(np.linspace(0, used / width * x_max, used * _SAMPLES_A_COLUMN), xs, ys[is_finite])
    return np.asarray(samples.reshape(used, -1).mean(axis=1))


def smoothed(values: Floats) -> Floats:
    """Return a running mean over five columns, or the very same array if the curve is not noisy."""
    if len(values) < len(_BELL) or abs(np.diff(values)).sum() <= _NOISY * np.ptp(values):
        return values
    return np.asarray(np.convolve(values, _BELL, "same") / np.convolve(np.ones(len(values)), _BELL, "same"))


def curve_range(kind: str, aim: float | None, values: Floats) -> tuple[float, float]:
    """Return the ends of the axis of any curve but a score. The first episodes' long wanderings go off the top."""
    values = np.append(values[np.isfinite(values)], [] if aim is None else [aim])
    if kind == "share" or not len(values):
        return 0, 1
    high = min(values.max(), 15 * values.min()) if kind == "steps" else values.max()
    low = min(0, values.min())
    if high <= 0 and low == 0:
        return 0, 1
    return float(low), float(max(0, high))
