"""The colours of each meaning, for each kind of terminal. In a style, "on" starts a background.

Blue is for values, yellow for what has just happened, green and red for good and bad, and grey for the rest.
Each table has five columns: dark and light in 256 colours, dark and light in 16 colours, and no colour.
"""

from typing import NamedTuple

DARK, LIGHT, DARK_16, LIGHT_16, NO_COLOUR = range(5)

PAPER = ("#121212", "#ffffff", "black", "bright_white", "default")

_REVERSE = "bold reverse default"
_UNDERLINE = "bold underline default"
_YELLOW = ("bold #000000 on #ffd787", "bold #000000 on #ffd75f", *["black on bright_yellow"] * 2, _REVERSE)
_YELLOW_INK = ("#ffd787", "#875f00", "bright_yellow", "magenta", "default")
_DEEP_BLUE = "bold #ffffff on #005f87"
_PALE_BLUE = "bold #000000 on #afd7ff"

STYLES = {
    "text": ("#d0d0d0", "#262626", "white", "black", "default"),
    "dim": ("#949494", "#626262", "white", "black", "default"),
    "rule": ("#444444", "#c6c6c6", "bright_black", "bright_black", "default"),
    "strong": ("bold #eeeeee", "bold #000000", "bold bright_white", "bold black", "bold default"),
    "key": ("bold #87afd7", "bold #005f87", "bold bright_cyan", "bold blue", "bold default"),
    "good": ("bold #87d787", "bold #005f00", "bold bright_green", "bold green", "bold default"),
    "bad": ("bold #ff8787", "bold #af0000", "bold bright_red", "bold red", "bold default"),
    "notice": _YELLOW_INK,
    "badge": ("bold #eeeeee on #444444", "bold #000000 on #dadada", "black on white", "black on white", _REVERSE),
    "written": _YELLOW,
    "read": (_DEEP_BLUE, _PALE_BLUE, "bold bright_white on blue", "black on bright_cyan", _UNDERLINE),
    "read_on_tile": (_PALE_BLUE, _DEEP_BLUE, "black on bright_cyan", "bold bright_white on blue", _UNDERLINE),
    "written_ink": _YELLOW_INK,
    "read_ink": ("#87afd7", "#005f87", "bright_cyan", "blue", "default"),
    "trail": ("bold #ffd787", "bold #875f00", "bold bright_yellow", "bold red", "bold default"),
    "cursor": ("#000000 on #eeeeee", "#ffffff on #262626", "black on bright_white", "bright_white on black", _REVERSE),
    "agent": _YELLOW,
    "won": (*["bold #000000 on #87d787"] * 2, *["black on bright_green"] * 2, _REVERSE),
    "fell": (*["bold #000000 on #ff8787"] * 2, *["bold bright_white on red"] * 2, _REVERSE),
}


class Paints(NamedTuple):
    """The colours of surfaces and lines."""

    ink: str  # of what is written on a tile
    faint_ink: str  # of what matters less there
    accent: str  # the agent's ring, and the tiles that an update has reached
    won: str
    fell: str
    cursor: str
    goal: str
    hazard: str  # a cliff, or an exit that is no goal
    wall: str
    level: str  # a line that marks the optimum
    grey: str  # a line or a bar that matters less, such as the score as it was played
    faint_grey: str  # a surface, such as the spread over seeds around a curve
    card: str  # a faint surface behind text
    series: tuple[str, ...]  # each agent's curve and route


# Without colour, a pixel is only there or not, and one of the paper's colour is not there.
PAINTS = {
    "ink": ("#ffffff", "#000000", "bright_white", "black", "default"),
    "faint_ink": ("#c6c6c6", "#444444", "white", "black", "default"),
    "accent": ("#ffd787", "#ffd75f", "bright_yellow", "yellow", "white"),
    "won": ("#87d787", "#5faf5f", "bright_green", "green", "white"),
    "fell": ("#ff8787", "#ff8787", "bright_red", "red", "white"),
    "cursor": ("#eeeeee", "#262626", "bright_white", "black", "white"),
    "goal": ("#5f875f", "#87d787", "green", "bright_green", "default"),
    "hazard": ("#875f5f", "#d78787", "red", "bright_red", "default"),
    "wall": ("#626262", "#626262", "white", "bright_black", "white"),
    "level": ("#5f875f", "#87af87", "green", "green", "white"),
    "grey": ("#808080", "#9e9e9e", "white", "bright_black", "white"),
    "faint_grey": ("#303030", "#e4e4e4", "blue", "white", "default"),
    "card": ("#262626", "#eeeeee", "black", "bright_white", "default"),
}

SERIES = (
    "#87d7ff #ff875f #d787d7 #afd787 #afafff #d7af87",
    "#005faf #d75f00 #875faf #5f8700 #008787 #af005f",
    "bright_cyan bright_red bright_magenta bright_green yellow bright_white",
    "blue red magenta green cyan black",
    "white",
)

# A ramp goes from least to most. It changes steadily in brightness, so that it reads with any kind of colour
# blindness, and it stays on one side of mid-grey, so that one ink reads on all of it.
RAMPS = {
    "values": (
        "#303030 #005f87 #005faf #0087af #0087d7",
        "#eeeeee #afd7ff #87d7ff #5fafd7 #5f87af",
        "bright_black blue bright_blue cyan",
        "white bright_cyan cyan bright_blue",
        "default default",
    ),
    "errors": (
        "#303030 #4e4e4e #875f5f #af5f5f #d75f5f",
        "#eeeeee #ffd7d7 #ffafaf #ff8787 #d78787",
        "bright_black magenta red",
        "white bright_magenta bright_red",
        "default default",
    ),
    "visits": (
        "#303030 #4e4e4e #5f5f87 #5f5faf #875fd7",
        "#eeeeee #d7d7ff #d7afff #afafff #af87ff",
        "bright_black blue magenta",
        "white bright_cyan bright_magenta",
        "default default",
    ),
}

# In true colour, dark and light have quieter ramps, with further shades blended between these.
TRUE_COLOUR_RAMPS = {
    "values": ("#2a2d33 #22446a #205786 #1e6ca3 #2484bd", "#ececee #c6def4 #a8cdee #85b9e4 #5fa2d9"),
    "errors": ("#2a2d33 #54363d #833f45 #b8504f", "#ececee #f5d5d0 #f0b0a6 #e58579"),
    "visits": ("#2a2d33 #3e3a5e #574b8c #7562bd", "#ececee #dcd8f2 #c3bbea #a598de"),
}
