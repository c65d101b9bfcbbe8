"""What has to be known of a training run before it can be shown: its world, its table's layout, and its rule."""

from dataclasses import dataclass

import numpy as np

from rl_tui_agents.basics import Floats, Ints
from rl_tui_agents.checking.acting import Acting, ExploringTest
from rl_tui_agents.checking.checks.learner import LearnerCheck
from rl_tui_agents.checking.checks.planners import is_a_planner
from rl_tui_agents.checking.examination import discount_of
from rl_tui_agents.checking.findings import Fit, steady
from rl_tui_agents.checking.seen_worlds import SeenWorld
from rl_tui_agents.checking.timing import AT_ONCE, own_updates, timing_of
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.experience.steps import StepKind
from rl_tui_agents.recording.excerpts import Span
from rl_tui_agents.recording.recording import Recording

_STEPS_LOOKED_AT = 30_000
_USUAL_GAMMA = 0.99
_ONE_STEP_RULES = ("q-learning", "sarsa", "double-q")


@dataclass(frozen=True, eq=False)
class RunSummary:
    """What is known of one training run, as far as the script had got when this was made."""

    recording: Recording
    span: Span
    seen: SeenWorld
    alpha: float | None
    gamma: float | None
    step_kind: StepKind
    exploring_test: ExploringTest | None
    textbook_rule: Fit | None  # the one-step rule to hold its updates against, if there is one
    first_tables: Floats  # slots × states × actions
    table_names: tuple[str, ...]

    @property
    def solving_gamma(self) -> float:
        """Return the γ for the optimum. Any world but a grid may be endless, and need one below 1."""
        return _USUAL_GAMMA if self.gamma is None or (self.gamma == 1 and not self.seen.world.grid) else self.gamma

    def cells(self, slots: Ints, rows: Ints, columns: Ints) -> Ints:
        """Return a table, a state and an action for each of these cells of the script's."""
        tables = slots % len(self.first_tables)  # three or more, as in `Q[k][s, a]`, show as one
        return np.column_stack([tables, self.seen.states(rows), self.seen.actions(columns)])

    def looks_like(self, other: "RunSummary") -> bool:
        """Return whether the two differ in nothing but the number of steps."""
        names = ("alpha", "gamma", "step_kind", "exploring_test", "textbook_rule", "table_names")
        if self.span.start != other.span.start or any(getattr(self, name) != getattr(other, name) for name in names):
            return False
        return self.seen.is_same_as(other.seen) and np.array_equal(self.first_tables, other.first_tables)


def summary_of(recording: Recording, span: Span) -> RunSummary:
    """Sum up one training run from its first steps."""
    with np.errstate(all="ignore"):  # a script's numbers may be infinite or NaN
        run = TrainingRun(recording, span, _STEPS_LOOKED_AT)
        seen = SeenWorld(run)
        fit, is_one_step = _rule_of(run)
        is_double = len(run.first_values) == 2
        can_tell_exploring = len(run.excerpt.writes) and run.layout.has_actions
        return RunSummary(
            recording,
            span,
            seen,
            alpha=fit and fit.alpha,
            gamma=(fit and fit.gamma) or discount_of(run),
            step_kind=_step_kind(run),
            exploring_test=Acting(run).exploring_test if can_tell_exploring else None,
            textbook_rule=fit if is_one_step else None,
            first_tables=np.array([seen.table(values) for values in run.first_values[: 2 if is_double else 1]]),
            table_names=("A", "B") if is_double else (),
        )


def _step_kind(run: TrainingRun) -> StepKind:
    if len(run.excerpt.writes) and is_a_planner(run):
        return StepKind.BACKUP
    return StepKind.MOVE if run.has_steps else StepKind.UPDATE


def _rule_of(run: TrainingRun) -> tuple[Fit | None, bool]:
    """Return the rule that a run follows or is meant to, and whether that can be redone from a single step."""
    learner = LearnerCheck(run, is_alone=False)
    is_faulty = bool(len(run.excerpt.writes)) and any(finding.is_fault for finding in learner.check())
    fit = _meant_rule(run) if is_faulty else learner.verdict.fit
    if not (fit and fit.rule in _ONE_STEP_RULES and fit.gamma and run.has_steps):
        return fit, False
    return fit, is_faulty or timing_of(run, own_updates(run, run.updates)) == AT_ONCE


def _meant_rule(run: TrainingRun) -> Fit | None:
    """Return the one-step rule that a faulty learner comes nearest to.

    Its α comes from the weight of the old value. A bug such as `Q[s, a] += alpha * target` spoils that weight, and
    then α is the weight of the reward.
    """
    updates = own_updates(run, run.updates)
    is_monte_carlo = not run.writes[run.goes_on].any()
    if is_monte_carlo or not (updates.size and run.layout.has_actions):
        return None
    is_sarsa = (updates.future_column >= 0).all() and not updates.pick.any()
    rule = "double-q" if len(run.layout.slots) == 2 else "sarsa" if is_sarsa else "q-learning"
    alpha = steady(updates.alpha[updates.future_row != updates.row]) or steady(updates.alpha)
    if not (alpha and 0 < alpha <= 1):
        alpha = steady(updates.rest / run.reward[updates.step])
    gamma = steady(abs(updates.future_weight / alpha)) if alpha else None
    return Fit(rule, alpha, gamma) if alpha and gamma and 0 < alpha <= 1 and gamma <= 1 else None
