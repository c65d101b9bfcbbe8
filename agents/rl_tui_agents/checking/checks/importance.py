"""Off-policy Monte Carlo weighs each return by W, the product of the ratios π / b of the steps that followed.

Its step size is W / C, where C is the sum of the cell's weights. Both policies' chances add up to 1, so the ratios
cannot all be below 1. Nor can they all be above it, unless the loop is left wherever π is 0.
"""

import ast
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from rl_tui_agents.checking.blame.variables import first_value, where_made
from rl_tui_agents.checking.code import containers_written, nodes_in
from rl_tui_agents.checking.evidence import fault
from rl_tui_agents.checking.findings import Finding, first, mostly
from rl_tui_agents.checking.formulas import Part, all_parts
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates, are_close

_FEWEST_RATIOS = 30  # so many that all lie on one side of 1 are no luck


def check_importance_weights(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Find W and C in `Q[s][a] += W / C[s][a] * (G - Q[s][a])`, as the parts whose quotient is α, and check both."""
    for weight, total in permutations(all_parts(run, updates), 2):
        is_a_variable = weight.name.isidentifier() and np.ptp(weight.values) > 0
        if is_a_variable and "[" in total.text and mostly(are_close(weight.values / total.values, updates.alpha)):
            yield from _total(run, updates, weight, total)
            yield from _ratios(run, updates, weight) if run.has_steps else ()
            return


def _total(run: TrainingRun, updates: Updates, weight: Part, total: Part) -> Iterator[Finding]:
    """Look for `C[s][a] += 1` where `+= W` was meant. A weight above 1 then makes the update overshoot."""
    overshoots = updates.alpha > 1 + 1e-6
    if overshoots.sum() >= 5:
        at = first(overshoots)
        name = total.text.partition("[")[0].rpartition(".")[2]
        code = total.code
        blamed = code.at_first_of(each for each in code.before(code.scope) if name in containers_written(each))
        yield fault("weights-not-summed", blamed, updates.step[at], weight=weight.values[at], total=total.values[at])


def _ratios(run: TrainingRun, updates: Updates, weight: Part) -> Iterator[Finding]:
    """Look for `W *= b[a]` in place of `/=`, `W = 1` outside the loop, and no `break` after a non-greedy action."""
    ratio = weight.values[1:] / weight.values[:-1]
    # An episode's updates are written in a row, with no step between them.
    same_episode = (np.diff(updates.write) == 1) & (np.diff(updates.step) == 0)
    new_episode = np.diff(run.episode[updates.step]) == 1
    made = where_made(weight.code, weight.name)
    changed = made.at_first_of(reversed(made.assignments(weight.name, made.loop or made.scope)))
    step = updates.step[first(same_episode)]
    # A discount, or a weight that fades with age, is the same at every step and is no quotient of chances.
    reads_a_policy = bool(nodes_in(changed.statement, ast.Subscript) or nodes_in(changed.statement, ast.Call))
    if reads_a_policy and mostly(ratio < 1, same_episode, share=1, min_cases=_FEWEST_RATIOS):
        yield fault("weight-inverted", changed, step, ratio=ratio[first(same_episode)])
    if not mostly(ratio > 1, same_episode, share=1, min_cases=_FEWEST_RATIOS):
        return
    # W grows at every step, so a `W = 1` for each episode would show as a drop.
    if mostly(ratio >= 1, new_episode, share=1, min_cases=_FEWEST_RATIOS):
        yield fault("weight-not-cleared", first_value(made, weight.name), updates.step[1:][first(new_episode)])
    learns_from_every_step = run.writes[updates.step] == np.bincount(run.episode)[run.episode[updates.step]]
    rows = run.values_at(updates.write + 1, updates.slot, updates.row)
    was_not_best = (updates.new < np.fmax.reduce(rows, axis=1))[:-1] & same_episode
    if learns_from_every_step.all() and was_not_best.sum() >= _FEWEST_RATIOS:
        yield fault("weight-not-cut", changed, updates.step[first(was_not_best)])
