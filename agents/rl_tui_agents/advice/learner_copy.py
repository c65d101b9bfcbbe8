"""A copy of a script's learner, rebuilt from its recording."""

from typing import Any, NamedTuple

import numpy as np

from rl_tui_agents.advice.exploring import Choices
from rl_tui_agents.advice.moves import ONE_STEP_RULES, Moves
from rl_tui_agents.advice.script_settings import ScriptSetting, SettingFinder, fixed
from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.checking.acting import Acting
from rl_tui_agents.checking.code import Code
from rl_tui_agents.checking.findings import steady
from rl_tui_agents.experience.steps import BY_VISITS, LACKING
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.training.copy_loop import Course, Habits

RULES = (*ONE_STEP_RULES, "monte-carlo", "n-step-sarsa", "sarsa-lambda", "q-lambda")
_FIRST_UPDATES = 9  # to see whether α began at another value
_UPDATES_COUNTED = 300  # to see whether α is one over the visits


class Copy(NamedTuple):
    """All that it takes to learn as the script does."""

    rule: str
    own: dict[str, Any]  # the rule's own settings, such as λ
    settings: dict[str, ScriptSetting]  # episodes, limit, gamma, alpha and epsilon
    habits: Habits  # each trial fills in those five
    first_values: Floats
    order: Ints  # of the actions, as ties break
    greedy_line: Code | None


def copy_of(moves: Moves) -> Copy | None:
    """Return a copy of a run's learner, or None if one of its settings is not known."""
    finder = SettingFinder(moves)
    episodes = finder.episodes()
    alpha = _alpha(moves, finder)
    gamma = _gamma(moves, finder)
    if not (episodes and alpha and gamma):
        return None
    acting = Acting(moves.run)
    choices = Choices(moves, acting, finder)
    exploring = choices.exploring(alpha, gamma)
    if not exploring or (exploring.noise and moves.fit.rule == "expected-sarsa"):
        return None
    epsilon = exploring.amount
    if not moves.is_complete and any(each.varies and not each.reading for each in (alpha, epsilon)):
        return None  # its later values are not known
    if alpha.shares_numbers(gamma):  # the two are equal, so the recording cannot tell which number is which
        alpha, gamma = fixed(alpha.first), fixed(gamma.first)
    settings = {"episodes": episodes, "limit": finder.step_limit(), "gamma": gamma, "alpha": alpha, "epsilon": epsilon}
    order, random_ties = choices.ties(exploring)
    unset = Course(np.zeros(1))
    habits = Habits(unset, unset, exploring.noise, random_ties, *_habits_at_the_end(moves))
    first_values = _first_values(moves, acting)
    return Copy(moves.fit.rule, _own_settings(moves), settings, habits, first_values, order, acting.greedy_line)


def _alpha(moves: Moves, finder: SettingFinder) -> ScriptSetting | None:
    """Return the script's α: a constant, one over a cell's visits, or a schedule."""
    run = moves.run
    factors = finder.factors_of_update()[::-1]
    updates = run.updates.where(np.isin(run.updates.step, moves.steps) & (run.updates.future_row != run.updates.row))
    first_alphas = updates.alpha[: _FIRST_UPDATES if moves.fit.rule in ONE_STEP_RULES else 0]
    if moves.fit.alpha and (not len(first_alphas) or np.isclose(np.median(first_alphas), moves.fit.alpha, 1e-3)):
        return finder.constant_setting(factors, moves.fit.alpha)
    cells = run.excerpt.writes["cell"]
    visits = [(cells[: write + 1] == cells[write]).sum() for write in updates.write[:_UPDATES_COUNTED]]
    if moves.fit.rule == "monte-carlo" or steady(updates.alpha[:_UPDATES_COUNTED] * visits) == 1:
        return fixed(BY_VISITS)
    if not updates.size:
        return None
    return finder.recorded_setting(factors, np.searchsorted(moves.steps, updates.step), updates.alpha)


def _gamma(moves: Moves, finder: SettingFinder) -> ScriptSetting | None:
    if moves.fit.gamma is not None:
        return finder.constant_setting([*finder.factors_of_update(), *finder.discounts()], moves.fit.gamma)
    if moves.fit.rule != "monte-carlo":
        return None
    # Returns that are all 0 fit any γ, so only the text can tell.
    written = (each for each in finder.read(finder.discounts()) if not each.varies and 0 <= each.first <= 1)
    return next(written, fixed(1))


def _own_settings(moves: Moves) -> dict[str, Any]:
    """Return the settings that only this rule has."""
    run, fit = moves.run, moves.fit
    writes = run.writes[moves.steps]
    if fit.rule == "dyna-q":
        return {"planning_steps": int(np.median(writes)) - 1}
    if fit.rule == "n-step-sarsa":  # an episode's first n − 1 steps write nothing
        return {"n_steps": int(np.bincount(moves.episode, writes == 0).max()) + 1}
    if not (fit.rule.endswith("lambda") and fit.gamma):
        return {}
    # A cell that was played a step ago gets γλ times the change of the cell just played.
    change = run.excerpt.writes["new"] - run.excerpt.writes["old"]
    step = run.excerpt.step_of_write
    is_before = (run.write_row == run.played_row[step - 1]) & (run.write_column == run.played_column[step - 1])
    shares = (change / change[run.update[step]])[is_before & (run.update[step] != np.arange(len(step)))]
    shares = shares[shares > 0]
    return {"lambda_": min(1.0, float(np.median(shares)) / fit.gamma)} if len(shares) else {}


def _habits_at_the_end(moves: Moves) -> tuple[bool, bool]:
    """Tell whether the script looks past the end of an episode, and whether it takes the step limit for an end."""
    updates = moves.own_updates()
    # Where a step stays in place, the old value may be the future too.
    updates = updates.where(updates.row != moves.run.reached_row[updates.step])
    looks_at_ends = updates.looks_ahead[np.isin(updates.step, moves.steps[moves.ended])]
    looks_at_cuts = updates.looks_ahead[np.isin(updates.step, moves.steps[moves.is_cut])]
    has_last_rows = (moves.reached[moves.ended] != UNKNOWN).all()
    return bool(looks_at_ends.any() and has_last_rows), bool(looks_at_cuts.sum() < len(looks_at_cuts) / 2)


def _first_values(moves: Moves, acting: Acting) -> Floats:
    """Return the table that the script began with. An action that a state does not seem to allow is marked so."""
    values = moves.seen.table(moves.run.first_values[0])
    n_states, n_actions = values.shape
    explored = moves.state[acting.explored[moves.steps] & (moves.state != UNKNOWN)]
    is_well_explored = np.bincount(explored, minlength=n_states) >= 10 * n_actions
    # So many random moves in a state would have tried each action, unless the script draws only from the legal ones.
    forbids_actions = not moves.was_played[is_well_explored].all()
    if forbids_actions and not moves.seen.world.has_model:
        values[~moves.was_played & moves.was_played.any(axis=1, keepdims=True)] = LACKING
    return values
