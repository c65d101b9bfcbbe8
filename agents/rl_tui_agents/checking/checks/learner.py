"""Judging one learner: finding the rule that its updates follow, or else their first fault.

Each check yields what it finds, and the caller stops at the first fault. The checks go from causes to effects, so each
may take for granted that those before it have passed.
"""

from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags
from rl_tui_agents.checking import rules
from rl_tui_agents.checking.checks import (
    eligibility,
    episodes,
    importance,
    intent,
    last_steps,
    monte_carlo,
    n_steps,
    planners,
    replays,
    rewards,
    stopping,
    table_setup,
    targets,
    updated_cells,
    weights,
)
from rl_tui_agents.checking.evidence import fault, note
from rl_tui_agents.checking.findings import Finding, Fit, mostly, steady
from rl_tui_agents.checking.formulas import part_named
from rl_tui_agents.checking.returns import Returns
from rl_tui_agents.checking.timing import AT_ONCE, Timing, next_actions, own_updates, steps_ahead, timing_of
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates

_FEWEST_UPDATES = 3  # that a verdict may rest on
_FEWEST_BLANK_UPDATES = 100  # where none of them has changed a value
_BY_CHANCE = 0.02  # this share of Monte Carlo's returns may equal a value in the table, and so seem to look ahead

# Why it may not be possible to tell whether a learner is right.
_TOO_FEW = "too few of its updates were seen"
_BLANK = "its values never came to differ, and a table of equal values fits every rule"
_NO_RULE = "its updates fit no rule that is known here"
_BANDIT = "it learns one value for each action and has no states, and bandits are not covered"
_NO_RETURNS = "it does not look ahead, and its targets are not the returns of its episodes"
_OTHER_REWARDS = "it sums other rewards than those of its steps"


