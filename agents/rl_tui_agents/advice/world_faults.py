"""Finding what is wrong with a script's world: its rewards, its goal, or its states."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.advice.advice_wording import say
from rl_tui_agents.advice.moves import Moves
from rl_tui_agents.advice.script_settings import SettingFinder
from rl_tui_agents.advice.tasks import FAR_SIGHTED, Task, best_policy
from rl_tui_agents.basics import Ints
from rl_tui_agents.checking.code import Code, names_in, targets_of
from rl_tui_agents.checking.definitions import Definitions
from rl_tui_agents.checking.findings import Finding, figure
from rl_tui_agents.checking.readings import constant
from rl_tui_agents.notation import percent, plural
from rl_tui_agents.planning.exact_scores import score_policies
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.tracer.rewriting import split_index

_STANDARD_ERRORS = 6
_FEWEST_STEPS = 500


def check_world(moves: Moves, task: Task | None) -> Finding | None:
    """Look for a world that no settings could make the script learn."""
    if not moves.run.has_steps:
        return None
    found = _check_states(moves)
    if task and task.has_goal:
        return found or _check_hidden_state(moves, task) or _check_rewards(moves, task)
    return found


def _reward_in(code: Code, node: ast.AST) -> ast.expr | None:
    """Return what is assigned or passed to a name like `reward`, or is returned as a reward or beside a state."""
    match node:
        case ast.Return(value) if isinstance(value, ast.Tuple) or _is_reward(getattr(code.at(node).scope, "name", "")):
            return value
        case ast.Assign(_, value) | ast.AugAssign(_, _, value) if any(map(_is_reward, names_in(*targets_of(node)))):
            return value
        case ast.keyword(str(name), value) if _is_reward(name):
            return value
    return None


def _is_reward(name: str) -> bool:
    return "rew" in name.lower() or name in ("r", "R")


def _numbers_in(value: ast.expr | None) -> list[float]:
    """Return the numbers that an expression is, chooses from or lists."""
    match value:
        case ast.IfExp(_, one, other):
            return _numbers_in(one) + _numbers_in(other)
        case ast.Tuple(items) | ast.List(items) | ast.Dict(_, items) | ast.Call(ast.Attribute(_, "array"), items):
            return [number for item in items for number in _numbers_in(item)]
        case None | ast.Constant(bool()):
            return []
    amount = constant(value)
    return [] if amount is None else [amount]


def _written_rewards(moves: Moves) -> Iterator[tuple[Code, float]]:
    """Yield the numbers in a script that seem to be rewards."""
    for code, node in Definitions(moves.run.recording).nodes:
        yield from ((code.at(node), amount) for amount in _numbers_in(_reward_in(code, node)))


def _highest_written_reward(moves: Moves) -> float:
    return max((amount for _, amount in _written_rewards(moves)), default=0)


def goal_reward(moves: Moves) -> float:
    """Return what a goal that was never reached is likely to pay."""
    prize = _highest_written_reward(moves)
    return prize if prize > 0 else 1


def _check_rewards(moves: Moves, task: Task) -> Finding | None:
    """Look for rewards whose best policy does not reach the goal, however far it looks ahead."""
    model = task.model
    possible = task.score(best_policy(model, model.success.astype(float), FAR_SIGHTED))
    if not possible and not task.is_estimated:
        return say("goal-out-of-reach", moves.run.step_code, limit=model.max_steps)
    # A script's own reward for the goal is not known until it has been there.
    if task.script_score >= possible / 2 or (task.is_shaped and not _wins(moves, task).any()):
        return None
    policies = [best_policy(model, task.reward, gamma) for gamma in (moves.fit.gamma or 1, FAR_SIGHTED)]
    best, far_sighted = score_policies(model, np.array(policies))
    if max(best.success_rate, far_sighted.success_rate) >= possible / 2:
        return None
    step_rewards = task.reward[(model.probability > 0) & ~model.terminated & moves.was_played[..., np.newaxis]]
    if best.timeout_rate < 0.5:
        kind, reward = "pays-to-end-early", float(np.median(step_rewards))
        if reward >= 0:
            return None
    elif step_rewards.max() > 0:
        kind, reward = "pays-to-circle", step_rewards.max()
    else:
        kind, reward = "pays-to-stay-away", task.reward[model.success].max()
    lines = (code for code, amount in _written_rewards(moves) if np.isclose(amount, reward, 1e-3))
    facts = {"share": percent(best.success_rate), "possible": percent(possible), "reward": figure(abs(reward))}
    return say(kind, next(lines, moves.run.step_code), **facts)


def _wins(moves: Moves, task: Task) -> Ints:
    """Return the number of times that each episode has reached the goal."""
    model = task.model
    pair = (moves.state, moves.action)
    is_outcome = model.next_state[pair] == moves.reached.clip(0)[:, np.newaxis]
    is_outcome &= np.sign(model.reward[pair]) == np.sign(moves.reward)[:, np.newaxis]
    return np.bincount(moves.episode, (model.success[pair] & is_outcome).any(axis=1) & moves.ended).astype(np.int64)


def check_goal(moves: Moves, task: Task | None) -> Finding | None:
    """Look for a run that has never reached its goal."""
    if not (moves.run.has_steps or task) or len(moves.lengths) < 3 or _may_have_won_later(moves):
        return None
    if task and task.has_goal and _wins(moves, task).any():
        return None
    evidence = "" if task and task.has_goal else _sign_of_an_unseen_goal(moves)
    if evidence is None:
        return None
    code = moves.run.step_code
    if moves.is_cut.sum() > 0.9 * len(moves.lengths):
        limit = SettingFinder(moves).step_limit()
        code = limit.numbers[0].code if limit.numbers else code
        evidence += f". Its episodes are cut after {limit.first:,.0f} steps"
    return say("goal-never-seen", code, episodes=len(moves.lengths), evidence=evidence)


def _may_have_won_later(moves: Moves) -> bool:
    """Tell whether a long run may have reached its goal after the steps that were examined."""
    if moves.is_complete:
        return False
    values = np.nan_to_num(moves.run.last_values)
    has_only_costs = values.any() and _highest_written_reward(moves) <= 0  # then a win leaves no mark
    return bool(values.max() > 0 or has_only_costs)


def _sign_of_an_unseen_goal(moves: Moves) -> str | None:
    """Return what suggests that a world has a goal beyond all that was seen, as the end of a sentence."""
    highest = moves.reward.max()
    steps, used = moves.used_rewards()
    is_shaped = (used != moves.reward[steps]).any()
    if highest > 0 or is_shaped:
        return None
    # Where every step pays −1 and some episodes end, that ending may be the goal.
    if not np.ptp(moves.reward) and not (highest != 0 and moves.ended.any()):
        return f", and every step paid {figure(highest)}"
    prize = _highest_written_reward(moves)
    return f", and the reward of {figure(prize)} was never paid" if prize > 0 else None


def _state_line(moves: Moves) -> Code:
    """Return the statement that makes the state which the update writes to."""
    update = moves.run.update_code
    keys = [key for target in targets_of(update.statement) for key in split_index(target)[1]]
    names = [each for key in keys for each in ast.walk(key) if isinstance(each, ast.Name)]
    name = min(names, key=lambda each: each.col_offset).id if names else ""
    code, given = update.argument(name) or (update, None)
    return code.latest_assignment(getattr(given, "id", name)) or update


def _returns_have_risen(moves: Moves) -> bool:
    """Tell whether the last fifth of the returns beats the first by half, and by three standard errors."""
    first, *_, last = np.array_split(np.bincount(moves.episode, moves.reward), 5)
    return bool(last.mean() - first.mean() > max(0.5 * abs(first.mean()), 3 * first.std() / np.sqrt(len(first))))


def _check_states(moves: Moves) -> Finding | None:
    """Look for too many states, as with `tuple(obs)` of raw floats, or too few, as with bins that are far too wide."""
    rows = moves.run.played_row[moves.steps]
    visits = np.sort(np.unique(rows[rows != UNKNOWN], return_counts=True)[1])[::-1]
    steps = int(visits.sum())
    is_long_enough = steps >= _FEWEST_STEPS and len(moves.lengths) >= 10 and moves.is_complete
    if not is_long_enough or moves.seen.world.has_model or _returns_have_risen(moves):
        return None
    if len(visits) > 0.6 * steps:
        once = percent((visits == 1).mean())
        return say("states-met-once", _state_line(moves), steps=steps, states=len(visits), once=once)
    bins = int(np.searchsorted(visits.cumsum(), 0.95 * steps)) + 1  # those that hold nearly all steps
    is_mostly_unused = len(moves.run.layout.rows) > 25 * bins  # else three or four bins may be all that is meant
    if moves.is_binned and (bins <= 2 or (bins <= 4 and is_mostly_unused)):
        share = percent(visits[:bins].sum() / steps)
        return say("few-bins", _state_line(moves), share=share, steps=steps, bins=plural(bins, "row"))
    return None


def _check_hidden_state(moves: Moves, task: Task) -> Finding | None:
    """Look for a state that leaves something out, such as whether the agent holds the key to a door.

    An action then repeats its last result in that state more often than chance would have it.
    """
    wins = _wins(moves, task)
    wins_in_the_end = wins[-len(wins) // 5 :].mean() > 0.9
    if not task.is_estimated or wins_in_the_end:
        return None
    n_states, n_actions = moves.was_played.shape
    steps = np.flatnonzero(~moves.is_cut & (moves.state != UNKNOWN))
    pair = (moves.state * n_actions + moves.action)[steps]
    codes = (pair * (n_states + 1) + moves.reached[steps]) * 2 + moves.ended[steps]
    result = np.unique(codes, return_inverse=True)[1]  # a number for each (pair, state reached, ended)
    chance = np.bincount(result)[result] / np.bincount(pair)[pair]  # of each step's result
    came_from = np.where(moves.is_first, UNKNOWN, np.roll(moves.state, 1))
    for words, context in (("in the same episode", moves.episode), ("on coming from the same state", came_from)):
        # Each try of a pair that has several results is set beside its next try in the same context.
        order = np.lexsort((context[steps], pair))
        is_again = (np.diff(pair[order]) == 0) & (np.diff(context[steps][order]) == 0) & (chance[order[:-1]] < 1)
        earlier, later = order[:-1][is_again], order[1:][is_again]
        is_repeat = result[earlier] == result[later]
        expected = chance[earlier]
        error = np.sqrt((expected * (1 - expected)).sum())
        surplus, expected_changes = is_repeat - expected, (1 - expected).sum()
        if surplus.sum() > max(_STANDARD_ERRORS * error, 0.3 * expected_changes, 10):  # no luck, and large too
            clearest = np.bincount(pair[earlier], surplus).argmax()
            step = moves.steps[steps[np.argmax(pair == clearest)]]
            run = moves.run
            names = {"state": run.state_name(run.played_row[step]), "action": run.action_name(run.played_column[step])}
            counts = {"changes": (~is_repeat).sum(), "expected": expected_changes}
            return say("hidden-state", moves.run.step_code, context=words, **names, **counts)
    return None
