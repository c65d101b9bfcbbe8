"""Finding the titles of a Q-table's columns in the text around its rows.

My results              a heading, which is not read
# up down left right    a note, which may list the actions in their order
state,a0,a1,a2,a3       the header, with a title for each column
"""

import csv
import re
from collections.abc import Iterable

from rl_tui_agents.basics import InputError
from rl_tui_agents.storage.table_labels import actions_of, named_actions
from rl_tui_agents.storage.table_sheets import Holds, number_in
from rl_tui_agents.worlds.world import World

Lines = dict[int, list[str]]  # the cells of each line, by its number in the file

_HEADING_WORD = re.compile(r"(?i)table|learn|episode|result|lake|[:=]|^q.values$|^q$|\b(the|of|for|from|with|my)\b")
_LABEL_COLUMNS = {Holds.STATE, Holds.ROW, Holds.COLUMN, Holds.ACTION}
_MOST_NOTES = 100
_UNTITLED_LABELS = 2


def split_line(line: str, delimiter: str) -> list[str]:
    """Return the cells of a line, without any empty ones at its end."""
    if delimiter == "|":
        line = line.replace("│", "|").strip().removeprefix("|")
    if delimiter == " ":
        line = re.sub(r"[\[\]]", "", line).strip()
        if repeated := re.search(r"\b([A-Za-z]+) \S+ +\1 ", line):  # titles such as "Action 0  Action 1"
            line = line.replace(f"{repeated[1]} ", f"{repeated[1]}_")
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"it is not a table ({error})") from None
    while cells and not cells[-1]:
        cells.pop()
    return cells


def padded(lines: Iterable[list[str]], width: int) -> list[list[str]]:
    return [cells + [""] * (width - len(cells)) for cells in lines]


def header_above(above: Lines, width: int, world: World) -> Lines:
    """Return those of the lines above the rows that hold the titles of the columns."""
    numbers = list(above)
    if not numbers:
        return {}
    last = numbers[-1]
    last_line = _filled(above[last])
    if numbers[1:] and (titles := _titles_on_two_lines(_filled(above[numbers[-2]]), last_line, width)):
        return {numbers[-2]: titles, last: []}  # the second line is part of the header, with no titles of its own left
    if _names_only_labels(last_line, width) and len(last_line) == width - 1:
        return {last: [*last_line, "q"]}  # print(series) gives its values no title
    if len(last_line) == len(above[last]) == width - 1:
        above = above | {last: ["", *last_line]}  # R's write.table gives the labels of the rows no title
    header: Lines = {}
    for number in reversed(numbers):
        if not _is_a_header(above[number], width, world):
            break
        header = {number: above[number]} | header
        titles = _filled(above[number])
        if len(set(titles)) == len(titles):  # else, as with columns 0,1,0,1 under rows 0,0,1,1, it needs the line above
            break
    return header


def _names_only_labels(line: list[str], width: int) -> bool:
    """Tell whether a line has only titles such as `state` or `row`, and none for the values."""
    return 0 < len(line) < width and set(map(Holds.under, line)) <= _LABEL_COLUMNS


def _titles_on_two_lines(upper: list[str], lower: list[str], width: int) -> list[str]:
    """Return `state left down right up` for these two lines of `print(frame)`, and nothing for other lines.

    action  left  down  right  up     (`action`, the name of all columns, may be missing)
    state
    """
    is_short = 0 < len(lower) < min(len(upper), width)  # as is `square`, whose meaning is not known
    fills_the_width = len(upper) + len(lower) in (width, width + 1)
    if not ((is_short or _names_only_labels(lower, width)) and fills_the_width):
        return []
    n_values = width - len(lower)
    return lower + upper[-n_values:]


def header_in_notes(notes: list[str], width: int) -> list[list[str]]:
    """Return a note that has titles for the columns. np.savetxt writes its header as a comment, with any delimiter."""
    for note in notes:
        text = re.split(r":| \(", note.lstrip("# "))[-1]  # what follows "# actions:"
        if re.search(r"\d\.\d|=\s*\d", text):  # settings, such as "alpha=0.1"
            continue
        splits = [split_line(text, delimiter) for delimiter in ";\t,"]
        # "haut;bas" is padded to a header, so that its unknown words get refused. "Trained, finally" is only prose.
        lists_of_words = [titles for titles in splits if _are_words(titles) and ", " not in text]
        for titles in (*splits, _words(text), *padded(lists_of_words, width)):
            if len(titles) == width > 1 and not _is_a_heading(titles):
                return [titles]
    return []


def order_in_notes(notes: list[str], world: World) -> list[str]:
    """Return the names of the actions, if a line above or below the table lists them."""
    notes = notes[:_MOST_NOTES]
    for note in notes:
        if order := _order_in(_words(note[:1000]), world):
            return order
    return next(iter(header_in_notes(notes, world.n_actions)), [])


def refuse_lone_word(number: int, cells: list[str], world: World) -> None:
    """Refuse one unknown word over a table that has no titles. It could name an action, or spell their order."""
    text = " ".join(_filled(cells))
    is_known = _HEADING_WORD.search(text) or Holds.under(text) != Holds.UNKNOWN or text.lower() in world.title.lower()
    if text.isalpha() and not is_known:
        raise InputError(
            f"line {number}: is {text!r:.40} a heading, or does it name actions? Put # before a heading, "
            f"or name each action once, as {', '.join(world.action_names)}"
        )


def _order_in(words: list[str], world: World) -> list[str]:
    """Return the actions' names in a note such as "UDLR", "up, down, left, right" or "up=3 down=1 left=0 right=2"."""
    for word in words:
        is_a_letter_for_each = len(word) == len(named_actions(word, world)) == world.n_actions
        if is_a_letter_for_each and world.n_actions > 2 and not word.islower():  # "news" is only a word
            return list(word)
    actions = named_actions(words, world)
    names = [word for word in words if word in actions and not word.isdigit()]
    if len(set(names)) <= max(1, world.n_actions // 2):  # a sentence may mention one or two
        return []
    numbers = [int(word) for word in words if word.isdecimal()]
    if len(numbers) == len(names):
        return [name for _, name in sorted(zip(numbers, names, strict=True))]
    return names


def _is_a_header(cells: list[str], width: int, world: World) -> bool:
    """Return whether a line names only actions, or gives a title to every column of values."""
    titles = _filled(cells)
    if titles and named_actions(titles, world).keys() == set(titles):
        return True
    unknown = [title for title in titles if Holds.under(title) == Holds.UNKNOWN and not actions_of([title], world)]
    # In `my,lake,run,2` a word of a heading is unknown as a title. In `state,q`, the `q` is known.
    if _is_a_heading(titles) and any(map(_HEADING_WORD.search, unknown)):
        return False
    # A state's row and column need no titles, and one title for each action is always enough.
    return len(cells) >= width and len(titles) >= min(width - _UNTITLED_LABELS, world.n_actions)


def _is_a_heading(words: list[str]) -> bool:
    """Return whether some of the words belong in a heading. If all do, as in `table_a table_b`, they are titles."""
    return 0 < sum(bool(_HEADING_WORD.search(word)) for word in words) < len(words)


def _are_words(cells: list[str]) -> bool:
    return len(cells) > 1 and all(number_in(cell) is None for cell in cells)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def _words(note: str) -> list[str]:
    return re.findall(r"[^\s,;:=|#()\[\]{}'\"]+", note)
