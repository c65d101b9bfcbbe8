"""Trying other settings on many seeds, so that the diagnosis offers only what it has seen to work."""

import math
from collections.abc import Callable
from statistics import median
from typing import Any

from rl_tui_agents.basics import InputError
from rl_tui_agents.diagnosis.health import Symptom, healthy_from, spell_score
from rl_tui_agents.diagnosis.seed_trials import FRESH_SEEDS, SEARCH_SEEDS, SEEDS, SeedTrials
from rl_tui_agents.planning.exact_scores import main_score
from rl_tui_agents.planning.optimum import solve
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings, configure, spell_options

_ENOUGH = 18  # healthy seeds; the search ends with the first remedy that has so many
_LEAST_GAIN = 3  # more healthy seeds than without it, or it could be luck
_MOST_HARMED = 3  # seeds that end clearly worse with it

STEP_BUDGET = 600_000_000
_PLAIN_STEP_COST = 20_000  # in compiled steps
_STEPS_AT_ONCE = 200_000

_LITTLE_EPSILON = 0.05
_LEARNING_SETTINGS = ("gamma", "alpha", "epsilon", "exploration", "ties", "initial_q")

Changes = tuple[tuple[str, Any], ...]  # the names of some settings, each with its new value


def _gives_up(hits: int, misses: int) -> bool:
    return misses >= 3 and misses > hits


