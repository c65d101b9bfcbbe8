"""However a learner draws its actions, it does not favour the worst one over the best."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Floats
from rl_tui_agents.scripts.checks.acting import choice_code, greedy_line, softmax_near
from rl_tui_agents.scripts.flaws import Flaw, figure, figures, first
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.training import Training

_MOST_STEPS = 40_000
_STANDARD_ERRORS = 8


def check_preferences(run: Training) -> Iterator[Flaw]:
    """For a script with no test of whether to explore, such as one that draws from a softmax."""
    if choice_code(run) or len(run.layout.slots) != 1 or not run.world:
        return
    steps = np.flatnonzero(run.is_training & (run.state != UNKNOWN) & (run.action != UNKNOWN))[-_MOST_STEPS:]
    rows = run.values_at(np.searchsorted(run.stretch.step_of_write, steps), 0, run.state[steps])
    is_telling = (np.ptp(rows, axis=1) > 1e-7) & run.was_played[run.state[steps]].all(axis=1)
    steps = steps[is_telling]
    rows = rows[is_telling]
    played = rows[np.arange(len(steps)), run.action[steps]]

    def times_played(values: Floats) -> float:
        """Equal actions share their count."""
        return float(((played == values) / (rows == values[:, np.newaxis]).sum(axis=1)).sum())

    best = times_played(rows.max(axis=1))
    worst = times_played(rows.min(axis=1))
    if worst - best <= _STANDARD_ERRORS * np.sqrt(worst + best):
        return
    at = first(played == rows.min(axis=1))
    code, line = greedy_line(run)
    message = (
        f"It favours its worst actions. In {len(steps):,} steps it played the worst {worst / len(steps):.0%} of the "
        f"time, and the best {best / len(steps):.0%}. {run.story(steps[at])}, worth {figure(played[at])} in a row of "
        f"{figures(np.sort(rows[at])[::-1])}. Give the higher value the higher chance."
    )
    yield Flaw(code.place(softmax_near(code, line) or line), message, int(steps[at]) + 1)
