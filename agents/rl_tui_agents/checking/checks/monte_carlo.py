"""Monte Carlo moves a value towards the return that followed it."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.checking.blame import loops, sums
from rl_tui_agents.checking.blame.variables import first_value, where_made
from rl_tui_agents.checking.checks import importance, intent, last_steps
from rl_tui_agents.checking.code import Code, Loop, names_in, nodes_in, owners_of, targets_of
from rl_tui_agents.checking.evidence import fault, fault_at_step, fault_in_update, note
from rl_tui_agents.checking.findings import Finding, Fit, first, mostly, steady
from rl_tui_agents.checking.formulas import formulas_of, part_with
from rl_tui_agents.checking.returns import Returns, Summing, later_returns, true_returns
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.checking.verdicts import TOO_FEW, Judging, Verdict
from rl_tui_agents.recording.updates import Updates, are_close
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.tracer.rewriting import last_name

_BANDIT = "it learns one value for each action and has no states, and bandits are not covered"
_NO_RETURNS = "it does not look ahead, and its targets are not the returns of its episodes"
_REVERSING = {"reversed", "reverse", "flip", "flipud", "insert", "appendleft"}


def _powers(rewards: Floats, gamma: float) -> Floats:
    return np.asarray(gamma ** np.arange(len(rewards)), float)


# What each known mistake makes of an episode's rewards, by how it is described.
_MISTAKES: dict[str, Summing] = {
    "the rewards are summed forwards": lambda rewards, gamma: true_returns(rewards[::-1], gamma)[::-1],
    "γ discounts the rewards, not the later return": lambda rewards, gamma: gamma * true_returns(rewards, 1),
    "γ discounts the step's own reward too": lambda rewards, gamma: gamma * true_returns(rewards, gamma),
    "the step's own reward is left out": later_returns,
    "that is the step's own reward alone": lambda rewards, gamma: rewards,
    "that is the whole episode's return": lambda rewards, gamma: true_returns(rewards, gamma)[:1],
    "that is the sum of the rewards so far": lambda rewards, gamma: np.cumsum(rewards * _powers(rewards, gamma)),
    "the discount counts from the episode's start": lambda rewards, gamma: (
        true_returns(rewards, gamma) * _powers(rewards, gamma)
    ),
    "the return is subtracted": lambda rewards, gamma: true_returns(rewards, -gamma),
}


def judge(run: TrainingRun) -> Judging:
    if run.has_steps and run.writes_once_a_step:  # it learns step by step, so should look ahead
        yield from last_steps.check_end_test(run, run.updates)
    updates = run.updates.where(run.updates.site == run.update_site)
    if not updates.size:
        return Verdict(doubt=TOO_FEW)
    yield from _discounting(run, updates)
    fit = Fit("monte-carlo" if run.layout.has_actions else "mc-prediction", None, None)
    if updates.reads_old.all() and (updates.old_weight < 1).all():  # `Q += α * (G - Q)`, not `Q = mean(returns)`
        yield from _counts(run, updates)
        yield from importance.check_importance_weights(run, updates)
        yield from _step_size(run, updates)
        fit = fit._replace(alpha=steady(updates.alpha))
    if _is_a_bandit(run):
        return Verdict(doubt=_BANDIT)
    if run.has_steps:
        return (yield from _judge_returns(Returns(run, updates), fit))
    yield from _sum_starts_afresh(run, updates)
    yield from _sum_runs_backwards(run, updates)
    yield from _unseen_visits(run, updates)
    yield note("returns-not-seen")
    return Verdict(fit)


def _is_a_bandit(run: TrainingRun) -> bool:
    """Tell whether a learner chooses by `argmax(Q)`, over a whole table that has one value for each action."""
    picked = run.reads["key"][(run.reads["pick"] != 0) & (run.reads["key"] >= 0)]
    return len(picked) > 20 and not run.layout.has_actions and not run.layout.parts(int(picked[0]))


def _judge_returns(returns: Returns, fit: Fit) -> Judging:
    from_the_step = returns.gammas_that_fit()
    if gammas := from_the_step or returns.gammas_from_arrival():
        fit = fit._replace(gamma=gammas[0] if len(gammas) == 1 else None)
        if from_the_step:
            yield from _visits(returns, gammas[0])
            yield from intent.check_unused_settings(returns.run, returns.updates, fit._replace(alpha=None))
        return Verdict(fit)
    yield from _targets(returns)
    if returns.sums_backwards():
        yield note("other-rewards")
        return Verdict(fit)
    yield from _sum_runs_backwards(returns.run, returns.updates)
    return Verdict(doubt=_NO_RETURNS)


def _targets(returns: Returns) -> Iterator[Finding]:
    """Name the mistake of targets that are not the returns, such as `append((s2, a, r))` or a missing `reversed`."""
    run, updates = returns.run, returns.updates
    if run.rows_are_states and returns.gammas_that_fit(states=run.next_state):
        step = first(run.is_training & (run.state != run.next_state))
        written = run.state_name(run.next_state[step])
        logged = loops.where_steps_are_logged(run.step_code)
        yield fault_at_step("next-state-logged", logged, run, step, written=written)
    yield from _left_over(returns)
    summed = sums.first_sum(run, updates)
    for how, summing in _MISTAKES.items():
        for gamma in returns.gammas_that_fit(summing):
            is_wrong = ~returns.matches(gamma)
            if run.writes_once_a_step:  # so it is no Monte Carlo
                yield fault_in_update("future-left-out", summed, run, updates, is_wrong)
            at = first(is_wrong)
            step = returns.first_visit(at)
            yield fault_at_step("wrong-return", summed, run, step, target=returns.target[at], how=how)
    if returns.sums_forwards():
        yield fault("summed-forwards", summed, updates.step[0])


def _left_over(returns: Returns) -> Iterator[Finding]:
    """Look for `steps = []` or `G = 0` outside the loop of episodes."""
    run, updates = returns.run, returns.updates
    counts = np.bincount(returns.episode)
    has_too_many = counts > np.bincount(run.episode)[: len(counts)] + 1
    learns_in_batches = not run.is_training[: updates.step[-1]].mean() > 0.9  # it plays several episodes, then updates
    if mostly(has_too_many, counts > 0, share=0.3) and not learns_in_batches:
        step = updates.step[first(has_too_many[returns.episode])]
        yield fault("episode-not-cleared", loops.list_of_steps(run.step_code), step)
    yield from _sum_starts_afresh(run, updates)


def _running_sum(run: TrainingRun, updates: Updates) -> tuple[Code, str] | None:
    """Return a statement such as `G = γ * G + r` or `G += r` in the update's own loop, and the name G."""
    summed = sums.first_sum(run, updates)
    target = next(iter(targets_of(summed.statement)), None)
    if not (isinstance(target, ast.Name) and summed.loop and summed.loop is run.update_code.loop):
        return None
    adds_to_itself = isinstance(summed.statement, ast.AugAssign) or target.id in names_in(summed.statement.value)
    return (summed, target.id) if adds_to_itself else None


