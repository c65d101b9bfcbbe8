"""An update is a mean of the old value and a target: the old value has the weight 1 − α, and the future αγ."""

from collections.abc import Iterator

from rl_tui_agents.checking.blame import sums
from rl_tui_agents.checking.evidence import fault, fault_in_sum
from rl_tui_agents.checking.findings import Finding, mostly, steady
from rl_tui_agents.checking.formulas import part_with
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.recording.updates import Updates

_SLACK = 1e-6  # for rounding


def check_weights(run: TrainingRun, updates: Updates) -> Iterator[Finding]:
    """Look for weights that no right `Q[s, a] += α * (target - Q[s, a])` has.

    The old value weighs 1 after `+= α * target`, 1 + α after `target + Q[s, a]` or `-=`, and −α after `=` for `+=`.
    """
    old_weight, future_weight = updates.old_weight, updates.future_weight
    last_line, error_line = sums.last_sum(run, updates), sums.error_line(run, updates)
    keeps_all = abs(old_weight - 1) < 1e-12
    if keeps_all.all() and not future_weight.any() and run.is_blank:
        yield fault_in_sum("alpha-is-zero", sums.first_factor(last_line), run, updates, keeps_all)
    mistakes = (
        ("old-not-subtracted", keeps_all & (future_weight > _SLACK), error_line),
        ("old-added", (old_weight > 1 + _SLACK) & (future_weight > 0), error_line),
        ("step-reversed", (old_weight > 1 + _SLACK) & (future_weight < 0), last_line),
        ("old-replaced", (old_weight < -_SLACK) & (future_weight <= -old_weight + _SLACK), last_line),
        ("alpha-out-of-range", old_weight < -_SLACK, sums.setting_of(run, updates, steady(updates.alpha))),
        ("future-subtracted", (future_weight < 0) & (not _is_a_game(run)), sums.target_line(run, updates)),
        ("gamma-out-of-range", updates.gamma > 1 + _SLACK, sums.setting_of(run, updates, steady(updates.gamma))),
    )
    for kind, shows, blamed in mistakes:
        if mostly(shows, share=0.9):
            yield fault_in_sum(kind, blamed, run, updates, shows)


def check_one_gamma(run: TrainingRun, statements: list[Updates]) -> Iterator[Finding]:
    """Look for a γ that is missing from one of a learner's updates, as from the real one beside Dyna's replays."""
    gammas = [steady(each.gamma) for each in statements]
    lowest = min(filter(None, gammas), default=1)
    for updates, gamma in zip(statements, gammas, strict=True):
        if gamma == 1 and 0 < lowest < 1:
            yield fault("gamma-differs", sums.target_line(run, updates), updates.step[0], gamma=lowest)


def _is_a_game(run: TrainingRun) -> bool:
    """Tell whether no state comes back within an episode, as in a board game. There `r - γ * future` may be right."""
    visits = run.pair_ids(run.episode, run.row)[run.is_updated].tolist()
    return not run.has_model and len(set(visits)) > 0.98 * len(visits)


def check_updates_without_future(run: TrainingRun, alpha: float | None) -> Iterator[Finding]:
    """Look for `Q[s, a] += α × reward`, where no world is seen that could tell an episode's last step."""
    updates = run.updates.where((run.updates.terms == 0) & (run.updates.site != run.update_site))
    adds_up = (updates.old_weight == 1) & (updates.rest != 0)
    if alpha and mostly(adds_up, updates.rest != 0) and part_with(run, updates, alpha):
        yield fault_in_sum("old-not-subtracted", sums.last_sum(run, updates), run, updates, adds_up)
