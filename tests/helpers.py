import numpy as np

from rl_tui.control.session import Session
from rl_tui_agents import Run, configure
from rl_tui_agents.debugging.workspace import Workspace

LEFT, DOWN, RIGHT, UP = range(4)


def make_run(preset=None, q=None, **settings):
    return Run(configure(preset, **settings), q)


def make_session(speed=None, paused=False, **settings):
    workspace = Workspace.fresh(**settings)
    workspace.speed, workspace.paused = speed, paused
    return Session(workspace)


def fingerprint(run):
    """Everything that a run is, in a form that compares exactly."""
    checkpoint, points = run.checkpoint(), run.now["curve_points"]
    arrays = checkpoint.arrays | {
        f"curve {name}": part[:points] for name, part in run.curve._asdict().items()
    }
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
