"""A process that runs trials: settings come in on stdin, and trials go out on stdout, until stdin closes."""

import os
import pickle
import queue
import sys
import threading
from typing import Any

from rl_tui_agents.algorithms.agent_files import forget_files
from rl_tui_agents.basics import InputError
from rl_tui_agents.comparison.trial import measure
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.training.statistics import Scorer


def _listen(tasks: queue.SimpleQueue[dict[str, Any]]) -> None:
    """On a thread, so that this process ends with its parent even in the middle of a trial."""
    try:
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def main() -> None:
    answers, scorer, tasks = os.fdopen(os.dup(1), "wb"), Scorer(), queue.SimpleQueue[dict[str, Any]]()
    os.dup2(2, 1)  # what a user's agent prints must not get among the answers
    if hasattr(os, "nice"):
        os.nice(5)  # the screen comes first
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    while True:
        answer: object
        try:
            forget_files()  # or what an agent keeps in its module would pass from seed to seed
            run = Run(Settings.of(tasks.get()))
            run.compile()
            answer = measure(run.train(), scorer)
        except Exception as error:
            answer = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
