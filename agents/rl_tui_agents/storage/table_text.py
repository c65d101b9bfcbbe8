"""Finding the rows in the text of a Q-table, as pandas, numpy, R and spreadsheets write it."""

import re

from rl_tui_agents.basics import InputError
from rl_tui_agents.storage.table_headers import (
    Lines,
    header_above,
    header_in_notes,
    order_in_notes,
    padded,
    refuse_lone_word,
    split_line,
)
from rl_tui_agents.storage.table_labels import action_numbers, are_states
from rl_tui_agents.storage.table_sheets import Holds, Spreadsheet, check_size, number_in
from rl_tui_agents.worlds.world import World

_BORDER = re.compile(r"[-=+:|\s\u2500-\u257f]*|```.*|(Name: .*)?dtype: \w+")  # a line that only frames the table
_ELLIPSIS = re.compile(r"\s\.\.\.\s+[-\d.]|^[.\s]*\s\.\.\.\s*$")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


def sheet_of_text(text: str, world: World) -> Spreadsheet:
    """Return the table in a text. Comments, headings and whatever else is around it are its notes."""
    texts = _lines_of(text)
    lines, typical_row = _split({number: line for number, line in texts.items() if line.lstrip()[0] != "#"})
    body = _body(lines, typical_row, world)
    width = max(map(len, body.values()))
    top = min(body)
    above = {number: cells for number, cells in lines.items() if number < top}
    header = header_above(above, width, world)
    notes = [line for number, line in texts.items() if number not in body and number not in header]
    titles = list(filter(None, header.values())) or header_in_notes(notes, width)
    order = order_in_notes(notes, world)
    if above and not titles and not order:
        refuse_lone_word(*above.popitem(), world)
    width = max([width, *map(len, titles)])
    return Spreadsheet(padded(titles, width), padded(body.values(), width), order, list(body))


def _lines_of(text: str) -> dict[int, str]:
    """Return the lines that say something, by their numbers."""
    lines = {}
    for number, line in enumerate(text.splitlines(), start=1):
        if _ELLIPSIS.search(line):
            raise InputError(f"line {number}: pandas has left out a part, with '...'. Save it with to_csv")
        if not _BORDER.fullmatch(line):
            lines[number] = line
    return lines


def _number_columns(cells: list[str]) -> set[int]:
    """Return the columns that hold a number."""
    return {column for column, cell in enumerate(cells) if number_in(cell) is not None}


def _split(texts: dict[int, str]) -> tuple[Lines, list[str]]:
    """Return the cells of all the lines, so that their columns line up, and the cells of a typical row."""
    with_digits = [line for line in texts.values() if re.search(r"\d", line)]
    sample = with_digits[len(with_digits) // 2 :][:20]
    delimiter = _delimiter(sample)
    typical = max(
        (split_line(line, delimiter) for line in sample), key=lambda cells: len(_number_columns(cells)), default=[]
    )
    if not _number_columns(typical):
        raise InputError("it holds no row of numbers")
    lines = {number: cells for number, line in texts.items() if (cells := split_line(line, delimiter))}
    check_size(len(lines) * max(map(len, lines.values())))
    if delimiter == "," or "." in "".join(typical):
        _refuse_thousands(lines)
    if delimiter == " ":
        lines, typical = _lined_up_on_the_right(lines, typical)
    margin = _empty_columns(lines)
    return {number: cells[margin:] for number, cells in lines.items()}, typical[margin:]


def _delimiter(sample: list[str]) -> str:
    """Return the delimiter of some rows. A comma or a space may also stand within a cell, so they come last."""

    def numbers_found(delimiter: str) -> int:
        return sum(len(_number_columns(split_line(line, delimiter)[1:])) for line in sample)

    return next(filter(numbers_found, ";\t|"), max(", ", key=numbers_found))


def _lined_up_on_the_right(lines: Lines, typical: list[str]) -> tuple[Lines, list[str]]:
    """Put empty cells in front of short lines, since spaces cannot mark an empty label."""
    width = max(len(cells) for cells in lines.values() if len(_number_columns(cells)) >= len(_number_columns(typical)))

    def widened(cells: list[str]) -> list[str]:
        return [""] * (width - len(cells)) + cells

    return {number: widened(cells) for number, cells in lines.items()}, widened(typical)


def _empty_columns(lines: Lines) -> int:
    """Return how many columns on the left hold nothing but a heading."""
    rows = [cells for cells in lines.values() if _number_columns(cells) or any(cells[1:])]
    return min(next(column for column, cell in enumerate(cells) if cell) for cells in rows)


def _refuse_thousands(lines: Lines) -> None:
    """Refuse a cell such as "1,234", which could be 1234 or 1.234."""
    for number, cells in lines.items():
        for cell in filter(_THOUSANDS.fullmatch, cells):
            raise InputError(f"line {number}: is the comma in {cell!r} a decimal point? Write numbers like 1234.5")


def _body(lines: Lines, typical: list[str], world: World) -> Lines:
    """Return the lines from the first row of values to the last. A damaged row is kept, so that it is reported."""
    usual = _number_columns(typical)
    enough = 1 if world.lacks_actions else len(usual) // 2 + 1  # numbers for a row, which "alpha,0.1" is not
    rows = []
    last = 0
    after_header = 0
    for number, cells in lines.items():
        n_values = len(_number_columns(cells) & usual)
        is_full = len(cells) == len(typical) and all(cells)
        is_damaged_first_row = n_values and number == after_header and cells[0]  # such as "0,oops,oops,oops,0.1"
        if n_values >= enough or is_damaged_first_row:
            rows.append(number)
        if n_values or is_full:
            last = number
        if is_full and not _number_columns(cells):
            after_header = number + 1
    while rows[1:] and _is_a_header_of_numbers(lines[rows[0]], lines[rows[1]], len(rows), world):
        rows.pop(0)
    return {number: cells for number, cells in lines.items() if rows[0] <= number <= last}


def _is_a_header_of_numbers(cells: list[str], below: list[str], n_rows: int, world: World) -> bool:
    """Return whether the first of `n_rows` lines of numbers is a header, such as 0,1,2,3."""
    corner = cells[0]
    if any("." in cells[column] for column in _number_columns(cells)):
        return False
    could_title_labels = Holds.under(corner) not in (Holds.VALUE, Holds.REMARK, Holds.UNKNOWN)
    if could_title_labels and not corner[-1:].isdigit():  # ",0,1,2,3" or "state,0,1,2,3", but not "state 0,0,0,0,0"
        return not corner or (corner != below[0] and not are_states([corner], world))
    from_zero, from_one = action_numbers(world)
    if len(cells) > 1 and cells == from_zero:
        return True
    # Numbers such as 1,2,3,4 could be values, so they are titles only if there is one row too many.
    return n_rows == world.n_states + 1 and set(cells[-world.n_actions :]) in (set(from_zero), set(from_one))
