"""With eligibility traces, an error reaches earlier pairs, and the less the earlier they were played."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.scripts.flaws import Flaw, figure, first, mostly
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.training import Training


def check_traces(run: Training, gamma: float | None) -> Iterator[Flaw]:
    """It looks at pairs that are new in their episode, whose traces are known to have started at 1."""
    pairs = np.column_stack([run.episode, run.played_row, run.played_column])
    is_new = np.zeros(len(pairs), bool)
    is_new[np.unique(pairs, axis=0, return_index=True)[1]] = True
    change = run.new - run.old
    is_usable = is_new & np.roll(is_new, 1) & ~run.is_first & (run.row == run.played_row) & (abs(change) > 1e-4)
    steps = np.flatnonzero(is_usable[:-1] & (run.played_row != UNKNOWN)[:-1])
    if not len(steps) or gamma is None or gamma == 1:
        return
    before, after = (
        run.values_at(np.searchsorted(run.stretch.step_of_write, steps + later), 0, run.played_row[steps - 1])
        for later in (0, 1)
    )
    earlier_change = (after - before)[np.arange(len(steps)), run.played_column[steps - 1]]
    is_undecayed = earlier_change / change[steps] > 1 - 1e-3
    if mostly(is_undecayed, np.ones(len(steps), bool), share=0.7, least=10):
        at = first(is_undecayed)
        message = (
            f"The traces do not decay. {run.story(steps[at])}, and that value changed by {figure(change[steps[at]])}. "
            f"The pair of the step before changed by {figure(earlier_change[at])}, where it should get only γ × λ "
            "of that. Multiply all traces by γ × λ after each step."
        )
        yield Flaw(run.trace.place(run.site_of_update(steps[at])), message, int(steps[at]) + 1)
