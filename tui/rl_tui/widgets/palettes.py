"""The styles of each meaning, for each kind of terminal. "on" starts a background.

Every ramp rises or falls steadily in brightness, so that it reads with any kind of colour blindness.
The hex colours are all in the 256-colour palette.
"""

from typing import NamedTuple


class Palette(NamedTuple):
    """The colours for one kind of terminal."""

    paper: str
    styles: dict[str, str]
    ramps: dict[str, str]  # backgrounds, from least to most


_MARKS = {
    "badge": "bold #000000 on #ffd75f",
    "written": "bold #000000 on #ff87d7",
    "read": "bold #000000 on #87d7ff",
    "agent": "bold #000000 on #ffd700",
    "won": "bold #000000 on #87ff87",
    "fell": "bold #ffffff on #d70000",
    "timed_out": "bold #000000 on #d787ff",
    "goal": "bold #ffffff on #00875f",
}

DARK = Palette(
    "#121212",
    _MARKS
    | {
        "text": "#d0d0d0",
        "dim": "#8a8a8a",
        "rule": "#444444",
        "strong": "bold #ffffff",
        "key": "bold #87d7ff",
        "good": "bold #5fd787",
        "bad": "bold #ff875f",
        "notice": "#ffd75f",
        "written_ink": "#ff87d7",
        "read_ink": "#87d7ff",
        "trail": "bold #ffd700",
        "cursor": "bold #000000 on #ffffff",
        "hole": "#005f87 on #000000",
    },
    {
        "values": "#005f87 #0087af #00afd7 #5fd7ff #afffff",
        "errors": "#3a3a3a #875f5f #af5f5f #d7875f #ffaf87 #ffd7d7",
        "visits": "#3a3a3a #5f5f87 #8787af #afafd7 #d7d7ff",
    },
)

LIGHT = Palette(
    "#ffffff",
    _MARKS
    | {
        "text": "#1c1c1c",
        "dim": "#626262",
        "rule": "#b2b2b2",
        "strong": "bold #000000",
        "key": "bold #005faf",
        "good": "bold #005f00",
        "bad": "bold #af0000",
        "notice": "#875f00",
        "written_ink": "#af0087",
        "read_ink": "#005faf",
        "trail": "bold #af5f00",
        "cursor": "bold #ffffff on #000000",
        "hole": "#5f87af on #1c1c1c",
    },
    {
        "values": "#d7ffff #afd7ff #87afff #5f87ff #005fd7",
        "errors": "#eeeeee #ffd7af #ffaf87 #d7875f #af5f00",
        "visits": "#eeeeee #d7d7ff #afafd7 #8787af #5f5f87",
    },
)

_MARKS_16 = {
    "badge": "black on bright_yellow",
    "written": "black on bright_magenta",
    "read": "black on bright_cyan",
    "agent": "black on bright_yellow",
    "won": "black on bright_green",
    "fell": "bold bright_white on red",
    "timed_out": "bold bright_white on magenta",
    "goal": "bold bright_white on green",
}

DARK_16 = Palette(
    "black",
    _MARKS_16
    | {
        "text": "white",
        "dim": "white",
        "rule": "bright_black",
        "strong": "bold bright_white",
        "key": "bold bright_cyan",
        "good": "bold bright_green",
        "bad": "bold bright_red",
        "notice": "bright_yellow",
        "written_ink": "bright_magenta",
        "read_ink": "bright_cyan",
        "trail": "bold bright_yellow",
        "cursor": "black on bright_white",
        "hole": "cyan on black",
    },
    {
        "values": "blue cyan cyan bright_cyan bright_white",
        "errors": "blue red magenta white bright_white",
        "visits": "blue magenta white bright_white",
    },
)

LIGHT_16 = Palette(
    "bright_white",
    _MARKS_16
    | {
        "text": "black",
        "dim": "black",
        "rule": "bright_black",
        "strong": "bold black",
        "key": "bold blue",
        "good": "bold green",
        "bad": "bold red",
        "notice": "magenta",
        "written_ink": "magenta",
        "read_ink": "blue",
        "trail": "bold red",
        "cursor": "bright_white on black",
        "hole": "cyan on black",
    },
    {"values": "white cyan blue", "errors": "white magenta red", "visits": "white magenta blue"},
)

NO_COLOUR = Palette(
    "default",
    dict.fromkeys(["text", "dim", "rule", "notice", "written_ink", "read_ink", "hole"], "default")
    | dict.fromkeys(["strong", "key", "good", "bad", "trail", "goal"], "bold default")
    | dict.fromkeys(["badge", "written", "cursor", "agent", "won", "fell", "timed_out"], "bold reverse default")
    | {"read": "bold underline default"},
    dict.fromkeys(["values", "errors", "visits"], "default default"),
)
