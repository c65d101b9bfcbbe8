"""How a script has ended, where that is a fault."""

import re
import shlex
from pathlib import Path

from rl_tui_agents.scripts.flaws import Flaw
from rl_tui_agents.scripts.trace import Trace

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


def ending_flaw(trace: Trace, run: int, steps: int) -> Flaw | None:
    """`steps` are those of its last run."""
    ending = trace.ending
    if ending.get("kind", "finished") == "finished":
        return None
    place = trace.place(ending) if "line" in ending else None
    if ending["kind"] == "stopped":
        seconds = ending.get("seconds")
        message = (
            (
                f"It did not finish within {seconds:g} s, and was stopped here, after {trace.steps:,} steps. If it is "
                "only slow, raise --timeout."
            )
            if seconds
            else ""
        )
        return Flaw(place, message, steps, run=run) if seconds else None
    error = str(ending["error"])
    advice = next((text for sign, text in _ADVICE.items() if sign in error), "")
    if module := ending.get("missing"):
        advice = missing_module_advice(module, place.source if place else "", trace.script.path.parent, trace.python)
    return Flaw(place, f"It stopped with {error.removesuffix('.')}. {advice}".strip(), steps, run=run)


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
