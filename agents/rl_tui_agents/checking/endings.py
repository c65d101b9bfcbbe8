"""How a script has ended, where that is a fault."""

import re
import shlex
from pathlib import Path

from rl_tui_agents.checking.code import Code
from rl_tui_agents.checking.findings import Finding
from rl_tui_agents.recording.recording import Recording

NOTHING_SEEN = "It ran, but no step in a world and no update of a table was seen."

# Only these are ever advised. Any other name may be the user's own, and a stranger's package may bear it too.
_SAME_NAME = (
    *("gymnasium", "imageio", "ipywidgets", "joblib", "matplotlib", "moviepy", "networkx", "numba", "numpy", "pandas"),
    *("plotly", "pygame", "scipy", "seaborn", "six", "tabulate", "tensorflow", "termcolor", "torch", "tqdm"),
)
_PACKAGES = {
    **{name: name for name in _SAME_NAME},
    **{"cv2": "opencv-python", "gym": "gymnasium", "PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"},
}
_NEEDS_A_PERSON = ("EOFError", "TclError")
_LAST_STEPS = 5000  # a script that ends this soon after an update was still learning
_ADVICE = {
    "too many values to unpack (expected 4": (
        "Gymnasium's step returns five values: the state, the reward, terminated, truncated and info."
    ),
    "not enough values to unpack (expected 5": "The old gym's step returns four values.",
    "only integers, slices": "If the index is the first state: Gymnasium's reset returns a pair, the state and info.",
    "unhashable type: 'dict'": "If the key is the first state: Gymnasium's reset returns a pair, the state and info.",
    "only 0-dimensional arrays can be": "Since numpy 2.4, an array of one number needs `.item()` to be a number.",
    "EOFError": "It asks for input, and gets none here.",
    "MemoryError": "It needs more memory than it may have.",
}


def ending_finding(recording: Recording, run: int = 0, steps: int = 0, is_judged: bool = False) -> Finding | None:
    """Return what there is to say of a script's end. `steps` are those of its last run.

    Once its learning `is_judged`, trouble that comes after that is only a note.
    """
    ending = recording.ending
    is_stopped_by_hand = ending.get("kind") == "stopped" and "seconds" not in ending
    if ending.get("kind", "finished") == "finished" or is_stopped_by_hand:
        return None
    place = Code(recording, ending["file"], ending["line"]).place if "line" in ending else None
    if ending["kind"] == "stopped":
        after = f"after {ending['seconds']:.3g} s and {recording.steps:,} steps"
        if is_judged:
            message = f"It was stopped {after}, and is judged on its learning so far."
            return Finding("stopped", None, message, is_fault=False, run=run)
        message = f"It was stopped {after}, before any learning could be judged. If it is slow, raise --timeout."
        return Finding("timed-out", place, message, steps, run=run)
    error = str(ending["error"]).removesuffix(".")
    advice = next((text for symptom, text in _ADVICE.items() if symptom in error), "")
    if module := ending.get("missing"):
        line = place.source if place else ""
        advice = missing_module_advice(module, line, recording.script.path.parent, recording.python)
    if is_judged and not was_learning(recording):
        message = f"After its learning, it stopped with {error}. {advice}".strip()
        return Finding("stopped-afterwards", place, message, steps, is_fault=False, run=run)
    return Finding("crashed", place, f"It stopped with {error}. {advice}".strip(), steps, run=run)


def was_learning(recording: Recording) -> bool:
    """Tell whether a script raised in a learner's loops over steps and episodes, and not for lack of a person."""
    if any(symptom in recording.ending["error"] for symptom in _NEEDS_A_PERSON):
        return False
    if "stack" not in recording.ending:  # it could not say where it was
        return max(table.last_step for table in recording.tables) > recording.steps - _LAST_STEPS
    sites = recording.described["sites"]
    loops = [sites[loop] for learner in recording.described["learners"] for loop in learner["loops"][:2]]
    return any(
        file == loop["file"] and loop["line"] <= line <= loop["last_line"]
        for file, line in recording.ending["stack"]
        for loop in loops
    )


def missing_module_advice(module: str, line: str, folder: Path, python: str) -> str:
    """Return what to do about a module that is not found. `line` is the import, and `folder` is the script's."""
    if module in _PACKAGES:
        install = shlex.join([python, "-m", "pip", "install", _PACKAGES[module]])
        return f"Install it with `{install}`, or name a Python that has it with --python."
    if module.partition(".")[0] in _PACKAGES:
        return f"The installed version of {module.partition('.')[0]} has no such module."
    for name in reversed(re.findall(r"\w+", line.partition("#")[0])):
        if name != module and (folder / f"{name}.py").is_file():
            return f"{name}.py is in this folder: import {name}."
    for above in folder.parents[:3]:
        if (above / f"{module}.py").is_file() or any((above / module).glob("*.py")):
            return f"It is in {above}: add that folder to PYTHONPATH."
    return "If it is your own file, put it in this folder. If it is a library, name a Python that has it with --python."
