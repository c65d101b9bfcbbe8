"""A replayed update, as in Dyna-Q, goes by what really happened at the step that it replays."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.checking.blame import loops
from rl_tui_agents.checking.evidence import fault_in_update
from rl_tui_agents.checking.findings import Finding, first, mostly
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates
from rl_tui_agents.tracer.log import UNKNOWN


def check_replays(run: TrainingRun, replays: Updates) -> Iterator[Finding]:
    """Look for replays that use the latest real step's `r`, `done` or state, in place of the stored one."""
    latest = run.reward[replays.step]
    is_rare = latest != np.median(run.reward)  # the usual reward is also that of most stored steps
    if run.has_steps and mostly(replays.uses(latest), is_rare) and mostly(replays.uses(latest), share=0.99):
        blamed = loops.replaying_call(run, run.code(replays.made_at[0]))
        yield fault_in_update("replayed-reward", blamed, run, replays, is_rare)
    if run.rows_are_states and (run.action != UNKNOWN).all():
        yield from _ends(run)
        yield from _next_states(run, replays)


def check_old_values(run: TrainingRun, replays: Updates) -> Iterator[Finding]:
    """Look for a replay of `Q[ps, pa]` that subtracts `Q[s, a]`, the value of the latest real step."""
    is_wrong = (replays.stray_weight < 0) & (replays.old_weight == 1) & (replays.future_write == replays.write)
    if mostly(is_wrong, share=0.5, min_cases=20):
        yield fault_in_update("other-old-value", run.code(replays.stray_at[first(is_wrong)]), run, replays, is_wrong)


def _ends(run: TrainingRun) -> Iterator[Finding]:
    """Look for replays that drop their future whenever the latest real step's `done` is set."""
    updates = run.updates.where(run.terminated[run.updates.step] & ~run.answers_its_step(run.updates))
    last_pairs = run.pair_ids(run.state, run.action)[run.terminated | run.truncated]
    never_ends = ~np.isin(run.pair_ids(updates.row, updates.column), last_pairs)
    if mostly((updates.future_weight == 0) & (updates.old_weight != 1), never_ends, share=0.7):
        blamed = loops.replaying_call(run, run.code(updates.made_at[first(never_ends)]))
        yield fault_in_update("replayed-end", blamed, run, updates, never_ends)


def _next_states(run: TrainingRun, replays: Updates) -> Iterator[Finding]:
    """Look for `model[s, a] = (r, s)`, and for replays that read the `s` or `s2` of the latest real step."""
    played = run.pair_ids(run.state, run.action)
    replayed = run.pair_ids(replays.row, replays.column)
    was_played = np.isin(replayed, played)
    is_wrong = was_played & ~np.isin(run.pair_ids(replayed, replays.future_row), run.pair_ids(played, run.next_state))
    if not mostly(is_wrong, was_played, share=0.2):
        return
    call = loops.replaying_call(run, run.code(replays.named_at[first(is_wrong)]))
    mistakes = (
        (replays.row, loops.state_stored_as_next(run.update_code) or call),
        (run.state[replays.step], call),
        (run.next_state[replays.step], call),
    )
    for mistaken, blamed in mistakes:
        if mostly(replays.future_row == mistaken, was_played):
            yield fault_in_update("wrong-replay", blamed, run, replays, is_wrong)