class LearnerCheck:
    """All checks of one learner's updates. Once they have passed, it holds either a `fit` or a `doubt`."""

    def __init__(self, run: TrainingRun, is_alone: bool) -> None:
        self.fit: Fit | None = None
        self.fitting: list[str] = []  # every rule that it may be called
        self.doubt = ""
        self.next_rows: rules.NextRows | None = None  # of the statement that does most of the learning
        self._run = run
        self._is_alone = is_alone  # the script has no other learner

    def check(self) -> Iterator[Finding]:
        run = self._run
        yield from table_setup.check_table(run)
        if run.is_swept:
            yield from stopping.check_old_values_are_kept(run)
        if planners.is_a_planner(run):
            yield from self._check_planner()
            return
        if run.is_swept:  # it may have stopped before its order could show
            yield from stopping.check_stopping(run)
        yield from episodes.check_episodes(run)
        if run.updates.size < _FEWEST_UPDATES:
            self.doubt = _TOO_FEW
        elif run.is_blank and not (self._is_alone or run.updates.alpha.any()):  # a sweep of settings may begin at α 0
            self.doubt = _BLANK
        elif (run.updates.terms > 0).mean() > _BY_CHANCE:
            yield from self._check_looking_ahead()
        else:
            yield from self._check_monte_carlo()
        if self.fit and run.is_blank:
            yield from self._check_blank()

    def _check_blank(self) -> Iterator[Finding]:
        """Say why no value ever changed: the update adds no reward, or no reward was ever met."""
        run = self._run
        if len(run.excerpt.writes) < _FEWEST_BLANK_UPDATES:
            self.doubt = _BLANK
        elif run.updates.terms.any() and run.updates.has_addend.mean() < 0.01 and not run.has_steps:
            yield fault("never-rewarded", run.code(run.updates.made_at[-1]), 0)
        else:
            yield note("stays-blank")

    def _check_planner(self) -> Iterator[Finding]:
        run = self._run
        yield from planners.check_backups(run)
        self.fit = planners.fit_planner(run)
        yield from planners.check_best_is_taken(run, self.fit)
        yield from stopping.check_stopping(run)
        yield from planners.check_improvement(run)
        looking = run.updates.where(run.updates.terms > 0)
        if looking.size:  # γ may as well come after the sum over outcomes, so its place is in the last statement
            yield from intent.check_unused_settings(run, looking._replace(added_at=looking.made_at), self.fit)

    def _check_monte_carlo(self) -> Iterator[Finding]:
        run = self._run
        if run.has_steps and (run.writes[run.is_training] == 1).all():  # it learns step by step, so should look ahead
            yield from last_steps.check_end_test(run, run.updates)
        updates = run.updates.where(run.updates.site == run.update_site)
        if not updates.size:
            self.doubt = _TOO_FEW
            return
        yield from monte_carlo.check_discounting(run, updates)
        fit = Fit("monte-carlo" if run.layout.has_actions else "mc-prediction", None, None)
        if updates.reads_old.all() and (updates.old_weight < 1).all():
            yield from monte_carlo.check_counts(run, updates)
            yield from importance.check_importance_weights(run, updates)
            yield from monte_carlo.check_step_size(run, updates)
            fit = fit._replace(alpha=steady(updates.alpha))
        if _is_a_bandit(run):
            self.doubt = _BANDIT
        elif run.has_steps:
            yield from self._check_returns(Returns(run, updates), fit)
        else:
            yield from monte_carlo.check_sum_starts_afresh(run, updates)
            yield from monte_carlo.check_sum_runs_backwards(run, updates)
            yield from monte_carlo.check_unseen_visits(run, updates)
            self.fit = fit
            yield note("returns-not-seen")

    def _check_returns(self, returns: Returns, fit: Fit) -> Iterator[Finding]:
        if gammas := returns.gammas_that_fit():
            self.fit = fit._replace(gamma=gammas[0] if len(gammas) == 1 else None)
            yield from monte_carlo.check_visits(returns, gammas[0])
            yield from intent.check_unused_settings(self._run, returns.updates, self.fit._replace(alpha=None))
            return
        if gammas := returns.gammas_from_arrival():
            self.fit = fit._replace(gamma=gammas[0] if len(gammas) == 1 else None)
            return
        yield from monte_carlo.check_targets(returns)
        if returns.sums_backwards():
            self.fit = fit
            yield note("other-rewards")
        else:
            yield from monte_carlo.check_sum_runs_backwards(self._run, returns.updates)
            self.doubt = _NO_RETURNS

    def _check_looking_ahead(self) -> Iterator[Finding]:
        """Check a learner that reads a future. Its `own` updates answer a step, and `others` are replays or traces."""
        run = self._run
        own = own_updates(run, run.updates)
        timing = timing_of(run, own)
        statements = _by_statement(run, own, timing)
        one_per_step = run.updates.where(run.update[run.updates.step] == run.updates.write)
        yield from _check_steps(run, one_per_step, statements, timing)

        others = run.updates.where(run.updates.looks_ahead & ~np.isin(run.updates.write, own.write))
        has_traces = _has_traces(run, others)
        may_replay = not has_traces and timing in (None, AT_ONCE)
        replayed = others.where((others.stray_weight == 0) & may_replay)
        if may_replay:
            yield from replays.check_old_values(run, others)
        if replayed.size:
            yield from replays.check_replays(run, replayed)

        yield from self._check_statements(statements, replayed, timing)
        if self.fit is None:
            return
        yield from self._name_the_family(self.fit, own, timing, has_traces, mostly_replays=replayed.size > own.size / 2)
        if not (run.has_steps or has_traces):
            yield from weights.check_updates_without_future(run, self.fit.alpha)
        if timing == AT_ONCE:
            yield from last_steps.check_last_steps(run, one_per_step)
        if timing in (None, AT_ONCE) and not run.terminated.any():
            yield from last_steps.check_unflagged_ends(run, own)

    def _check_statements(self, own: list[Updates], replayed: Updates, timing: Timing | None) -> Iterator[Finding]:
        """Check each statement. The verdict is that on the busiest one, unless another leaves a doubt."""
        verdicts = []
        for updates in own:
            yield from self._check_statement(updates, timing)
            verdicts.append((self.fit, self.fitting, self.doubt))
        if timing:
            for site in np.unique(replayed.site):
                yield from self._check_statement(replayed.where(replayed.site == site), None, is_replayed=True)
        yield from weights.check_one_gamma(self._run, [*own, replayed])
        doubtful = [(fit, fitting, doubt) for fit, fitting, doubt in verdicts if doubt]
        self.fit, self.fitting, self.doubt = (doubtful or verdicts or [(None, [], _TOO_FEW)])[0]

    def _check_statement(self, updates: Updates, timing: Timing | None, is_replayed: bool = False) -> Iterator[Finding]:
        """Check the updates of one statement, and leave their rule in `fit`."""
        run = self._run
        self.fit, self.fitting, self.doubt = None, [], _NO_RULE
        # Where a step stays in place, the old value may also be the future, and the two cannot be told apart.
        updates = _preferring(updates, updates.future_row != updates.row)
        updates = _preferring(updates, updates.reads_old)
        if updates.size < _FEWEST_UPDATES or (updates.stray_weight != 0).mean() > 0.5:
            return
        rows = rules.NextRows(run, updates, next_actions(run, updates, timing))
        fitting = rules.rules_that_fit(rows)
        if not fitting:  # a sum of the row would also look like a γ above 1
            yield from (each for each in targets.check_future(rows) if each.kind == "sum-of-values")
        yield from _check_sum(rows, timing)
        if not fitting:
            yield from targets.check_future(rows)
            fitting = rules.looser_rules_that_fit(rows, is_replayed)
        if not fitting:
            self.doubt = _NO_RULE if rows.values_differ.sum() >= 5 else _BLANK
            return
        if {*fitting} == {"sarsa", "q-learning"} and rules.q_learning(rows).all() and run.has_steps:
            fitting.sort(reverse=intent.chooses_ahead(run))  # with an ε of 0, only its loop tells which it is
        if fitting == ["q-learning"]:
            yield from targets.check_both_tables_count(rows)
        self.fit = Fit(fitting[0], steady(updates.alpha), steady(abs(updates.gamma)))
        self.fitting, self.doubt = fitting, ""
        self.next_rows = self.next_rows or rows
        yield from intent.check_unused_settings(run, updates, self.fit)
        if not is_replayed and (rows.values_differ.sum() >= 20 or updates.pick.any()):
            yield from intent.check_rule(run, updates, fitting, self._is_alone)

    def _name_the_family(
        self, fit: Fit, own: Updates, timing: Timing | None, has_traces: bool, mostly_replays: bool
    ) -> Iterator[Finding]:
        """Check and name a learner that builds on a one-step rule: with traces, over n steps, or by replaying."""
        run = self._run
        rule, alpha, gamma = fit
        family = rules.FAMILIES.get(rule, rules.Family(rule, rule))
        own = _preferring(own, (own.future_row != own.row) & (own.site == run.update_site))
        if has_traces:
            yield from eligibility.check_traces(run, own)
            has_fresh_trace = own.alpha < 1.001 * own.alpha.min()  # a trace above 1 makes α seem larger
            rule, alpha = family.with_traces, steady(own.alpha[has_fresh_trace])
        elif timing and timing.steps > 1:
            if summed_with := n_steps.gamma_of(run, own, timing):
                yield from n_steps.check_discount(run, own, timing, summed_with)
            if rule != "q-learning":
                yield from n_steps.check_summed_rewards(run, own, timing)
                gamma = summed_with
                self.doubt = "" if summed_with else _OTHER_REWARDS
            rule = family.over_n_steps
        elif not run.has_steps and steps_ahead(run, own) > 1:
            rule, gamma = family.over_n_steps, None
        elif rule == "q-learning" and mostly_replays and timing:
            rule = "dyna-q"
        self.fit = Fit(rule, alpha, gamma)
        if rule != fit.rule:
            self.fitting = [rule]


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
    if timing and timing.steps > 1:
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
    return sorted((each for each in statements if each.size >= _FEWEST_UPDATES), key=lambda each: -each.size)


def _preferring(updates: Updates, is_clear: Flags) -> Updates:
    """Return the clear updates alone, if there are enough of them."""
    return updates.where(is_clear) if is_clear.sum() >= max(_FEWEST_UPDATES, updates.size / 20) else updates


def _has_traces(run: TrainingRun, others: Updates) -> bool:
    """Tell whether an update writes the whole table, or other cells take a share of the error of the one played."""
    takes_a_share = (others.old_weight == 1) & (others.future_write < others.write)  # of an error from before
    return run.writes_whole_table or mostly(takes_a_share, others.future_weight != 0, share=0.5)


def _is_a_bandit(run: TrainingRun) -> bool:
    """Tell whether a learner chooses by `argmax(Q)`, over a whole table that has one value for each action."""
    picked = run.reads["key"][(run.reads["pick"] != 0) & (run.reads["key"] >= 0)]
    return len(picked) > 20 and not run.layout.has_actions and not run.layout.parts(int(picked[0]))
