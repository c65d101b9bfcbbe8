"""Judging a learner whose updates read a future, as those of Q-learning and SARSA do."""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags
from rl_tui_agents.checking import rules
from rl_tui_agents.checking.checks import (
    eligibility,
    episodes,
    intent,
    last_steps,
    n_steps,
    replays,
    rewards,
    targets,
    updated_cells,
    weights,
)
from rl_tui_agents.checking.findings import Finding, Fit, mostly, steady
from rl_tui_agents.checking.formulas import part_named
from rl_tui_agents.checking.timing import AT_ONCE, Timing, next_actions, own_updates, steps_ahead, timing_of
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.checking.verdicts import BLANK, FEWEST_UPDATES, TOO_FEW, Judging, Verdict
from rl_tui_agents.recording.updates import Updates

_NO_RULE = "its updates fit no rule that is known here"
_OTHER_REWARDS = "it sums other rewards than those of its steps"


def judge(run: TrainingRun, is_alone: bool) -> Judging:
    """Judge a learner. Its `own` updates answer a step, and `others` are replays or traces."""
    own = own_updates(run, run.updates)
    timing = timing_of(run, own)
    may_be_at_once = timing in (None, AT_ONCE)
    statements = _by_statement(run, own, timing)
    one_per_step = run.updates.where(run.answers_its_step(run.updates))
    yield from _check_steps(run, one_per_step, statements, timing)

    others = run.updates.where(run.updates.looks_ahead & ~np.isin(run.updates.write, own.write))
    has_traces = _has_traces(run, others)
    may_replay = may_be_at_once and not has_traces
    replayed = others.where((others.stray_weight == 0) & may_replay)
    if may_replay:
        yield from replays.check_old_values(run, others)
    if replayed.size:
        yield from replays.check_replays(run, replayed)

    verdict = yield from _judge_statements(run, statements, replayed, timing, is_alone)
    if verdict.fit is None:
        return verdict
    family = yield from _judge_family(run, verdict.fit, own, replayed, timing, has_traces)
    assert family.fit
    if not (run.has_steps or has_traces):
        yield from weights.check_updates_without_future(run, family.fit.alpha)
    if timing == AT_ONCE:
        yield from last_steps.check_last_steps(run, one_per_step)
    if may_be_at_once and not run.terminated.any():
        yield from last_steps.check_unflagged_ends(run, own)
    fitting = verdict.fitting if family.fit.rule == verdict.fit.rule else [family.fit.rule]
    return family._replace(fitting=fitting, next_rows=verdict.next_rows)


def _judge_statements(
    run: TrainingRun, own: list[Updates], replayed: Updates, timing: Timing | None, is_alone: bool
) -> Judging:
    """Check each statement. The verdict is that on the busiest one, unless another leaves a doubt."""
    verdicts = []
    for updates in own:
        verdicts.append((yield from _judge_statement(run, updates, timing, is_alone)))
    if timing:
        for site in np.unique(replayed.site):
            yield from _judge_statement(run, replayed.where(replayed.site == site), None, is_alone, is_replayed=True)
    yield from weights.check_one_gamma(run, [*own, replayed])
    doubtful = [each for each in verdicts if each.doubt]
    return [*doubtful, *verdicts, Verdict(doubt=TOO_FEW)][0]


def _judge_statement(
    run: TrainingRun, updates: Updates, timing: Timing | None, is_alone: bool, is_replayed: bool = False
) -> Judging:
    # Where a step stays in place, the old value may also be the future, and the two cannot be told apart.
    updates = _preferring(updates, updates.future_row != updates.row)
    updates = _preferring(updates, updates.reads_old)
    if updates.size < FEWEST_UPDATES or (updates.stray_weight != 0).mean() > 0.5:
        return Verdict(doubt=_NO_RULE)
    rows = rules.NextRows(run, updates, next_actions(run, updates, timing))
    fitting = rules.rules_that_fit(rows)
    if not fitting:  # `sum(Q[s2])` must be named before `_check_sum` takes it for a γ above 1
        yield from (each for each in targets.check_future(rows) if each.kind == "sum-of-values")
    yield from _check_sum(rows, timing)
    if not fitting:
        yield from targets.check_future(rows)
        fitting = rules.looser_rules_that_fit(rows, is_replayed)
    if not fitting:
        return Verdict(doubt=BLANK if rows.are_level else _NO_RULE)
    # With an ε of 0, both read the same values, and only SARSA's `a = a2` tells them apart.
    if {*fitting} == {"sarsa", "q-learning"} and rules.q_learning(rows).all() and run.has_steps:
        fitting = ["sarsa", "q-learning"] if intent.chooses_ahead(run) else ["q-learning", "sarsa"]
    if fitting == ["q-learning"]:
        yield from targets.check_both_tables_count(rows)
    fit = Fit(fitting[0], steady(updates.alpha), steady(abs(updates.gamma)))
    yield from intent.check_unused_settings(run, updates, fit)
    if not is_replayed and (rows.tell_rules_apart or updates.pick.any()):
        yield from intent.check_rule(run, updates, fitting, is_alone)
    return Verdict(fit, fitting=fitting, next_rows=rows)


