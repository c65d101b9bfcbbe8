"""How a script has ended, where that is a fault."""

import shlex

from rl_tui_agents.scripts.flaws import Flaw
from rl_tui_agents.scripts.trace import Trace

NOTHING_SEEN = "It ran, but no step in a world and no update of a table was seen."

_PACKAGES = {"gym": "gymnasium", "cv2": "opencv-python", "PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"}
_ADVICE = {
    "too many values to unpack (expected 4": (
        "Gymnasium's step returns five values: the state, the reward, terminated, truncated and info."
    ),
    "not enough values to unpack (expected 5": "The old gym's step returns four values.",
    "only integers, slices": "If the index is the first state: Gymnasium's reset returns a pair, the state and info.",
    "unhashable type: 'dict'": "If the key is the first state: Gymnasium's reset returns a pair, the state and info.",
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
    if module := (ending.get("missing") or "").partition(".")[0]:
        install = shlex.join([trace.python, "-m", "pip", "install", _PACKAGES.get(module, module)])
        advice = f"Install it with `{install}`, or name a Python that has it with --python."
    return Flaw(place, f"It stopped with {error.removesuffix('.')}. {advice}".strip(), steps, run=run)
