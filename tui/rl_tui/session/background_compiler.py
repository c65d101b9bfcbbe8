"""Getting the step loop compiled while the app stays quick."""

import json
import threading
from collections.abc import Callable

from rl_tui_agents import InputError, Run
from rl_tui_agents.engine.cache import awaits_caching
from rl_tui_agents.processes.child import OWN_PYTHON, Child

_FILL_CACHE = "import json; from rl_tui_agents import *; Run(Settings.of(json.loads(input()))).compile()"


class BackgroundCompiler:
    """Compiling is seconds of Python that would starve the screen, so another process fills numba's cache.

    A thread here then only has to load the result.
    """

    def __init__(self, on_error: Callable[[Exception], object]) -> None:
        self._on_error = on_error
        self._asked: set[object] = set()
        self._helpers: list[Child] = []
        self._stopped = False

    def request(self, run: Run) -> None:
        if run.variant.is_compilable and not run.is_compiled and run.variant not in self._asked:
            self._asked.add(run.variant)
            threading.Thread(target=self.compile, args=(run,), name="rl-tui compiler", daemon=True).start()

    def stop(self) -> None:
        self._stopped = True
        for helper in self._helpers:
            helper.kill()

    def compile(self, run: Run) -> None:
        """Returns when it is done."""
        variant = run.variant
        try:
            if variant.is_compilable and variant.is_built_in and awaits_caching(variant.name):
                self._fill_cache(run)
            if not self._stopped and (trouble := run.compile()):
                raise InputError(trouble)
        except Exception as error:
            self._on_error(error)

    def _fill_cache(self, run: Run) -> None:
        """Compile in another process. Whatever fails there fails again in this one, and is shown."""
        helper = Child([*OWN_PYTHON, "-c", _FILL_CACHE])
        self._helpers.append(helper)
        helper.send(json.dumps(run.settings.as_dict()).encode() + b"\n")
        helper.wait()
        helper.answers.close()
