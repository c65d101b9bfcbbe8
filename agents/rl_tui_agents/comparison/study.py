"""A comparison under way, in one process for each job."""

import os
import threading
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, wait

from pebble import ProcessExpired

from rl_tui_agents.basics import InputError
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import Trial, run_trial
from rl_tui_agents.comparison.variants import Variant
from rl_tui_agents.user_code.isolation import Helpers

MOST_RUNS = 20_000
HANG_SECONDS = 10.0  # for one call to a user's agent or world
_CANCEL_SECONDS = 0.05


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Study:
    """Runs seeds 0 to `seeds` − 1 of each variant. A trial does not depend on the job that runs it.

    A variant that fails on a seed is given up, and the others go on.
    """

    def __init__(self, variants: list[Variant], seeds: int, jobs: int | None = None) -> None:
        self.variants = variants
        self.total = len(variants) * seeds
        if self.total > MOST_RUNS:
            raise InputError(f"a comparison takes at most {MOST_RUNS:,} runs, not {self.total:,}")
        self.is_cancelled = False
        self._jobs = min(jobs or usable_cores(), self.total)
        self._waiting = deque((index, seed) for seed in range(seeds) for index in range(len(variants)))
        self._trials: list[list[Trial]] = [[] for _ in variants]
        self._failures: list[list[tuple[int, str]]] = [[] for _ in variants]  # with their seeds
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> "Study":
        self._helpers = Helpers(self._jobs, HANG_SECONDS)
        self._thread.start()
        return self

    @property
    def done(self) -> int:
        return sum(
            len(result) for result, failed in zip(self._trials, self._failures, strict=True) if not failed
        )

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> "Study":
        self._thread.join(seconds)
        return self

    def cancel(self) -> None:
        """What has finished is kept."""
        self.is_cancelled |= self.is_running

    def results(self) -> list[Result]:
        """A variant that failed has no trials: the seeds that it survived would flatter it."""
        results = []
        for variant, trials, failures in zip(self.variants, self._trials, self._failures, strict=True):
            if failures:
                seed, cause = min(failures)
                results.append(Result(*variant, [], f"{variant.label}, seed {seed}: {cause}"))
            else:
                results.append(Result(*variant, sorted(trials, key=lambda trial: trial.seed)))
        return results

    def _run(self) -> None:
        under_way: dict[Future[Trial | str], tuple[int, int]] = {}
        try:
            while (self._waiting or under_way) and not self.is_cancelled:
                while self._waiting and len(under_way) < self._jobs:
                    index, seed = self._waiting.popleft()
                    if not self._failures[index]:
                        values = self.variants[index].settings.as_dict() | {"seed": seed}
                        under_way[self._helpers.pool.schedule(run_trial, [values])] = (index, seed)
                for future in wait(under_way, _CANCEL_SECONDS, FIRST_COMPLETED).done:
                    self._collect(future, *under_way.pop(future))
        finally:
            self._helpers.stop()

    def _collect(self, future: Future[Trial | str], index: int, seed: int) -> None:
        try:
            answer = future.result()
        except ProcessExpired as ending:
            answer = self._helpers.why_it_ended(ending)
        except BaseException as error:  # whatever the helper raised, even a KeyboardInterrupt
            answer = f"{type(error).__name__}: {error}"
        if isinstance(answer, Trial):
            self._trials[index].append(answer)
        else:
            self._failures[index].append((seed, answer))
