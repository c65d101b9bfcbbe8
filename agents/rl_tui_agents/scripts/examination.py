"""Holding a script's trace against what must be true of any learner, with the root cause first."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import Floats
from rl_tui_agents.diagnosis.finding import fares, healthy_from
from rl_tui_agents.evaluation.exact import merit, score_policy
from rl_tui_agents.planning.value_iteration import solve
from rl_tui_agents.scripts.checks import acting, episodes, habits, intent, pairs, returns, tables, wiring
from rl_tui_agents.scripts.checks.futures import Futures
from rl_tui_agents.scripts.checks.late_targets import check_late_targets
from rl_tui_agents.scripts.checks.preferences import check_preferences
from rl_tui_agents.scripts.checks.replays import Replays
from rl_tui_agents.scripts.checks.returns import Fit
from rl_tui_agents.scripts.checks.traces import check_traces
from rl_tui_agents.scripts.checks.weights import Weights
from rl_tui_agents.scripts.endings import ending_flaw
from rl_tui_agents.scripts.flaws import Flaw
from rl_tui_agents.scripts.seen_worlds import SeenWorld
from rl_tui_agents.scripts.stretches import Span, training_runs
from rl_tui_agents.scripts.trace import Trace
from rl_tui_agents.scripts.training import Training
from rl_tui_agents.worlds.world import World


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
        values = {run.fit and getattr(run.fit, name) for run in self.runs}
        return values.pop() if len(values) == 1 else None


def examine(trace: Trace, wanted: str | None = None) -> Report:
    """`wanted` is the rule that it should follow, if one is named."""
    spans = training_runs(trace)
    with np.errstate(all="ignore"):
        flaws = list(tables.check_lasting(trace)) if trace.steps else []
        runs = [
            _Examination(Training(trace, span), wanted, len(spans) == 1).report
            for span in spans[: 1 if flaws else None]
        ]
    flaws += [flaw._replace(run=number) for number, run in enumerate(runs) for flaw in run.flaws if not flaws]
    flaws += [Flaw(None, text, is_fault=False) for text in trace.described["notes"]]
    flaws += filter(None, [ending_flaw(trace, len(spans) - 1, trace.steps - spans[-1].start)])
    once = list(
        {(flaw.place, flaw.is_fault, re.split(r"[.:\d]", flaw.message)[0]): flaw for flaw in flaws[::-1]}.values()
    )
    once.sort(key=flaws.index)
    faults = [flaw for flaw in once if flaw.is_fault]
    return Report(
        runs, faults, [flaw for flaw in once if not flaw.is_fault], trace.steps if trace.described["worlds"] else None
    )


def steady(values: Floats) -> float | None:
    """The one value that they all have, without the noise of rounding."""
    values = values[np.isfinite(values)]
    return float(f"{values[0]:.7g}") if len(values) and np.allclose(values, values[0], rtol=1e-6, atol=0) else None


def discount_of(run: Training) -> float | None:
    gamma = steady(run.form.gamma[run.goes_on & ~run.truncated & ~run.has_ended & (run.form.alpha != 0)])
    return gamma if gamma is not None and 0 <= gamma <= 1 else None


class _Examination:
    """Of one run. The checks go from causes to effects, and one that rests on another waits for that to pass."""

    def __init__(self, run: Training, wanted: str | None, is_alone: bool) -> None:
        self.run = run
        self.wanted = wanted
        self.is_alone = is_alone
        self.report = RunReport(run.span)
        self.flaws = self.report.flaws
        self.is_healthy: bool | None = None
        if not len(run.stretch.writes):
            self._without_updates()
        elif not run.layout.has_actions:
            self.report.doubt = "its table has no value for each state and action, and only such tables are checked"
        else:
            self.report.exploring = acting.describe_exploring(run)
            self._score()
            self._check()
            causes = wiring.check_unpacking(run) if self.report.has_fault or self.is_healthy is False else ()
            self.flaws[:] = [*causes, *(wiring.at_its_source(run, flaw) for flaw in self.flaws)]

    def _without_updates(self) -> None:
        run = self.run
        sites = [site for site in run.sites if "formula" in site and not site["is_constant"]]
        if len(run.stretch) < 20 or not sites:
            self.report.doubt = "no update of a table of values was seen"
            return
        message = (
            f"This update never runs, in {len(run.stretch):,} steps, so nothing is learned. Check what it stands "
            "under, and that it is called."
        )
        self.flaws.append(Flaw(run.trace.place(sites[0]), message, 1))

    def _score(self) -> None:
        seen = SeenWorld(self.run)
        if seen.world.has_model:
            report = self.report
            world = report.world = seen.world
            gamma = discount_of(self.run)
            report.score = merit(world, score_policy(world.model, seen.table(self.run.last_values).argmax(axis=1)))
            report.best = merit(world, solve(world, gamma if gamma and 0.8 <= gamma < 1 else 0.99).score)
            self.is_healthy = report.score >= healthy_from(world, report.best)

    @property
    def _is_poor(self) -> bool:
        """Whether it has plainly not learned, by its exact score or else by its later rewards."""
        report = self.report
        if report.world and report.world.counts_successes and report.score is not None and report.best:
            return report.score < report.best / 2
        reward = np.nan_to_num(self.run.reward if self.run.world else self.run.new - self.run.old)[self.run.is_training]
        is_whole = len(self.run.stretch) > self.run.span.last_update - self.run.span.start
        return not self.is_healthy and is_whole and not (reward[len(reward) // 2 :] > 0).any()

    def _check(self) -> None:
        run = self.run
        report = self.report
        self.flaws += tables.check_table(run)
        self.flaws += [] if report.has_fault else episodes.check_episodes(run)
        if report.has_fault:
            return
        has_traces = self._has_traces()
        is_late = not has_traces and (run.writes[run.goes_on] == 0).all() and run.writes.max() > 1
        report.fit = (
            None
            if has_traces or (pairs.writes_what_it_plays(run) and not is_late)
            else returns.fit_monte_carlo(run) or returns.fit_n_step(run)
        )
        if report.fit:
            if self.wanted not in (None, report.fit.rule):
                message = f"This is {ALGORITHMS[report.fit.rule].title}, not {ALGORITHMS[self.wanted or ''].title}."
                self.flaws.append(Flaw(run.trace.place(run.site_of_update(0)), message))
        elif is_late:
            self.flaws += check_late_targets(run, is_by_episode=True)
            report.doubt = "it updates after each episode, but not towards the returns of that episode"
        else:
            self._check_step_by_step(has_traces)
        repeats = list(acting.check_chance(run))
        self.flaws += repeats
        self.flaws += [] if any(flaw.is_fault for flaw in repeats) else acting.check_exploring(run, self.is_healthy)
        if not report.has_fault and (report.fit or not (run.new != run.old)[run.updated].any()):
            self.flaws += acting.check_greedy(run) if run.is_seen_whole else []
            self.flaws += [] if report.has_fault else habits.check_search(run, self._is_poor)
        if not report.has_fault and run.is_seen_whole:
            self.flaws += check_preferences(run)

    def _has_traces(self) -> bool:
        run = self.run
        sites = [run.sites[number] for number in np.unique(run.stretch.writes["site"]).astype(int).tolist()]
        formulas = run.trace.described["formulas"]
        in_bulk = np.unique(run.stretch.writes["site"][run.stretch.writes["cell"] < 0]).astype(int).tolist()
        is_named = any(part["hint"] == "trace" for site in sites for part in formulas[site["formula"]]["parts"])
        return is_named or any(not run.sites[number]["is_constant"] for number in in_bulk)

    def _check_step_by_step(self, has_traces: bool) -> None:
        run = self.run
        report = self.report
        if not has_traces:
            self.flaws += pairs.check_pairs(run)
        if not report.has_fault and not pairs.writes_what_it_plays(run):
            is_waiting = (run.writes[run.is_first & run.goes_on & run.is_training] == 0).all()  # as n-step rules do
            if not has_traces:
                self.flaws += check_late_targets(run, is_by_episode=False) if is_waiting else pairs.unexplained_row(run)
            report.doubt = "its updates are not of the pair just played" if len(run.updated) else _BLANK
            if not (report.has_fault or has_traces or returns.waiting_updates(run)):
                self._check_replays(Replays(run, writes_of_the_step_too=True))
            return
        if not (report.has_fault or report.doubt):
            self.flaws += episodes.check_every_step_is_learned(run, self.is_healthy)
        if not (report.has_fault or report.doubt):
            self._check_rule(Futures(run), has_traces)
        if report.fit and not report.has_fault:
            self.flaws += check_traces(run, report.fit.gamma) if has_traces else []
            if report.fit.rule == "dyna-q" and (replays := Replays(run, writes_of_the_step_too=False)).are_replays:
                self.flaws += replays.check()

    def _check_replays(self, replays: Replays) -> None:
        """For a script that learns from its memory alone."""
        if replays.are_replays and replays.are_all_of_the_past and self.run.world and self.run.is_seen_whole:
            self.flaws += replays.check()
            gamma = steady(replays.form.gamma[replays.form.gamma != 0])
            if replays.is_by_the_highest and gamma is not None and 0 < gamma <= 1:
                self.report.fit = Fit("q-learning", steady(replays.form.alpha), gamma)
                self.report.doubt = ""

    def _check_rule(self, futures: Futures, has_traces: bool) -> None:
        run = self.run
        report = self.report
        weights = Weights(run, has_traces, self.is_healthy)
        found = list(weights.check())
        is_sound = not any(flaw.is_fault for flaw in found) and bool(np.nan_to_num(run.form.alpha).any())
        is_hidden = not (futures.rules and (is_sound or futures.is_plain)) and run.is_seen_whole
        if is_hidden and (fit := returns.fit_one_step(futures)) and 0 < (fit.gamma or 0) <= 1:
            report.fit = fit
            return
        self.flaws += found if futures.rules or futures.is_plain or is_sound else []
        if report.has_fault:
            return
        if not futures.is_telling.any() and is_sound:
            text = " ".join(part["text"] for part in futures.parts(int(run.updated[0])))
            report.fit = self._fit("q-learning", has_traces) if "max(" in text and len(run.layout.slots) == 1 else None
            report.doubt = _BLANK
        elif not run.is_seen_whole:
            report.doubt = "its table also changes in a way that could not be followed"
        elif futures.rules and is_sound:
            rule = self.wanted if self.wanted in futures.rules else futures.rules[0]
            assert rule
            report.fit = self._fit(rule, has_traces)
            self.flaws += intent.check_intent(futures, rule, self.wanted, self.is_alone)
        else:
            self.flaws += futures.check() if is_sound and futures.is_telling.any() else []
            report.doubt = "its updates fit no rule that is known here"
        if is_sound and not report.has_fault:
            self.flaws += habits.check_endings(futures, self.is_healthy)

    def _fit(self, rule: str, has_traces: bool) -> Fit:
        run = self.run
        plans = rule == "q-learning" and run.writes[run.is_updated].mean() > 1.5
        family = (
            {"sarsa": "sarsa-lambda", "q-learning": "q-lambda"}.get(rule, rule)
            if has_traces
            else "dyna-q"
            if plans
            else rule
        )
        alpha = run.form.alpha[run.goes_on]
        return Fit(family, steady(alpha[alpha != 0]), discount_of(run))


_BLANK = "its values never came to differ, and a table of equal values fits every rule"
