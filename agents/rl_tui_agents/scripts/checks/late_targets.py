"""A Monte Carlo or an n-step update moves its pair towards the rewards that followed it, discounted in order."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.notation import plural
from rl_tui_agents.scripts.algebra import FUTURE, OLD
from rl_tui_agents.scripts.checks import returns
from rl_tui_agents.scripts.code import Code, names_in
from rl_tui_agents.scripts.flaws import Flaw, figure, first
from rl_tui_agents.scripts.sources import Place
from rl_tui_agents.scripts.tracer import names
from rl_tui_agents.scripts.training import Training

_WEIGHT = re.compile(r"(w|rho|\w*(weight|ratio|importance|lam|sigma)\w*)\Z", re.IGNORECASE)


def check_late_targets(run: Training, is_by_episode: bool) -> Iterator[Flaw]:
    """For a script that no such rule fits. One that weighs its returns or makes its own rewards is left in doubt."""
    if not run.world or any(map(_WEIGHT.match, names_in(Code(run.trace, run.site_of_update(0)).flow.nodes[0]))):
        return
    if not _changes_rewards(run):
        yield from _check_returns(run) if is_by_episode else _check_n_steps(run)


def _changes_rewards(run: Training) -> bool:
    code = Code(run.trace, run.site_of_step(0))
    call = code.node(ast.Call)
    reward = {names.identifier(each) for each in code.roles.unpacked(call)[1:2]}
    nodes = [each for each in ast.walk(code.loop or call) if code.loop in code.flow.loops_of(each)[:1]]
    is_set_again = sum(len(code.assignments(name, code.loop or call)) for name in reward) > 1
    is_worked_on = any(
        isinstance(each, ast.BinOp | ast.IfExp | ast.Compare) and names_in(each) & reward for each in nodes
    )
    return not reward or is_set_again or is_worked_on


def _targets(run: Training, writes: Ints, counts: Floats | None = None) -> Floats:
    """What each write moved towards. One that does not use the old value is taken for a mean of `counts`."""
    kept = run.algebra.forms(writes).weight(OLD)
    old = np.nan_to_num(run.stretch.writes["old"][writes], nan=run.default)
    alpha = 1 - kept if np.nan_to_num(kept).any() or counts is None else 1 / counts
    return np.where((alpha > 0) & (alpha <= 1), old + (run.stretch.writes["new"][writes] - old) / alpha, np.nan)


def _summing_line(run: Training, must_read_table: bool = False) -> Place:
    """Where the return is added up."""
    code = Code(run.trace, run.site_of_update(0))
    update = code.node(ast.stmt)

    def adds_up(node: ast.Assign | ast.AugAssign) -> bool:
        if must_read_table:
            return code.roles.reads_table(node.value)
        used = names_in(node.value)
        own = {names.identifier(target) for target in getattr(node, "targets", ())}
        return bool(used & own) or any(names.REWARD.match(name) or names.GAMMA.match(name) for name in used)

    # A mean of returns has the return only in an earlier line, such as `totals[s, a] += G`.
    around = [*code.flow.loops_of(update), update][0]
    sums = [
        each
        for name in names_in(around)
        for each in code.assignments(name, code.flow.function_of(update))
        if isinstance(each, ast.Assign | ast.AugAssign) and each.lineno < update.lineno and adds_up(each)
    ]
    return code.place(max(sums, key=lambda each: each.lineno, default=None))


def _named_gamma(run: Training) -> object:
    """The number that the script gives to a variable of such a name."""
    code = Code(run.trace, run.site_of_update(0))
    variables = [each for each in code.flow.nodes if isinstance(each, ast.Name | ast.Attribute)]
    values = [
        definition.value
        for each in variables
        if names.GAMMA.match(names.identifier(each))
        for definition in code.flow.definitions(each)
    ]
    return next((value.value for value in values if isinstance(value, ast.Constant)), None)


def _check_returns(run: Training) -> Iterator[Flaw]:
    writes = returns.episode_writes(run)
    if not len(writes) or np.nan_to_num(run.algebra.forms(writes).weight(FUTURE)).any():
        return
    readings = list(returns.returns_of(run, writes))
    targets = _targets(run, writes, readings[0].counts) if readings else np.empty(0)
    if not readings or np.isnan(targets).any():
        return
    is_wrong = [~np.isclose(targets, each.returns, rtol=1e-3, atol=1e-4) for each in readings]
    if min(each.sum() for each in is_wrong) < max(10, 0.02 * np.count_nonzero(targets)):
        return
    meant = _named_gamma(run)
    nearest = min(range(len(readings)), key=lambda place: (readings[place].gamma != meant, is_wrong[place].sum()))
    at = first(is_wrong[nearest])
    write = writes[at]
    step = int(run.stretch.step_of_write[write]) + 1
    message = (
        f"The target is not the return. After the episode that ends at step {step:,}, the value of action "
        f"{run.action_name(run.write_column[write])} in state {run.state_name(run.write_row[write])} moves towards "
        f"{figure(round(targets[at], 9))}. The rewards from there on come to {figure(readings[nearest].returns[at])}, "
        f"with γ {readings[nearest].gamma:g}. Start each episode's G at 0, go through it backwards, and let "
        "G = reward + γ × G."
    )
    yield Flaw(_summing_line(run), message, step)


def _check_n_steps(run: Training) -> Iterator[Flaw]:
    if not (waits := returns.waiting_updates(run)):
        return
    targets = _targets(run, waits.writes)
    next_action = (np.arange(len(waits.steps)), run.action[waits.steps + 1])
    for gamma in returns.discounts(run):
        ahead = targets - waits.rewards(gamma)
        for power in dict.fromkeys([waits.n, waits.n - 1, waits.n + 1, 1, 0]):
            is_a_cell = np.isclose(gamma**power * waits.rows, ahead[:, np.newaxis], rtol=1e-4, atol=1e-7)
            is_right = [
                np.isclose(gamma**waits.n * each, ahead, rtol=1e-4, atol=1e-7)
                for each in (waits.rows[next_action], waits.rows.max(axis=1))
            ]
            if not is_a_cell.any(axis=1).all() or min((~each).sum() for each in is_right) < 10:
                continue
            at = first(~is_right[0] & ~is_right[1])
            step = int(waits.steps[at])
            fault = (
                "The wrong value is read" if power == waits.n else f"The future is discounted {plural(power, 'time')}"
            )
            message = (
                f"{fault}. At step {step + 1:,} the target holds {waits.n} rewards, and "
                f"{figure(round(ahead[at], 9))} for what "
                f"follows. It has reached {run.state_name(run.reached_row[step])}, where its next action is worth "
                f"{figure(waits.rows[next_action][at])}. Add that value, times γ to the power of {waits.n}."
            )
            yield Flaw(_summing_line(run, must_read_table=True), message, step + 1)
            return
