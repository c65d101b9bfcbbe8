"""Getting the step loop compiled while the app stays quick."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from rl_tui.lessons import Lesson
from rl_tui_agents import InputError, Run, Settings
from rl_tui_agents.comparison.study import usable_cores
from rl_tui_agents.engine.cache import awaits_caching
from rl_tui_agents.user_code.isolation import Helper

INTERPRETED_SPEED = 1_000  # steps a second that plain Python takes in its stride


def _compile_in_helper(settings: dict[str, Any], watching: bool) -> None:
    Run(Settings.of(settings)).compile(watching)


class BackgroundCompiler:
    """Fills numba's cache in other processes, since compiling is seconds of Python that would starve the screen."""

    def __init__(self, on_error: Callable[[Exception], object], on_change: Callable[[], object] = lambda: None) -> None:
        """Both callbacks are called on other threads. `on_change` says that `is_busy` may have changed."""
        self._on_error = on_error
        self._on_change = on_change
        self._requested: set[object] = set()
        self._lesson: Lesson | None = None
        self._under_way: list[str] = []  # the names of the loops
        self._free_cores = threading.Semaphore(usable_cores())
        self._helpers: list[Helper] = []
        self._is_stopped = False

    @property
    def is_busy(self) -> bool:
        """Whether a loop is being compiled. Loading one from the cache does not count."""
        return bool(self._under_way)

    def prepare(self, lesson: Lesson) -> None:
        """Start on every loop that a lesson will need, in the order of its captions."""
        if lesson is self._lesson:
            return
        self._lesson = lesson
        for caption in lesson.captions:
            travels = len(caption.route) > caption.stops_before
            is_fast = travels and (caption.speed is None or caption.speed > INTERPRETED_SPEED)
            if is_fast or caption.seeds:
                for settings in caption.agents:
                    self.request(Run(settings), watching=is_fast)

    def request(self, run: Run, watching: bool = True) -> None:
        """Start to compile the run's loop. A comparison's jobs use the loop that is not `watching` for breakpoints."""
        is_ready = watching and run.is_compiled
        if run.variant.is_compilable and not is_ready and (run.variant, watching) not in self._requested:
            self._requested.add((run.variant, watching))
            threading.Thread(target=self.compile, args=(run, watching), name="rl-tui compiler", daemon=True).start()

    def stop(self) -> None:
        self._is_stopped = True
        for helper in self._helpers:
            helper.stop()

    def compile(self, run: Run, watching: bool = True) -> None:
        """Compile the run's loop, and return when that is done."""
        build = run.variant if watching else run.variant.lean
        if not build.is_compilable:
            return
        is_to_be_cached = build.is_built_in and awaits_caching(build.name)
        is_slow = is_to_be_cached or not build.is_built_in
        if is_slow:
            self._under_way.append(build.name)
            self._on_change()
        try:
            if is_to_be_cached:
                self._fill_cache(run, watching)
            if watching and not self._is_stopped and (trouble := run.compile()):
                raise InputError(trouble)
        except Exception as error:
            self._on_error(error)
        if is_slow:
            self._under_way.remove(build.name)
            self._on_change()

    def _fill_cache(self, run: Run, watching: bool) -> None:
        """Compile in another process. Whatever fails there fails again where the loop is used, and is shown."""
        with self._free_cores:
            if self._is_stopped:
                return
            with closing(Helper()) as helper, suppress(Exception):
                self._helpers.append(helper)
                helper.call(_compile_in_helper, run.settings.as_dict(), watching)