class Trials(SeedTrials[Changes]):
    """New runs with the settings of one that went badly, and with changes to them."""

    def __init__(self, run: Run, is_wanted: Callable[[], bool]) -> None:
        self._run = run
        self._world = run.world
        self._is_wanted = is_wanted
        self._settings = trial_settings(run)
        self._usual = configure(algo=self._settings.algo, **self._settings.world_choices).as_dict()
        # A small γ lowers the optimum's own score, and is no reason to ask for less.
        self._best, self._best_gamma = max(
            (main_score(run.world, run.optimum.score), run.settings.gamma),
            (main_score(run.world, solve(run.world, self._usual["gamma"]).score), self._usual["gamma"]),
            key=lambda pair: pair[0],
        )
        super().__init__(healthy_from(run.world, self._best), STEP_BUDGET)

    def find_remedy(self) -> Symptom:
        as_it_is = self.scores((), SEARCH_SEEDS)
        if len(as_it_is) < SEEDS:
            detail = "Such runs are too long to repeat here. rl-tui compare --sweep tries other settings."
            return Symptom("untested", True, "No remedy was tried", detail)
        if self._run.users_agent:  # the user's own code is not run unasked, so Q-learning stands in for it
            detail = f"With the built-in Q-learning and these settings, {self._outcome(as_it_is)}. "
            detail += "rl-tui check compares your agent with a built-in rule."
            return Symptom("stand-in", True, "For comparison", detail)
        if self.hits(as_it_is) >= _ENOUGH:
            detail = f"Started afresh with the same settings, {self._outcome(as_it_is)}."
            return Symptom("unlucky", True, "The settings are not to blame", detail)
        best, tried = self._search(as_it_is)
        self.steps_left = STEP_BUDGET  # twenty runs with the best changes have fitted into this before
        fresh = self.scores(best, FRESH_SEEDS) if best else []
        if len(fresh) < SEEDS or self.hits(fresh) <= self.hits(as_it_is):
            detail = f"As it is, {self._outcome(as_it_is)}."
            if tried:
                detail += f" These did not clearly help: {'; '.join(spell_options(dict(each)) for each in tried)}."
            return Symptom("no-remedy", True, "No remedy was found", detail)
        detail = (
            f"With {spell_options(dict(best))}, {self._outcome(fresh)}. As it is, {self.hits(as_it_is)} of {SEEDS} "
            f"reach {spell_score(self._world, self.bar)}{self._median(as_it_is)}."
        )
        return Symptom("remedy", True, "A remedy, tried", detail)

    def clears_alpha(self) -> bool:
        """Tell whether the usual α was tried, and did no better on most seeds."""
        changes = self._differing({"alpha": self._usual["alpha"]})
        seeds = [seed for seed in SEARCH_SEEDS if (changes, seed) in self.known]
        no_better = [seed for seed in seeds if self.known[changes, seed] <= self.known[(), seed]]
        return bool(changes) and 2 * len(no_better) > len(seeds)

    def _search(self, as_it_is: list[float]) -> tuple[Changes, list[Changes]]:
        """Return the best changes, or none if nothing helps, and all the changes that were tried."""
        best: Changes = ()
        tried = []
        hits_needed = max(self.hits(as_it_is) + _LEAST_GAIN, SEEDS // 2)
        for changes in filter(None, dict.fromkeys(map(self._differing, self._candidates()))):
            try:
                scores = self.scores(changes, SEARCH_SEEDS, _gives_up)
            except InputError:  # this algorithm or world does not take them
                continue
            if len(scores) < SEEDS and self._must_stop():
                break
            tried.append(changes)
            harmed = sum(new < min(old, self.bar) for old, new in zip(as_it_is, scores, strict=False))
            if self.hits(scores) >= hits_needed and harmed <= _MOST_HARMED:
                best = changes
                hits_needed = self.hits(scores) + 1
                if hits_needed > _ENOUGH:
                    break
        return best, tried

    def _candidates(self) -> list[dict[str, Any]]:
        """Return the settings to try: single ones first, and the longest runs last."""
        usual = {name: self._usual[name] for name in _LEARNING_SETTINGS}
        own = {name: self._usual[name] for name in self._settings.own}
        exploring = {name: usual[name] for name in ("exploration", "epsilon")}
        highest = round(self._world.highest_return(self._settings.gamma), 6)
        can_start_high = math.isfinite(highest) and self._run.given_values is None
        optimism = {"initial_q": highest} if can_start_high and highest > (self._settings.initial_q or 0) else {}
        # High first values explore by themselves, and many random moves would end an episode before it got far.
        optimistic_and_greedy = optimism | {"epsilon": _LITTLE_EPSILON} if optimism else {}
        episodes = self._settings.episodes
        longer = {"episodes": self._usual["episodes"] if episodes < self._usual["episodes"] else 5 * episodes}
        return [
            {"ties": usual["ties"]},
            {"gamma": usual["gamma"]},
            {"alpha": usual["alpha"]},
            exploring,
            own,
            optimism,
            {"initial_q": usual["initial_q"]},
            exploring | {"alpha": usual["alpha"]},
            optimistic_and_greedy,
            usual | own,
            usual | own | optimism,
            usual | own | optimistic_and_greedy,
            longer,
            usual | own | longer,
            usual | own | optimistic_and_greedy | longer,
            usual | own | optimism | longer,
        ]

    def _differing(self, settings: dict[str, Any]) -> Changes:
        present = self._settings.as_dict()
        return tuple((name, value) for name, value in settings.items() if value != present[name])

    def _must_stop(self) -> bool:
        return self.steps_left <= 0 or not self._is_wanted()

    def train(self, change: Changes, seed: int) -> float | None:
        trial = Run(self._settings.changed(dict(change, seed=seed)), self._run.given_values)
        trial.compile(watching=False)
        cost = 1 if trial.is_fast else _PLAIN_STEP_COST
        if SEEDS * self._run.steps * cost > STEP_BUDGET:
            self.steps_left = 0
            return None
        while trial.episodes < trial.settings.episodes:
            if self._must_stop():
                return None
            before = trial.steps
            trial.advance(_STEPS_AT_ONCE // cost, trial.settings.episodes)
            self.steps_left -= cost * (trial.steps - before)
        self.steps_left -= self._world.n_states * self._world.max_steps  # scoring sweeps the states once a step
        return main_score(self._world, trial.score())

    def _outcome(self, scores: list[float]) -> str:
        bar = spell_score(self._world, self.bar)
        best = spell_score(self._world, self._best)
        gamma = "" if self._best_gamma == self._run.settings.gamma else f" at γ {self._best_gamma:g}"
        share = f"{self.hits(scores)} of {SEEDS} seeds"
        return f"{share} end at {bar} or more{self._median(scores)}, where the optimum{gamma} scores {best}"

    def _median(self, scores: list[float]) -> str:
        return f" (median {spell_score(self._world, median(scores))})"


def trial_settings(run: Run) -> Settings:
    """Return a run's settings as they stand, with any pinned α or ε."""
    return run.settings.changed(
        {**run.pins, "fed_by": None, "algo": "q-learning" if run.users_agent else run.settings.algo}
    )
