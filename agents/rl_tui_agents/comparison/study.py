"""A comparison under way, in one process for each job."""

import os
import threading
from collections import deque
from contextlib import closing, suppress
from itertools import product

import numpy as np

from rl_tui_agents.algorithms import ALGORITHMS
from rl_tui_agents.basics import InputError
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import Trial, run_trial
from rl_tui_agents.comparison.variants import Variant
from rl_tui_agents.user_code.isolation import HANG_SECONDS, Helper, HelperEnded
from rl_tui_agents.worlds.environments import is_module_id, is_own_world

MOST_RUNS = 20_000
_WORTH_COMPILING = 150_000  # steps, if every episode were to last as long as it may


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _runs_user_code(variant: Variant) -> bool:
    """Tell whether the agent or the world is a user's own. An agent that plays for this one may be too."""
    settings = variant.settings
    is_own_agent = settings.algo not in ALGORITHMS or settings.fed_by is not None
    return is_own_agent or is_own_world(settings.env) or is_module_id(settings.env)


class Study:
    """The runs of a comparison: seeds 0 to `seeds` − 1 of each learner, and each planner once.

    A trial does not depend on the job that runs it. A variant that fails on a seed is given up, and the others go on.
    """

    def __init__(self, variants: list[Variant], seeds: int, jobs: int | None = None) -> None:
        self.variants = variants
        self.total = sum(1 if variant.planner else seeds for variant in variants)
        if self.total > MOST_RUNS:
            raise InputError(f"a comparison takes at most {MOST_RUNS:,} runs, not {self.total:,}")
        self.is_cancelled = False
        # Either every run is compiled or none is, so that the rows' times can be compared.
        learners = [variant.settings for variant in variants if not variant.planner]
        self._compiles = seeds * sum(each.episodes * each.world.max_steps for each in learners) > _WORTH_COMPILING
        runs = product(range(seeds), range(len(variants)))
        self._waiting = deque((seed, index) for seed, index in runs if seed == 0 or not variants[index].planner)
        self._trials: list[list[Trial]] = [[] for _ in variants]
        self._failures: list[list[tuple[int, str]]] = [[] for _ in variants]  # with their seeds
        self._helpers: list[Helper] = []
        jobs = min(jobs or usable_cores(), self.total)
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(jobs)]

    def start(self) -> "Study":
        for thread in self._threads:
            thread.start()
        return self

    @property
    def done(self) -> int:
        return sum(len(result) for result, failed in zip(self._trials, self._failures, strict=True) if not failed)

    @property
    def is_running(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def wait(self, seconds: float | None = None) -> "Study":
        for thread in self._threads:
            thread.join(seconds and seconds / len(self._threads))
        return self

    def cancel(self) -> None:
        """Stop every job, and keep the trials that have finished."""
        self.is_cancelled |= self.is_running
        for helper in self._helpers:
            helper.stop()

    def results(self) -> list[Result]:
        """Return a result for each variant. One that failed has no trials: the seeds it survived would flatter it."""
        results = []
        for variant, trials, failures in zip(self.variants, self._trials, self._failures, strict=True):
            if failures:
                seed, cause = min(failures)
                which = variant.label if variant.planner else f"{variant.label}, seed {seed}"
                results.append(Result.of(variant, [], f"{which}: {cause}"))
            else:
                results.append(Result.of(variant, sorted(trials, key=lambda trial: trial.seed)))
        return results

    def _work(self) -> None:
        """Run trials until none is waiting, with a new helper process whenever an agent has ended the last."""
        runs_user_code = any(map(_runs_user_code, self.variants))
        while self._waiting and not self.is_cancelled:
            helper = Helper(HANG_SECONDS, runs_user_code=runs_user_code)
            with closing(helper), suppress(IndexError):  # nothing is waiting
                self._helpers.append(helper)
                while not self.is_cancelled and self._try_next(helper):
                    pass

    def _try_next(self, helper: Helper) -> bool:
        """Run the next trial, and return whether the helper can go on."""
        seed, index = self._waiting.popleft()
        variant = self.variants[index]
        if self._failures[index]:
            return True
        values = variant.settings.as_dict() | {"seed": seed}
        try:
            answer = helper.call(run_trial, values, variant.planner, self._compiles)
        except HelperEnded as ending:
            if not self.is_cancelled:
                self._failures[index].append((seed, str(ending)))
            return False
        if isinstance(answer, Trial):
            # The seeds of a variant are marked at the same episodes, so thousands of trials can share one array.
            earlier = self._trials[index][:1]
            if earlier and np.array_equal(earlier[0].episodes, answer.episodes):
                answer = answer._replace(episodes=earlier[0].episodes)
            self._trials[index].append(answer)
        else:
            self._failures[index].append((seed, answer))
        return True
