"""Maps as people write them: a row to a line, or a list pasted from Python or JSON."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple, NoReturn

from rl_tui_agents.basics import InputError
from rl_tui_agents.files import read_text

LARGEST = 128  # rows, and columns

_LETTERS = "SFHGWsfhgw"
_COMMENT = re.compile(r"(#|//|```).*")
_QUOTES = "\"'“”‘’"  # noqa: RUF001
_WORD = re.compile(rf"b?[{_QUOTES}]([^{_QUOTES}\n]*)[{_QUOTES}]|[^\s,;|{_QUOTES}]+")  # in quotes, or bare
_TILE = re.compile(r"[^\s,;|]")
_EMPTY_CELL = re.compile(r"\w[,;] *([,;])[,; ]*\w")  # as in S,,G
_INNERMOST = re.compile(r"\[([^\[\]]*)\]")  # a list that holds no other
_IN_PARENTHESES = re.compile(r"\(([^()]*)\)")


class _Tile(NamedTuple):
    """A letter of a map, and where it stands in the text."""

    letter: str
    offset: int


_Row = list[_Tile]


def read_map_file(path: Path) -> tuple[str, ...]:
    text = read_text(path, limit=2**20)
    try:
        return parse_map(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_map(text: str) -> tuple[str, ...]:
    return _Reader(text).rows()


def _blank(comment: re.Match[str]) -> str:
    """Return spaces in place of a comment. In `SF#G` a # may be meant as a wall, so it is left to be refused."""
    line_so_far = comment.string[comment.string.rfind("\n", 0, comment.start()) + 1 : comment.start()]
    among_tiles = line_so_far.strip() and re.fullmatch(r"#[#SFHGWsfhgw,;]*|#( [#SFHGWsfhgw])*", comment[0].rstrip())
    return comment[0] if among_tiles else " " * len(comment[0])


def _is_heading(line: str, below: list[str]) -> bool:
    """Return whether a line is a title, such as `My lake`, or a spreadsheet's `sep=,`. A mistyped `SFXF` is not."""
    if re.fullmatch(r"\W*sep=.\W*", line, re.IGNORECASE):
        return True
    next_line = next((other for other in below if _TILE.search(other)), "")
    if not next_line or re.search(r"\[|= *\(|^\s*\(", line):  # it opens a list
        return False
    characters = re.findall(r"\w", line.upper())
    strange = [character for character in characters if character not in "SFHGW"]
    is_as_wide_as_a_row = len(characters) == len(re.findall(r"\w", next_line))
    return 2 * len(strange) > len(characters) and len(set(strange)) >= (3 if is_as_wide_as_a_row else 2)


class _Reader:
    """A reader of one map's text, which finds its rows and can say where a mistake is."""

    def __init__(self, text: str) -> None:
        # Comments become blanks, so that every tile keeps its line and column.
        lines = _COMMENT.sub(_blank, "\n".join(text.splitlines())).split("\n")
        for number, line in enumerate(lines):
            is_underline = number > 0 and re.fullmatch(r"[=~_-]{3,}", line.strip())
            if is_underline or _is_heading(line, lines[number + 1 :]):
                lines[number] = ""
            elif _TILE.search(line):
                break
        self._text = "\n".join(lines)

    def rows(self) -> tuple[str, ...]:
        """Return the rows in capital letters, or raise InputError at the first mistake."""
        if gap := _EMPTY_CELL.search(self._text):
            self._refuse(_Tile("", gap.start(1)), "this cell is empty; write F for frozen ice")
        rows = self._split()
        if not rows:
            raise InputError("the map is empty; it needs rows of S (start), F (frozen), H (hole) and G (goal)")
        self._check_shape(rows)
        letters = tuple("".join(tile.letter for tile in row).upper() for row in rows)
        for letter, name, usual_place in (("S", "start", rows[0][0]), ("G", "goal", rows[-1][-1])):
            if letter not in "".join(letters):
                self._refuse(usual_place, f"the map has no {name}; put {letter} here, or anywhere")
        return letters

    def _check_shape(self, rows: list[_Row]) -> None:
        """Refuse a map that is too large, has a strange letter, or is not a rectangle."""
        width = Counter(map(len, rows)).most_common(1)[0][0]
        if max(len(rows), width) > LARGEST:
            raise InputError(f"the map is {len(rows):,}×{width:,}, and the limit is {LARGEST}×{LARGEST}")
        for row in rows:
            for tile in row:
                if tile.letter not in _LETTERS:
                    self._refuse(tile, f"{tile.letter!r} is not S (start), F (frozen), H (hole), G (goal) or W (wall)")
        for row in rows:
            if len(row) != width:
                where = row[width] if len(row) > width else _Tile("", row[-1].offset + 1)
                self._refuse(where, f"this row has {len(row)} tiles, but the map is {width} wide")

    def _split(self) -> list[_Row]:
        """Return the rows of a list of lists, a list of strings, or plain lines."""
        lists = list(_INNERMOST.finditer(self._text)) or list(_IN_PARENTHESES.finditer(self._text))
        if len(lists) > 1 or re.search(r"\[\s*\[", self._text):  # each inner list is a row
            spans = [found.span(1) for found in lists]
        elif lists and set(lists[0][1]) & set(_QUOTES):  # each string is a row
            return [word for word, _ in self._words(*lists[0].span(1))]
        else:  # each line is a row, or each part between slashes
            in_list = lists and self._text.lstrip().startswith("[")
            within = lists[0].span(1) if in_list else (0, len(self._text))
            spans = [line.span() for line in re.compile("[^\n/]+").finditer(self._text, *within)]
        return [row for span in spans for row in self._rows_in(*span, may_hold_several=len(lists) < 2)]

    def _rows_in(self, start: int, end: int, may_hold_several: bool) -> list[_Row]:
        """Return the row in a part of the text. It holds several only if each is in quotes: `"SF" "FG"`."""
        words = self._words(start, end)
        tiles = [tile for word, _ in words for tile in word]
        if len(words) < 2 or len(words) == len(tiles) or any(tile.letter not in _LETTERS for tile in tiles):
            return [tiles] if tiles else []
        if not (may_hold_several and all(is_quoted for _, is_quoted in words)):
            why = "is this a new row? Put each row on its own line, and space all of its tiles or none"
            self._refuse(words[1][0][0], why)
        return [word for word, _ in words]

    def _words(self, start: int, end: int) -> list[tuple[_Row, bool]]:
        """Return the tiles of each word in a part of the text, and whether the word was in quotes."""
        words = []
        for word in _WORD.finditer(self._text, start, end):
            is_quoted = word[1] is not None
            letters = _TILE.finditer(self._text, *word.span(int(is_quoted)))
            if tiles := [_Tile(letter[0], letter.start()) for letter in letters]:
                words.append((tiles, is_quoted))
        return words

    def _refuse(self, tile: _Tile, why: str) -> NoReturn:
        line = self._text.count("\n", 0, tile.offset) + 1
        column = tile.offset - self._text.rfind("\n", 0, tile.offset)
        raise InputError(f"line {line}, column {column}: {why}")
