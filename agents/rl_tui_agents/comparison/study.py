"""A comparison under way, in one process for each job."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress

from rl_tui_agents.basics import InputError
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import Trial
from rl_tui_agents.comparison.variants import Variant

MOST_RUNS = 20_000


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Study:
    """Runs seeds 0 to `seeds` − 1 of each variant. A trial does not depend on the job that runs it."""

    def __init__(self, variants: list[Variant], seeds: int, jobs: int | None = None) -> None:
        self.variants, self.total = variants, len(variants) * seeds
        if self.total > MOST_RUNS:
            raise InputError(f"a comparison takes at most {MOST_RUNS:,} runs, not {self.total:,}")
        self.failure, self.is_cancelled = "", False
        self._jobs = min(jobs or usable_cores(), self.total)
        self._waiting = deque((index, seed) for seed in range(seeds) for index in range(len(variants)))
        self._trials: list[list[Trial]] = [[] for _ in variants]
        self._helpers: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []

    def start(self) -> "Study":
        self._threads = [threading.Thread(target=self._employ, daemon=True) for _ in range(self._jobs)]
        for thread in self._threads:
            thread.start()
        return self

    @property
    def done(self) -> int:
        return sum(map(len, self._trials))

    @property
    def is_running(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def wait(self, seconds: float | None = None) -> "Study":
        for thread in self._threads:
            thread.join(seconds and seconds / len(self._threads))
        return self

    def cancel(self) -> None:
        """What has finished is kept."""
        self.is_cancelled = self.done < self.total
        self._waiting.clear()
        for helper in list(self._helpers):
            helper.kill()

    def results(self) -> list[Result]:
        return [
            Result(*variant, sorted(trials, key=lambda trial: trial.seed))
            for variant, trials in zip(self.variants, self._trials, strict=True)
        ]

    def _employ(self) -> None:
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(
                [sys.executable, "-P", "-m", "rl_tui_agents.comparison.helper"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl+C is for the parent
            ) as helper,
        ):
            self._helpers.append(helper)
            with suppress(IndexError):  # nothing is waiting
                while True:
                    self._run_trial(helper, *self._waiting.popleft())

    def _run_trial(self, helper: subprocess.Popen[bytes], index: int, seed: int) -> None:
        assert helper.stdin
        assert helper.stdout
        try:
            pickle.dump(self.variants[index].settings.as_dict() | {"seed": seed}, helper.stdin)
            helper.stdin.flush()
            answer = pickle.load(helper.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            answer = "its process ended"
        if isinstance(answer, Trial):
            self._trials[index].append(answer)
        elif not self.is_cancelled:
            self.failure = f"{self.variants[index].label}, seed {seed}: {answer}"
            self.cancel()
