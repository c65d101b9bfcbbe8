"""Getting the step loop compiled while the app stays quick."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from rl_tui_agents import InputError, Run
from rl_tui_agents.engine.cache import awaits_caching

_FILL_CACHE = "import json, sys; from rl_tui_agents import *; Run(Settings.of(json.load(sys.stdin))).compile()"


class BackgroundCompiler:
    """Compiling is seconds of Python that would starve the screen, so another process fills numba's cache.

    A thread here then only has to load the result.
    """

    def __init__(self, on_error: Callable[[Exception], object]) -> None:
        self._on_error = on_error
        self._asked: set[object] = set()
        self._helpers: list[subprocess.Popen[bytes]] = []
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
                helper = subprocess.Popen(
                    [sys.executable, "-P", "-c", _FILL_CACHE],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,  # whatever fails there fails again below, and is shown
                )
                self._helpers.append(helper)
                with suppress(OSError, AttributeError):  # the screen comes first, where that can be said
                    os.setpriority(os.PRIO_PROCESS, helper.pid, 5)
                helper.communicate(json.dumps(run.settings.as_dict()).encode())
            if not self._stopped and (trouble := run.compile()):
                raise InputError(trouble)
        except Exception as error:
            self._on_error(error)
