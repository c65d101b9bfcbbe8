"""Judging one learner by the checks for its kind: a planner, one that looks ahead, or Monte Carlo.

The caller stops at the first fault. The checks go from causes to effects, so each may take for granted that those
before it have passed.
"""

from collections.abc import Iterator

from rl_tui_agents.checking.checks import episodes, looking_ahead, monte_carlo, planners, stopping, table_setup
from rl_tui_agents.checking.evidence import fault, note
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.checking.training_run import TrainingRun
from rl_tui_agents.checking.verdicts import BLANK, FEWEST_UPDATES, TOO_FEW, Judging, Verdict

_FEWEST_BLANK_UPDATES = 100  # where none of them has changed a value
_BY_CHANCE = 0.02  # this share of Monte Carlo's returns may equal a value in the table, and so seem to look ahead


class LearnerCheck:
    """All checks of one learner's updates. Its `verdict` is empty until they have passed."""

    def __init__(self, run: TrainingRun, is_alone: bool) -> None:
        self.verdict = Verdict()
        self._run = run
        self._is_alone = is_alone  # the script has no other learner

    def check(self) -> Iterator[Finding]:
        self.verdict = yield from _judge(self._run, self._is_alone)


def _judge(run: TrainingRun, is_alone: bool) -> Judging:
    yield from table_setup.check_table(run)
    if run.is_swept:
        yield from stopping.check_old_values_are_kept(run)
    if planners.is_a_planner(run):
        return (yield from planners.judge(run))
    if run.is_swept:  # a planner may have stopped before its order could show
        yield from stopping.check_stopping(run)
    yield from episodes.check_episodes(run)
    if run.updates.size < FEWEST_UPDATES:
        return Verdict(doubt=TOO_FEW)
    if run.is_blank and not (is_alone or run.updates.alpha.any()):  # the first run of `for alpha in (0, 0.1, …)`
        return Verdict(doubt=BLANK)
    looks_ahead = (run.updates.terms > 0).mean() > _BY_CHANCE
    verdict = yield from (looking_ahead.judge(run, is_alone) if looks_ahead else monte_carlo.judge(run))
    if verdict.fit and run.is_blank:
        if len(run.excerpt.writes) < _FEWEST_BLANK_UPDATES:
            return verdict._replace(doubt=BLANK)
        yield _why_blank(run)
    return verdict


def _why_blank(run: TrainingRun) -> Finding:
    """Say why no value ever changed: the update adds no reward, or no reward was ever met."""
    if run.updates.terms.any() and run.adds_no_reward and not run.has_steps:
        return fault("never-rewarded", run.code(run.updates.made_at[-1]), 0)
    return note("stays-blank")
