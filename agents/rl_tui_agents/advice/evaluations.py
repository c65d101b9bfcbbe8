"""Finding what makes a script's evaluation measure something other than what it has learned."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from rl_tui_agents.advice.advice_wording import say
from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.checking.acting import Acting
from rl_tui_agents.checking.code import Code, names_in, statements_in, targets_of
from rl_tui_agents.checking.definitions import Definitions, name_of
from rl_tui_agents.checking.findings import Finding, figure
from rl_tui_agents.checking.readings import constant
from rl_tui_agents.checking.rules import counts_costs
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.notation import plural
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.tracer.rewriting import last_name

_LAST_STEPS = 20_000  # before the last update, and after it


def check_evaluation(run: TrainingRun) -> Iterator[Finding]:
    """Look at the steps that follow the training."""
    end = _end_of(run)
    if not len(end.updated):
        return
    yield from _check_learning_on(end, run.step_site)
    is_after = end.episode > end.episode[end.updated[-1]]
    if not is_after.any():
        return
    sites = end.excerpt.whole("site")
    site = int(np.bincount(sites[is_after].clip(0)).argmax())
    if site == run.step_site and run.recording.ending["kind"] != "finished":
        return  # it was stopped amid an episode
    code = run.code(site)
    world = run.recording.described["worlds"][end.excerpt.whole("world")[is_after & (sites == site)][0]]
    if difference := _difference(world, run.world):
        yield say("evaluation-elsewhere", code, difference=difference)
    elif (end.state[is_after] == UNKNOWN).all():
        yield from _check_bins(run, code)
    elif not counts_costs(run):  # costs make the lowest best
        steps = np.flatnonzero(is_after & (end.state != UNKNOWN) & (end.action != UNKNOWN))
        yield from _check_actions(end, steps, code)


def _end_of(run: TrainingRun) -> TrainingRun:
    """Return the steps around the last update. A long run holds only its first."""
    if len(run.excerpt) >= run.span.stop - run.span.start:
        return run
    start = max(run.span.start, run.span.last_update - _LAST_STEPS)
    return TrainingRun(run.recording, run.span._replace(start=start), 2 * _LAST_STEPS)


def _difference(evaluated: dict[str, Any], trained: dict[str, Any]) -> str:
    """Return how the evaluation's world differs from the training's, or nothing."""
    if evaluated["is_gymnasium"] and evaluated["class"] != trained["class"]:
        return f"{evaluated['name']}, and not {trained['name']}"
    if "P" not in evaluated or "P" not in trained:  # their transitions
        return ""
    if evaluated.get("desc") != trained.get("desc"):
        return "its map differs"
    return "its moves or rewards differ" if evaluated["P"] != trained["P"] else ""


def _check_actions(run: TrainingRun, steps: Ints, code: Code) -> Iterator[Finding]:
    """Look for an evaluation that explores, or that follows another table."""
    state, action = run.state[steps], run.action[steps]
    rows = np.where(run.was_played[state], run.last_values[state], -np.inf)
    is_worse = run.last_values[state, action] < rows.max(axis=1) - 1e-9
    if (run.excerpt.whole("choice")[steps] != UNKNOWN).any():
        yield from _check_epsilon_test(run, steps, is_worse, code)
        return
    # It may explore in a way that was not seen. That shows in states where it mostly plays the best, and at times not.
    values_differ = rows.max(axis=1) > np.where(np.isfinite(rows), rows, np.inf).min(axis=1)
    is_astray = is_worse & np.isin(state, state[~is_worse])
    if is_astray.sum() >= 3 and is_worse.sum() < values_differ.sum() / 2:
        how = "did not play the best action"
        yield say("evaluation-explores", code, count=is_worse.sum(), steps=len(steps), how=how)
    states = len(np.unique(state[values_differ]))
    wrong = len(np.unique(state[is_worse]))
    # A policy from another table always plays the same action in a state. That shows only if states come up again.
    visited = len(np.unique(state))
    has_one_action_a_state = len(np.unique(np.column_stack([state, action]), axis=0)) == visited
    if has_one_action_a_state and visited < len(steps) / 3 and wrong > states / 3:
        yield say("evaluation-other-table", code, count=wrong, states=states, table=run.table["name"])


def _check_epsilon_test(run: TrainingRun, steps: Ints, is_worse: Flags, code: Code) -> Iterator[Finding]:
    """Look for an `if random() < epsilon` of which just one outcome leads to worse actions."""
    tests = run.excerpt.whole("choice")[steps]
    is_tested = tests != UNKNOWN
    for outcome in (True, False):
        explores = is_tested & (run.excerpt.flags("outcome")[steps] == outcome)
        is_greedy = is_tested & ~explores
        if is_worse[explores].sum() >= 2 and is_greedy.sum() >= 5 and not is_worse[is_greedy].any():
            line = _within(code, int(tests[explores][0]))
            yield say("evaluation-explores", line, count=explores.sum(), steps=is_tested.sum(), how="were random ones")


def _within(evaluation: Code, site: int) -> Code:
    """Return the code at a site if it is in the evaluation's own function, and else the evaluation's step."""
    code = Code.of(evaluation.recording, site)
    return code if code.scope is evaluation.scope else evaluation


def _check_learning_on(run: TrainingRun, training_site: int) -> Iterator[Finding]:
    """Look for last episodes that have a loop of their own, are greedy throughout, and still update the table."""
    sites = run.excerpt.whole("site")
    last = sites[run.updated[-1]]
    is_own = (sites == last) & run.is_training
    begins_amid_training = is_own[: np.flatnonzero(sites == training_site).max(initial=0)].any()
    if last == training_site or begins_amid_training:
        return
    acting = Acting(run)
    judged = is_own & acting.values_differ
    if judged.sum() >= 5 and acting.is_best[judged].all():
        writes = run.excerpt.writes[is_own[run.excerpt.step_of_write]]
        blamed = _within(run.code(last), int(writes["site"][-1]))
        episodes = plural((run.is_first & is_own).sum(), "episode")
        yield say("evaluation-learns", blamed, episodes=episodes, count=len(writes))


def _check_bins(run: TrainingRun, code: Code) -> Iterator[Finding]:
    """Compare the numbers that go into the bins of the evaluation and of the training. The bins are not recorded."""
    definitions = Definitions(run.recording)
    own = _numbers_of_bins(definitions, code)
    other = _numbers_of_bins(definitions, run.step_code)
    if own - other and other - own:
        spelled = [", ".join(map(figure, sorted(each))) for each in (own - other, other - own)]
        yield say("evaluation-bins", code, own=spelled[0], other=spelled[1])


def _numbers_of_bins(definitions: Definitions, step: Code) -> set[float]:
    """Return the numbers that go into the first statement beside a step which makes something of its observation."""
    observation = names_in(*targets_of(step.statement)[:1])
    values = [
        each.value for each in statements_in(step.loop) if isinstance(each, ast.Assign) and each is not step.statement
    ]
    uses = [value for value in values if names_in(value) & observation and not name_of(value)]  # not `s = seen`
    numbers = set()
    followed = set()
    waiting: list[tuple[Code, ast.expr | None]] = [(step, value) for value in uses[:1]]
    for code, expression in waiting:
        if expression is None or expression in followed:
            continue
        followed.add(expression)
        for node in ast.walk(expression):
            if isinstance(node, ast.Constant):
                numbers.add(constant(node) or 0)
            elif name_of(node) not in observation:
                waiting += _sources(definitions, code, node)
    return numbers - {0, 1}


def _sources(definitions: Definitions, code: Code, node: ast.AST) -> list[tuple[Code, ast.expr | None]]:
    """Return the expressions that a call or a variable gets its value from."""
    if isinstance(node, ast.Call):
        return definitions.results(last_name(node))
    if isinstance(node, ast.Name | ast.Attribute):
        return [(each.code, each.value) for each in definitions.of(code.at(node), node)[1] if not each.is_passed]
    return []
