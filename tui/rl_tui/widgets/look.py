"""How things look on this terminal: styles by what they mean, and the spelling of Greek letters."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from rich.color import Color, ColorSystem, ColorType, blend_rgb
from rich.style import Style
from rich.text import Span, Text
from textual.theme import Theme

from rl_tui.terminal.ascii import spell_out
from rl_tui.widgets import palettes


@dataclass(frozen=True, eq=False)
class Look:
    """The styles in use, by meaning."""

    text: Style
    dim: Style
    rule: Style
    strong: Style
    key: Style
    good: Style
    bad: Style
    notice: Style
    badge: Style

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
    is_light: bool
    has_colour: bool
    ascii_only: bool

    @property
    def curve(self) -> Style:
        return self.read_ink

    @property
    def becomes(self) -> str:
        return "->" if self.ascii_only else "→"

    @property
    def plus_minus(self) -> str:
        return "~" if self.ascii_only else "±"

    def series(self, index: int) -> Style:
        """For one of several curves. Each also has its number at its end."""
        return (self.read_ink, self.notice, self.written_ink, self.strong, self.bad, self.good)[index % 6]

    def spell(self, text: str) -> str:
        return spell_out(text) if self.ascii_only else text

    def spell_text(self, text: Text) -> Text:
        if not self.ascii_only:
            return text
        plain = text.plain
        spans = [
            Span(len(spell_out(plain[:start])), len(spell_out(plain[:end])), style) for start, end, style in text.spans
        ]
        return Text(spell_out(plain), text.style, spans=spans)


@cache
def faded(style: Style) -> Style:
    """For what a tile shows in passing."""
    if not (style.color and style.bgcolor and style.bgcolor.type == ColorType.TRUECOLOR):
        return style + Style(bold=False)
    ink = blend_rgb(style.color.get_truecolor(), style.bgcolor.get_truecolor(), 0.42)
    return style + Style(color=ink.hex, bold=False)


@cache
def bold(style: Style) -> Style:
    # Many terminals take bold black for grey.
    return style if style.color and style.color.name == "black" else style + Style(bold=True)


@cache
def lower_edge(tile: Style, background: Style) -> Style:
    """For a half block that continues a tile."""
    return Style(color=tile.bgcolor, bgcolor=background.bgcolor)


def _blended_ramp(stops: str, between: int) -> tuple[Style, ...]:
    colours = [Color.parse(stop).get_truecolor() for stop in stops.split()]
    shades = [
        blend_rgb(low, high, part / (between + 1)) for low, high in pairwise(colours) for part in range(between + 1)
    ]
    return tuple(
        Style.parse(f"{'#000000' if 0.3 * r + 0.59 * g + 0.11 * b > 118 else '#eeeeee'} on #{r:02x}{g:02x}{b:02x}")
        for r, g, b in [*shades, colours[-1]]
    )


def _named_ramp(names: str) -> tuple[Style, ...]:
    inks = {"default": "default", "blue": "bright_white", "red": "bright_white", "magenta": "bright_white"}
    return tuple(Style.parse(f"{inks.get(name, 'black')} on {name}") for name in names.split())


def _theme(name: str, styles: dict[str, Style], is_light: bool, has_colour: bool) -> Theme:
    """For Textual's own widgets: lists, inputs, borders and the command palette."""

    def css(colour: Color | None) -> str:
        assert colour
        return colour.name if colour.type == ColorType.TRUECOLOR else f"ansi_{colour.name}"

    ink = css(styles["text"].color)
    paper = css(styles["text"].bgcolor)
    chosen_ink = css(styles["read"].color)
    chosen_paper = css(styles["read"].bgcolor)
    variables = {"ansi-foreground": ink, "ansi-background": paper, "text": ink, "surface": paper, "panel": paper}
    for cursor in ("block-cursor", "block-cursor-blurred", "input-selection"):
        variables |= {f"{cursor}-foreground": chosen_ink, f"{cursor}-background": chosen_paper}
    variables["block-cursor-text-style"] = "none" if has_colour else "reverse"
    variables |= {"scrollbar": css(styles["dim"].color), "scrollbar-background": paper}
    return Theme(
        name,
        primary=css(styles["key"].color),
        accent=css(styles["notice"].color),
        error=css(styles["bad"].color),
        foreground=ink,
        background=paper,
        surface=paper,
        panel=paper,
        dark=not is_light,
        ansi=paper.startswith("ansi"),
        variables=variables,
    )


@cache
def make_look(colours: ColorSystem | None, is_light: bool = False, ascii_only: bool = False) -> Look:
    if colours in (ColorSystem.TRUECOLOR, ColorSystem.EIGHT_BIT):
        palette = palettes.LIGHT if is_light else palettes.DARK
        between = 2 * (colours == ColorSystem.TRUECOLOR)
        ramps = {name: _blended_ramp(stops, between) for name, stops in palette.ramps.items()}
    else:
        palette = palettes.NO_COLOUR if not colours else palettes.LIGHT_16 if is_light else palettes.DARK_16
        ramps = {name: _named_ramp(names) for name, names in palette.ramps.items()}
    styles = {
        name: Style.parse(style if " on " in style else f"{style} on {palette.paper}")
        for name, style in palette.styles.items()
    }
    return Look(
        **styles,
        values=ramps["values"],
        errors=ramps["errors"],
        visits=ramps["visits"],
        theme=_theme("rl-tui light" if is_light else "rl-tui dark", styles, is_light, bool(colours)),
        is_light=is_light,
        has_colour=bool(colours),
        ascii_only=ascii_only,
    )
