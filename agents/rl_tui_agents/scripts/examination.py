"""Holding a script's trace against what must be true of any learner, with the root cause first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rl_tui_agents.diagnosis.finding import fares, healthy_from
from rl_tui_agents.evaluation.exact import merit, score_policy
from rl_tui_agents.planning.value_iteration import solve
from rl_tui_agents.scripts.checks import acting, habits, intent, tables, targets
from rl_tui_agents.scripts.checks.learners import Learner
from rl_tui_agents.scripts.code import Code, names_in
from rl_tui_agents.scripts.endings import ending_flaw
from rl_tui_agents.scripts.flaws import Fit, Flaw, steady
from rl_tui_agents.scripts.seen_worlds import SeenWorld
from rl_tui_agents.scripts.stretches import Span, training_runs
from rl_tui_agents.scripts.trace import Trace
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.training import Training
from rl_tui_agents.worlds.world import World

NO_TABLE = "no table of values was seen to learn, and networks and linear weights are not covered"
_IN_WORKERS = (
    "no table of values was seen to learn. What runs in worker processes is not seen, so call the training directly"
)

_WHOLE_RUNS = 8  # later ones mostly repeat these with other settings, so fewer of their steps are examined
_STEPS_OF_LATER_RUNS = 10_000


@dataclass
class RunReport:
    """What was found out about one training run."""

    span: Span
    fit: Fit | None = None
    flaws: list[Flaw] = field(default_factory=list)
    doubt: str = ""  # why it could not be told whether the updates are right
    exploring: str = ""  # a sentence
    world: World | None = None  # with these two, where its probabilities are known
    score: float | None = None
    best: float | None = None
    is_bookkeeping: bool = False  # no action follows its numbers, as with a running mean of the rewards

    @property
    def has_fault(self) -> bool:
        return any(flaw.is_fault for flaw in self.flaws)

    @property
    def standing(self) -> str:
        if self.world is None or self.score is None or self.best is None:
            return ""
        return f"Its greedy policy {fares(self.world, self.score)}, and the optimum {fares(self.world, self.best)}."


@dataclass
class Report:
    """What was found out about a whole script."""

    runs: list[RunReport]
    faults: list[Flaw]
    notes: list[Flaw]
    steps: int | None

    @property
    def doubt(self) -> str:
        return "" if self.faults else next((run.doubt for run in self.runs if run.doubt), "")

    @property
    def passed(self) -> bool:
        return not (self.faults or self.doubt)

    def shared(self, name: str) -> Any:
        """The rule, α or γ, if all its runs agree on it."""
        values = {getattr(run.fit, name) for run in self.runs if run.fit}
        return values.pop() if len(values) == 1 else None


def examine(trace: Trace, wanted: str | None = None) -> Report:
    """Return what is found in a trace. `wanted` is the rule that it should follow, if one is named."""
    spans = training_runs(trace)
    with np.errstate(all="ignore"):
        flaws = list(tables.check_lasting(trace)) if trace.steps else []
        runs = _examine_runs(trace, spans[:1] if flaws else spans, wanted)
    if not flaws:
        flaws = [flaw._replace(run=number) for number, run in enumerate(runs) for flaw in run.flaws]
    flaws += [Flaw("how-it-ran", None, text, is_fault=False) for text in trace.described["notes"]]
    is_judged = bool(spans[0].tables)
    flaws += filter(None, [ending_flaw(trace, len(spans) - 1, trace.steps - spans[-1].start, is_judged)])
    once = list(
        {(flaw.kind, flaw.place, flaw.place or flaw.step or flaw.message): flaw for flaw in flaws[::-1]}.values()
    )
    once.sort(key=flaws.index)
    faults = [flaw for flaw in once if flaw.is_fault]
    notes = [flaw for flaw in once if not flaw.is_fault]
    # A planner only looks at its world, and its backups are no steps.
    is_planned = ["world" in table for table in trace.described["tables"]]
    has_played = any(world != UNKNOWN for world in list(trace.observed)) and not (is_planned and all(is_planned))
    return Report(runs, faults, notes, trace.steps if has_played else None)


def _starts_workers(trace: Trace) -> bool:
    trees = [Code(trace, file, 0).tree for file in range(len(trace.described["files"]))]
    return bool(names_in(*trees) & {"Parallel", "Pool", "Process", "ProcessPoolExecutor"})


def _examine_runs(trace: Trace, spans: list[Span], wanted: str | None) -> list[RunReport]:
    if not spans[0].tables:
        return [RunReport(spans[0], doubt=_IN_WORKERS if _starts_workers(trace) else NO_TABLE)]
    sites = [trace.described["tables"][span.tables[0]]["site"] for span in spans]
    reports = []
    for place, span in enumerate(spans):
        run = Training(trace, span) if place < _WHOLE_RUNS else Training(trace, span, _STEPS_OF_LATER_RUNS)
        try:
            reports.append(examine_run(run, wanted, is_alone=len(spans) == 1))
        except Exception as error:  # one odd file must not cost a whole class its marks
            reports.append(RunReport(span, doubt=f"rl-tui failed while examining it ({error!r})"))
    # A short run says little, but the same statement may have shown its rule in another.
    told = {site for site, report in zip(sites, reports, strict=True) if report.fit and not report.doubt}
    for site, report in zip(sites, reports, strict=True):
        report.doubt = "" if site in told else report.doubt
    if any(report.fit and not report.is_bookkeeping for report in reports):
        for report in reports:
            if report.is_bookkeeping:
                report.fit = None
                report.doubt = ""
        while reports[-1].is_bookkeeping:  # the others keep their places, by which runs are numbered
            reports.pop()
    return reports


def examine_run(run: Training, wanted: str | None = None, is_alone: bool = False) -> RunReport:
    report = RunReport(run.span)
    if not len(run.stretch.writes):
        report.doubt = NO_TABLE
        report.is_bookkeeping = True
        return report
    is_healthy = _score(run, report)
    is_poor = report.score is not None and report.best is not None and not is_healthy and report.score < report.best / 2
    learner = Learner(run, is_poor, is_alone)
    report.flaws = _up_to_first_fault(learner.check())
    if not report.has_fault:
        report.fit = learner.fit
        report.doubt = learner.doubt
        is_followed = run.reads["pick"].any() or run.updates.terms.any()
        report.is_bookkeeping = not is_followed and (not learner.fit or _fills_a_list(run))
        report.is_bookkeeping |= learner.fit == ("td0", 1, 1) and not run.has_steps  # as with distances in a maze
    if report.fit and wanted and wanted not in (report.fit.rule, *learner.fitting):
        updates = run.updates.where(run.updates.terms > 0)
        code = Code.of(run.trace, updates.picked_at[0] if updates.size else run.update_site)
        report.flaws.append(intent.other_rule(code, report.fit.rule, wanted))
    if run.layout.has_actions and "world" not in run.table:
        played = acting.Acting(run)
        report.exploring = played.describe()
        report.flaws += [] if report.has_fault else _up_to_first_fault(_check_acting(played, learner, is_alone))
    return report


def _fills_a_list(run: Training) -> bool:
    """Tell whether its first writes go to the cells 0, 1, 2 and so on, as those of a smoothed curve do."""
    cells = [run.layout.parts(int(cell)) for cell in run.stretch.writes["cell"][:20]]
    return not run.has_steps and cells == [(place,) for place in range(len(cells))]


def _check_acting(played: acting.Acting, learner: Learner, is_alone: bool) -> Iterator[Flaw]:
    yield from habits.check_seeds(played.run)
    yield from acting.check_exploring(played)
    yield from acting.check_it_explores(played) if is_alone else ()
    yield from acting.check_greedy(played)
    yield from acting.check_habits(played)
    if learner.futures and "q-learning" in learner.fitting:  # wrong acting can leave an action unplayed too
        yield from targets.check_unplayable_actions(learner.futures)


def _up_to_first_fault(flaws: Iterable[Flaw]) -> list[Flaw]:
    """Return the notes before the first fault, and that fault. Whatever follows may only be an effect of it."""
    found = []
    for flaw in flaws:
        found.append(flaw)
        if flaw.is_fault:
            break
    return found


def discount_of(run: Training) -> float | None:
    updates = run.updates.where((run.updates.future_weight != 0) & (run.updates.future_row != run.updates.row))
    gamma = steady(updates.gamma)
    return gamma if gamma is not None and 0 < gamma <= 1 else None


def _score(run: Training, report: RunReport) -> bool | None:
    """Score the greedy policy where the world's probabilities are known, and tell whether that is healthy."""
    if "P" not in run.world or not run.layout.has_actions:
        return None
    seen = SeenWorld(run)
    if not seen.world.has_model:
        return None
    world = report.world = seen.world
    gamma = discount_of(run)
    report.score = merit(world, score_policy(world.model, seen.table(run.last_values).argmax(axis=1)))
    # Scores are not discounted, so the best one takes a long view. A shorter one is no sign of a bug.
    report.best = merit(world, solve(world, 0.99).score)
    within_reach = merit(world, solve(world, gamma).score) if gamma and 0.8 <= gamma < 0.99 else report.best
    return report.score >= healthy_from(world, within_reach)
