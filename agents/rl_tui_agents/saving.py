"""Saving and opening a single run from Python. The files are the app's own.

`saved_runs` is imported only when it is needed. It brings in the checks of scripts, which would slow every start.
"""

from pathlib import Path

from rl_tui_agents.basics import InputError
from rl_tui_agents.files import expand
from rl_tui_agents.storage.archive import refuse_other_file
from rl_tui_agents.timeline.history import History
from rl_tui_agents.timeline.timeline import Change, Kind, Timeline
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.run import Run
from rl_tui_agents.user_code.objects import class_name_in, class_of, is_object_name, keep


def save(run: Run, path: str | Path) -> None:
    """Save a run with what was pinned or played by hand, so that the app can go back through all of it."""
    from rl_tui_agents.storage import saved_runs

    if not isinstance(run, Run):
        raise InputError(f"save needs a run, not a {type(run).__name__}")
    file = expand(path)
    timeline = Timeline(run)
    if run.steps:
        timeline.checkpoints.insert(0, Run(run.versions[0], run.given_values, asleep=True).checkpoint())
    timeline.changes = [Change(step, Kind(kind), value) for (step, kind), value in run.steering.items()]
    timeline.changes.sort(key=lambda change: change.step)
    timeline.budget = max(timeline.budget, run.episodes)
    algo = run.settings.algo
    workspace = Workspace(run.settings.as_choices(), algo, {algo: History(timeline)}, paused=True)
    try:
        refuse_other_file(file)
        saved_runs.save(workspace, file)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror or error}") from None


def load(path: str | Path, *code: object) -> Run:
    """Open a saved run. `code` is the user's own that made it: a class, an object, or a file's or module's name."""
    from rl_tui_agents.storage import saved_runs

    file = expand(path)
    names = [str(each) for each in code if isinstance(each, str | Path)]
    for name in filter(is_object_name, saved_runs.code_in(file)):
        for each in code:
            if class_of(each).__name__ == class_name_in(name):
                keep(each, name)
    timeline = saved_runs.load(file, names).timeline
    timeline.wake()
    timeline.advance(timeline.to_replay)  # a user's agent is not plain data, so it learns it all again
    if timeline.left_the_saved_run:
        raise InputError(f"{file} was saved with other values than this agent now learns; give the same code as then")
    run = timeline.learner
    run.steering = {(step, kind): value for step, kind, value in timeline.changes if step <= run.steps}
    return run