def _sum_starts_afresh(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `G = 0` outside the loop of episodes, so that nothing but the sum ever sets G."""
    if found := _running_sum(run, updates):
        summed, name = found
        outer_loops = summed.around(Loop)[1:]
        if outer_loops and summed.assignments(name, outer_loops[0]) == [summed.statement]:
            yield fault("return-not-cleared", first_value(summed, name), updates.step[0])


def _sum_runs_backwards(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `for s, a, r in episode` around the sum, in a script that reverses nothing. This needs no world."""
    if found := _running_sum(run, updates):
        summed, _ = found
        if _goes_forwards(summed) and not _reverses(run):
            yield fault("summed-forwards", summed, updates.step[0])


def _goes_forwards(summed: Code) -> bool:
    """Tell whether a sum's loop is `for s, a, r in episode`, or `for t in range(T)` with a plain `rewards[t]`."""
    match summed.loop:
        case ast.For(ast.Tuple()):
            return True
        case ast.For(ast.Name(time), ast.Call(ast.Name("range"), [_])):
            return time in [last_name(each.slice) for each in nodes_in(summed.statement, ast.Subscript)]
    return False


def _reverses(run: TrainingRun) -> bool:
    trees = [file.tree for file in Code.files_of(run.recording)]
    has_a_stride = any(each.step for tree in trees for each in nodes_in(tree, ast.Slice))  # as in `[::-1]`
    return has_a_stride or bool(names_in(*trees) & _REVERSING)


def _unseen_visits(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for the bug of `_visits` where no world is seen: a backward loop fills `seen`, and skips by it."""
    found = _running_sum(run, updates)
    if not (found and _reverses(run)):
        return
    summed, name = found
    test = sums.test_around(run.update_code)
    filled = names_in(*owners_of(summed.loop, "add", "append"))
    skips_by_it = test.line > summed.line and filled & names_in(getattr(test.node, "test", None))
    sums_made = sum(len(each.ticks) for each in formulas_of(run, updates) if each.name == name)
    has_skipped = sums_made > 1.05 * run.is_main_write.sum() + 20
    if skips_by_it and has_skipped:
        yield fault("last-visit-unseen", test, updates.step[0])


def _visits(returns: Returns, gamma: float) -> Iterator[Finding]:
    """Look for `if (s, a) in seen: continue` in a loop that runs backwards, and so keeps each pair's last visit."""
    run, updates = returns.run, returns.updates
    _, times = np.unique([returns.episode, updates.row, updates.column], return_counts=True, axis=1)
    _, first_visits = np.unique([run.episode, run.state, run.action], return_index=True, axis=1)
    first_states = np.where(run.mask_of(first_visits), run.state, UNKNOWN)
    # These targets are the return from some visit of the pair, but not from its first.
    is_later = returns.matches(gamma) & ~returns.matches(gamma, states=first_states)
    # Off-policy Monte Carlo rightly breaks off before it comes to the earlier visits, and then misses other pairs too.
    has_every_pair = np.bincount(run.episode, run.writes) >= np.bincount(run.episode[first_visits])
    learns_each_pair_once = (times == 1).all() and mostly(has_every_pair[returns.episode])
    if run.rows_are_states and learns_each_pair_once and is_later.sum() >= 20:
        at = first(is_later)
        update = run.code(updates.site[at])
        blamed = update.at_first_of(each for each in reversed(update.before(update.loop)) if isinstance(each, ast.If))
        yield fault_at_step("last-visit", blamed, run, returns.first_visit(at), target=returns.target[at])


def _counts(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for a running mean that divides by `N[s].sum()`, where `N[s, a]` was meant."""
    of_row = _counts_so_far(np.where(run.is_main_write, run.write_row, UNKNOWN))[updates.write]
    of_cell = _counts_so_far(np.where(run.is_main_write, run.excerpt.writes["cell"], UNKNOWN))[updates.write]
    if mostly(are_close(updates.alpha * of_row, 1), of_row != of_cell, min_cases=20):
        at = first(of_row != of_cell)
        yield fault("wrong-count", sums.last_sum(run, updates), updates.step[at], used=of_row[at], count=of_cell[at])


def _step_size(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for an α above 1, as from `1 / N[s, a]` before that count has been raised."""
    overshoots = updates.alpha > 1 + 1e-6
    if overshoots.sum() >= 5:
        part = part_with(run, updates, updates.alpha)
        blamed = where_made(part.code, part.name) if part else sums.last_sum(run, updates)
        at = first(overshoots)
        yield fault("alpha-out-of-range", blamed, updates.step[at], alpha=updates.alpha[at])


def _counts_so_far(values: Ints) -> Ints:
    """Return for each value how often it has come up, this time included."""
    order = np.argsort(values, kind="stable")
    counts = np.empty(len(values), np.int64)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order]) + 1
    return counts


def _discounting(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for `G = G + γ × reward`. This needs no world, and holds whatever the rewards are."""
    for formula in formulas_of(run, updates):
        sign, *sides = formula.tree
        adds_to_itself = sign == "+" and formula.name in formula.texts
        if not adds_to_itself or len(formula.texts) != 3:  # G, γ and the reward
            continue
        # G itself is one side of the sum, where `γ * G` should be.
        is_undiscounted = ["part", formula.texts.index(formula.name)] in sides
        for place, text in enumerate(formula.texts):
            is_gamma = intent.GAMMA.fullmatch(text.rpartition(".")[2])
            gamma = steady(formula.part_values[:, place])
            if is_undiscounted and is_gamma and gamma and gamma < 1:
                yield fault("return-not-discounted", formula.code, updates.step[0])
