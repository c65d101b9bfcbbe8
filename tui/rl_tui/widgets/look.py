"""Colours, by what they mean."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from rich.color import Color, blend_rgb
from rich.style import Style
from textual.theme import Theme


@dataclass(frozen=True, eq=False)
class Look:
    text: Style
    dim: Style
    rule: Style
    strong: Style
    key: Style
    good: Style
    bad: Style
    notice: Style
    badge: Style
    curve: Style

    written: Style  # the cell just updated, and its term in the formula
    read: Style  # a cell in the target
    written_ink: Style
    read_ink: Style
    trail: Style
    cursor: Style

    agent: Style
    won: Style
    fell: Style
    timed_out: Style
    hole: Style
    goal: Style
    values: tuple[Style, ...]  # ramps, from least to most
    errors: tuple[Style, ...]
    visits: tuple[Style, ...]

    theme: Theme


@cache
def faded(style: Style) -> Style:
    """For what a tile shows in passing."""
    assert style.color
    assert style.bgcolor
    ink = blend_rgb(style.color.get_truecolor(), style.bgcolor.get_truecolor(), 0.42)
    return style + Style(color=ink.hex, bold=False)


@cache
def bold(style: Style) -> Style:
    return style + Style(bold=True)


@cache
def lower_edge(tile: Style, background: Style) -> Style:
    """For a half block that continues a tile."""
    return Style(color=tile.bgcolor, bgcolor=background.bgcolor)


def _ramp(stops: str, between: int) -> tuple[Style, ...]:
    """The stops are colours of the 256-colour palette; true colour adds shades between them."""
    colours = [Color.parse(stop).get_truecolor() for stop in stops.split()]
    shades = [
        blend_rgb(low, high, part / (between + 1))
        for low, high in pairwise(colours)
        for part in range(between + 1)
    ]
    return tuple(
        Style.parse(
            f"{'#000000' if 0.3 * r + 0.59 * g + 0.11 * b > 118 else '#eeeeee'} on #{r:02x}{g:02x}{b:02x}"
        )
        for r, g, b in [*shades, colours[-1]]
    )


@cache
def make_look(true_colour: bool) -> Look:
    paper, between = "#121212", 2 if true_colour else 0

    def ink(style: str) -> Style:
        return Style.parse(f"{style} on {paper}")

    return Look(
        text=ink("#d0d0d0"),
        dim=ink("#8a8a8a"),
        rule=ink("#444444"),
        strong=ink("bold #ffffff"),
        key=ink("bold #87d7ff"),
        good=ink("bold #5fd787"),
        bad=ink("bold #ff875f"),
        notice=ink("#ffd75f"),
        badge=Style.parse("bold #000000 on #ffd75f"),
        curve=ink("#87d7ff"),
        written=Style.parse("bold #000000 on #ff87d7"),
        read=Style.parse("bold #000000 on #87d7ff"),
        written_ink=ink("#ff87d7"),
        read_ink=ink("#87d7ff"),
        trail=ink("bold #ffd700"),
        cursor=Style.parse("bold #000000 on #ffffff"),
        agent=Style.parse("bold #000000 on #ffd700"),
        won=Style.parse("bold #000000 on #87ff87"),
        fell=Style.parse("bold #ffffff on #d70000"),
        timed_out=Style.parse("bold #000000 on #d787ff"),
        hole=Style.parse("#005f87 on #000000"),
        goal=Style.parse("bold #ffffff on #00875f"),
        values=_ramp("#005f87 #0087af #00afd7 #5fd7ff #afffff", between),
        errors=_ramp("#3a3a3a #875f5f #af5f5f #d7875f #ffaf87 #ffd7d7", between),
        visits=_ramp("#3a3a3a #5f5f87 #8787af #afafd7 #d7d7ff", between),
        theme=Theme(
            "rl-tui",
            primary="#87d7ff",
            accent="#ffd75f",
            foreground="#d0d0d0",
            background=paper,
            surface=paper,
            panel=paper,
            error="#ff875f",
            variables={"block-cursor-foreground": "#000000", "block-cursor-background": "#87d7ff"},
        ),
    )
