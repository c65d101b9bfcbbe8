"""An eligibility trace shrinks by γλ at each step, and is gone when the episode ends."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.checking.blame import tables
from rl_tui_agents.checking.checks.intent import LAMBDA, unused_setting
from rl_tui_agents.checking.evidence import fault
from rl_tui_agents.checking.findings import Finding, first, mostly, steady
from rl_tui_agents.checking.formulas import likely_gammas
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates, are_close


def check_traces(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `E = zeros(…)` outside the loop of episodes, and for `E *= γ * λ` missing or lacking a factor.

    `updates` are those of the pairs just played.
    """
    update = run.code(updates.site[0])
    # The first step of an episode has no earlier pair to pass its error back to.
    firsts = run.is_first & (run.changes > 0) & (run.episode > 0)
    if run.has_steps and mostly(run.changes > 1, firsts, share=0.5):
        yield fault("traces-not-cleared", tables.where_traces_are_made(update), first(firsts & (run.changes > 1)))
    decays, steps = _decays(run, updates)
    step = steps[0] if len(steps) else None
    gamma = steady(updates.gamma) or 1  # a γ that varies proves nothing
    blamed = tables.where_traces_decay(update)
    if mostly(decays > 0.999) and gamma < 1:
        yield fault("traces-do-not-decay", blamed, step)
    if name := unused_setting(update, LAMBDA):
        yield fault("lambda-left-out", blamed, step, name=name)
    if len(decays) >= 5 and (decay := steady(decays)):
        script_numbers = likely_gammas(run)
        is_gamma_times_lambda = are_close(decay / gamma, script_numbers).any()
        # With γ = 0.9 and λ = 0.7, the decay should be 0.63. A decay of 0.7 lacks γ.
        if are_close(decay, script_numbers).any() and not is_gamma_times_lambda:
            yield fault("wrong-trace-decay", blamed, step, decay=decay, gamma=gamma)


def _decays(run: TrainingRun, updates: Updates) -> tuple[Floats, Ints]:
    """Return the factors by which traces shrank from one step to the next, and those steps.

    Traces are not recorded. But `Q += α * error * E` changes each cell by a share of the error that follows its trace.
    """
    writes = run.excerpt.writes
    step = run.excerpt.step_of_write
    error = np.full(len(run.excerpt), np.nan)
    error[updates.step] = (updates.value - updates.old) / updates.alpha
    error[abs(error) < 1e-6] = np.nan
    share = (writes["new"] - writes["old"]) / error[step]
    # A pair is the writes of one cell in two steps in a row, of which the second did not play it.
    order = np.lexsort((step, writes["cell"]))
    earlier, later = order[:-1], order[1:]
    is_pair = (writes["cell"][earlier] == writes["cell"][later]) & (step[later] == step[earlier] + 1)
    is_pair &= (run.update[step[later]] != later) & ~run.is_first[step[later]]
    is_pair &= (share[earlier] > 1e-6) & (share[later] > 1e-6)
    return (share[later] / share[earlier])[is_pair], step[later][is_pair]
