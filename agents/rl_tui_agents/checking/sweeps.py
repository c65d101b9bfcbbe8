"""A planner's writes, cut into sweeps, and the loops around them."""

import ast
from itertools import dropwhile

import numpy as np

from rl_tui_agents.basics import Floats, RecordArray
from rl_tui_agents.checking.code import Code, nodes_in
from rl_tui_agents.checking.training_run import TrainingRun


class Sweeps:
    """A sweep begins whenever the first cell is written again. `loop` is the one that repeats the sweeps."""

    def __init__(self, run: TrainingRun) -> None:
        self._run = run
        writes = run.excerpt.writes[run.is_main_write]
        firsts = np.flatnonzero(writes["cell"] == writes["cell"][:1])
        self.changes = np.split(_changes(writes), firsts[1:])  # of each cell, in each sweep
        self._ticks = writes["tick"][firsts]

        # The loop of sweeps can stop early, or else begins less often than there are sweeps, unlike one over states.
        from_here = list(dropwhile(lambda loop: not (can_stop_early(loop) or self._repeats(loop)), run.loops))
        self.loop = from_here[0] if from_here else None
        self.outer_loops = from_here[1:]

    def _repeats(self, loop: Code) -> bool:
        return 0 < len(self._starts(loop)) < len(self.changes)

    def _starts(self, loop: Code) -> Floats:
        """Return the ticks at which a loop has begun."""
        starts = self._run.excerpt.rows("resets")
        sites = [site for site in np.unique(starts["site"]) if self._run.code(site).node is loop.node]
        return np.asarray(starts["tick"][np.isin(starts["site"], sites)])

    @property
    def evaluations(self) -> int:
        """Return how often the loop of sweeps has begun, which is once for each policy. It is 0 if not known."""
        return len(self._starts(self.loop)) if self.loop else 0

    def last_sweeps(self) -> dict[int, int]:
        """Return the sweeps after which their loop has ended, each with the number that the loop had made."""
        starts = self._starts(self.loop)[1:] if self.loop else np.empty(0)
        ends = np.unique([*np.searchsorted(self._ticks, starts), len(self._ticks)])
        return dict(zip((ends - 1).tolist(), np.diff(ends, prepend=0).tolist(), strict=True))


def _changes(writes: RecordArray) -> Floats:
    """Return how much each write has changed its cell. A sweep may fill a new array, so `old` would not do."""
    order = np.argsort(writes["cell"], kind="stable")
    is_again = np.diff(writes["cell"][order]) == 0
    before = np.nan_to_num(writes["old"])
    before[order[1:][is_again]] = writes["new"][order[:-1][is_again]]
    return np.asarray(abs(writes["new"] - before))


def can_stop_early(loop: Code) -> bool:
    exits = [*nodes_in(loop.node, ast.Break), *nodes_in(loop.node, ast.Return)]
    return isinstance(loop.node, ast.While) or any(loop.at(each).loop is loop.node for each in exits)
