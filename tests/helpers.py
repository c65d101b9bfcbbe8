from unittest import mock

import numpy as np

from rl_tui.session.session import Session
from rl_tui_agents import Run, configure
from rl_tui_agents.engine import compilation
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.loop import run_episodes
from rl_tui_agents.training.watch import Unwatched

LEFT, DOWN, RIGHT, UP = range(4)


def make_run(preset=None, q=None, **settings):
    return Run(configure(preset, **settings), q)


def make_session(speed=None, paused=False, **settings):
    workspace = Workspace.fresh(**settings)
    workspace.speed, workspace.paused = speed, paused
    return Session(workspace)


def plain_python():
    """Inside, no run finds its machine code."""
    return mock.patch("rl_tui_agents.training.run.compiled_loop", return_value=None)


def cache_lean_loop(run):
    """Fill the cache for the processes that a test starts. Each would first compile what this one has done already."""
    with mock.patch.dict(compilation._compiled, clear=True):
        compilation.compile_loop(run.variant.lean, run_episodes, run._arguments(Unwatched(), 0, 0))


def fingerprint(run):
    """Everything that a run is, in a form that compares exactly."""
    checkpoint, points = run.checkpoint(), run.now["curve_points"]
    arrays = checkpoint.arrays | {f"curve {name}": part[:points] for name, part in run.records.curve._asdict().items()}
    return {name: _exactly(array) for name, array in arrays.items()} | {"generators": checkpoint.generators}


def _exactly(array):
    fields = [array[name] for name in array.dtype.names] if array.dtype.names else [array]
    return [np.ascontiguousarray(field).tobytes() for field in fields]


class Draws:
    """A generator that gives the draws it was told to."""

    def __init__(self, *draws):
        self.draws = list(draws)

    def random(self, dtype=None):
        return self.draws.pop(0)


PLAIN_AGENT = """
import numpy as np


class Mine:
    def __init__(self, n_states, n_actions, gamma, rng):
        self.q = np.zeros((n_states, n_actions))
        self.gamma, self.rng = gamma, rng

    def act(self, state, epsilon):
        if self.rng.random() < epsilon:
            return self.rng.integers(4)
        return self.q[state].argmax()

    def learn(self, state, action, reward, next_state, next_action, terminated, truncated, alpha):
        future = 0 if terminated else self.q[next_state].max()
        self.q[state, action] += alpha * (reward + self.gamma * future - self.q[state, action])
        pass
"""


def write_agent(folder, *edits, name="mine.py"):
    """Q-learning as a student writes it, with some text replaced. Line 18 is `pass`."""
    source = PLAIN_AGENT
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    (folder / name).write_text(source, encoding="utf-8")
    return str(folder / name)