def _judge_family(
    run: TrainingRun, fit: Fit, own: Updates, replayed: Updates, timing: Timing | None, has_traces: bool
) -> Judging:
    """Check and name a learner that builds on a one-step rule: with traces, over n steps, or by replaying."""
    with_traces, over_n_steps = (names.get(fit.rule, fit.rule) for names in (rules.WITH_TRACES, rules.OVER_N_STEPS))
    clear = _preferring(own, (own.future_row != own.row) & (own.site == run.update_site))
    if has_traces:
        yield from eligibility.check_traces(run, clear)
        has_fresh_trace = clear.alpha < 1.001 * clear.alpha.min()  # a trace above 1 makes α seem larger
        return Verdict(Fit(with_traces, steady(clear.alpha[has_fresh_trace]), fit.gamma))
    if timing and timing.steps > 1:
        if gamma := n_steps.gamma_of(run, clear, timing):
            yield from n_steps.check_discount(run, clear, timing, gamma)
        if fit.rule == "q-learning":  # in a game, the steps between may be the opponent's
            return Verdict(fit)
        yield from n_steps.check_summed_rewards(run, clear, timing)
        return Verdict(Fit(over_n_steps, fit.alpha, gamma), "" if gamma else _OTHER_REWARDS)
    if not run.has_steps and steps_ahead(run, clear) > 1:
        return Verdict(Fit(over_n_steps, fit.alpha, None))
    is_dyna = fit.rule == "q-learning" and timing and replayed.size > own.size / 2
    return Verdict(fit._replace(rule="dyna-q") if is_dyna else fit)


def _check_steps(
    run: TrainingRun, one_per_step: Updates, statements: list[Updates], timing: Timing | None
) -> Iterator[Finding]:
    """Check that each step gets an update, of the right cell and from the right row."""
    if run.has_steps:
        yield from last_steps.check_end_test(run, one_per_step)
    for updates in statements:
        yield from updated_cells.check_cells(run, updates, timing)
    if timing and timing.delay:
        yield from episodes.check_late_updates_catch_up(run, timing.delay)
    elif timing:
        yield from episodes.check_every_step_is_learned(run)
    elif not run.has_steps:
        yield from episodes.check_unseen_ends(run)


def _check_sum(rows: rules.NextRows, timing: Timing | None) -> Iterator[Finding]:
    """Check what holds under every rule: the weights, the next action and the reward."""
    run, updates = rows.run, rows.updates
    yield from weights.check_weights(run, updates)
    if run.layout.has_actions:
        yield from targets.check_next_action(rows)
        if timing in (None, AT_ONCE):
            yield from targets.check_row_of_choice(rows)
    if timing and timing.steps > 1:  # n_steps.py checks its rewards
        return
    if timing:
        yield from rewards.check_rewards(run, updates._replace(step=updates.step - timing.delay))
    elif not run.has_steps:
        yield from rewards.check_unseen_rewards(run, updates)
        if named := part_named(run, updates, intent.REWARD):
            yield from rewards.check_reward_weight(run, updates, named.values)
    yield from intent.check_named_settings(run, updates)
    yield from intent.check_chances_add_up(run, updates)


def _by_statement(run: TrainingRun, own: Updates, timing: Timing | None) -> list[Updates]:
    """Return the updates of each statement that learns, the busiest first."""
    sites = np.unique(own.site)
    if timing and timing.steps > 1:  # any other statement only finishes off the episode
        sites = sites[sites == run.update_site]
    statements = [own.where(own.site == site) for site in sites]
    return sorted((each for each in statements if each.size >= FEWEST_UPDATES), key=lambda each: -each.size)


def _preferring(updates: Updates, is_clear: Flags) -> Updates:
    """Return the clear updates alone, if there are enough of them."""
    return updates.where(is_clear) if is_clear.sum() >= max(FEWEST_UPDATES, updates.size / 20) else updates


def _has_traces(run: TrainingRun, others: Updates) -> bool:
    """Tell whether an update writes the whole table, or other cells take a share of the error of the one played."""
    takes_a_share = (others.old_weight == 1) & (others.future_write < others.write)  # of an error from before
    return run.writes_whole_table or mostly(takes_a_share, others.future_weight != 0, share=0.5)
