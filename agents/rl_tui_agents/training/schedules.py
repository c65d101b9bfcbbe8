"""How ε and α change from episode to episode."""

from typing import NamedTuple

from rl_tui_agents.basics import InputError, compilable
from rl_tui_agents.parsing import real

KINDS = ("constant", "linear", "exponential", "glie")
CONSTANT, LINEAR, EXPONENTIAL, GLIE = range(4)

_SPELLINGS = "a number, linear:START:END[:SHARE], exponential:START:END[:SHARE] or glie[:START[:HALF]]"


class Schedule(NamedTuple):
    kind: int
    start: float
    end: float
    span: float  # the share of the run that the change takes; for GLIE, the episodes that halve it

    def __str__(self) -> str:
        start, end, span = (repr(value).removesuffix(".0") for value in self[1:])
        if self.kind == CONSTANT:
            return start
        if self.kind == GLIE:
            return f"glie:{start}:{span}"
        return f"{KINDS[self.kind]}:{start}:{end}:{span}"


@compilable
def value_at(schedule: Schedule, episode: int, planned_episodes: int) -> float:
    """Episodes count from 0. Past the planned ones, a schedule carries on as it ended."""
    if schedule.kind == CONSTANT:
        return schedule.start
    if schedule.kind == GLIE:
        return schedule.start / (1 + episode / schedule.span)
    progress = episode / (schedule.span * planned_episodes)
    if progress >= 1:
        return schedule.end
    if schedule.kind == LINEAR:
        return schedule.start + (schedule.end - schedule.start) * progress
    return float(schedule.start * (schedule.end / schedule.start) ** progress)


def parse_schedule(given: object) -> Schedule:
    name, *parts = str(given).strip().lower().split(":")
    if name == "glie" and len(parts) <= 2:
        start, half = [*map(real(), parts), 1.0, 1.0][:2]
        if half <= 0:
            raise InputError(f"must halve after more than 0 episodes, not {half:g}")
        return Schedule(GLIE, start, 0.0, half)
    if name in ("linear", "exponential") and len(parts) in (2, 3):
        start, end, share = [*map(real(), parts), 1.0][:3]
        if not 0 < share <= 1:
            raise InputError(f"must change over a share of the run above 0 and at most 1, not {share:g}")
        if name == "exponential" and min(start, end) <= 0:
            raise InputError(f"must start and end above 0 to change exponentially, not {given}")
        return Schedule(KINDS.index(name), start, end, share)
    try:
        value = real()(given)
    except InputError:
        raise InputError(f"must be {_SPELLINGS}, not {str(given)!r}") from None
    return Schedule(CONSTANT, value, value, 1.0)
