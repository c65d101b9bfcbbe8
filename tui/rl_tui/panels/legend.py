"""Names for several agents that fit a width, and still tell them apart."""

import re

from rl_tui.drawing.canvas import Canvas
from rl_tui.text_width import shorten, text_width
from rl_tui.wording import in_short

_LONGEST_NAME = 28
_WIDTH_FOR_NAMES = 50  # a narrower chart gives each curve only its number
_GREEK_SETTING = re.compile(r"([αεγλ]) ")  # after a curve's number, "1 ε 0" would be hard to read
_BEFORE_SETTINGS = re.compile(r" (?=[\w-]+=)|$")  # splits "Expected SARSA α=0.1 ε=0" before the α


def _shorten_algorithm(name: str, width: int) -> str:
    """Return the name with its algorithm cut short, since two agents may differ only in their settings."""
    algorithm, settings = _BEFORE_SETTINGS.split(name, maxsplit=1)
    room = width - text_width(settings) - 1
    if settings and room >= 4:
        return f"{shorten(algorithm, room)} {settings}"
    return shorten(name, width)


def fitted_names(labels: list[str], width: int) -> list[str]:
    """Return a name for each agent within the width. If two would be cut to read alike, all are empty."""
    names = [_GREEK_SETTING.sub(r"\1=", name) for name in in_short(labels)]
    for cut in (_shorten_algorithm, lambda name, width: shorten(name, width, tail=width * 2 // 3)):
        fitted = [cut(name, width) for name in names]
        if len(set(fitted)) == len(set(names)):
            return fitted
    return [""] * len(names)


def curve_names(labels: list[str], canvas: Canvas) -> list[str]:
    """Return each curve's number, with its name too where the chart can spare the room."""
    room = min(_LONGEST_NAME, canvas.width // 4)
    names = fitted_names(labels, room) if canvas.width >= _WIDTH_FOR_NAMES else [""] * len(labels)
    return [canvas.look.spell(f"{number} {name}".strip()) for number, name in enumerate(names, start=1)]
