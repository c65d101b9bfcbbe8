"""How a script's table is laid out: which part of a cell's key is the state, and which the action.

Scripts write `Q[s, a]`, `Q[a][s]`, `Q[x, y, "left"]` or, for Double Q-learning, `Q[i, s, a]`. Whichever it is, each
state gets a *row*, each action a *column*, and each of a run's tables a *slot*.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.recording.excerpts import Excerpt
from rl_tui_agents.tracer.log import UNKNOWN, WHOLE_AXIS

Parts = tuple[Any, ...]

_SAMPLE_SIZE = 3000  # writes or reads, which is plenty to tell a layout
_NEARLY_ALL = 0.98
_SHARE_PLAYED = 0.6  # of the updates, which must be of the action just played if the world is the real one


def _numbered(things: dict[Any, int], thing: Any) -> int:
    return things.setdefault(thing, len(things))


def majority(given: Ints, found: Ints) -> tuple[dict[int, int], Flags]:
    """Return what is most often found with each given number, and where that is so."""
    pairs, counts = np.unique(given * 2**31 + found, return_counts=True)  # each pair as one number
    commonest_last = pairs[np.argsort(counts, kind="stable")]
    usual = dict(zip((commonest_last >> 31).tolist(), (commonest_last & (2**31 - 1)).tolist(), strict=True))
    return usual, each_of(given, usual.__getitem__) == found


def each_of(numbers: Ints, function: Callable[[int], int]) -> Ints:
    """Apply a function once to each different number."""
    different, places = np.unique(numbers, return_inverse=True)
    return np.array([function(each) for each in different.tolist()], np.int64)[places]


def _is_usual(found: list[bool], share: float = 0.5) -> bool:
    return sum(found) > share * len(found)


def _flag_means_alive(excerpt: Excerpt) -> bool:
    """Tell whether a world of the script's own returns `alive` where others return `done`."""
    flag, is_last = excerpt.flags("terminated"), excerpt.flags("is_last")
    is_own = not any(world["is_gymnasium"] for world in excerpt.recording.described["worlds"])
    is_set_at_first = _is_usual(flag[excerpt.flags("is_first")].tolist())
    return is_own and is_set_at_first and _is_usual((flag != is_last).tolist(), share=0.9)


class Layout:
    """The slots, rows and columns of a run's tables. Each gets its number when it is first met."""

    def __init__(self, excerpt: Excerpt) -> None:
        self._keys = excerpt.recording.described["keys"]
        self.slots: dict[tuple[int, Parts], int] = {}  # a table, or one of two in the same container
        self.rows: dict[Parts, int] = {}
        self.columns: dict[Parts, int] = {}
        self._action_size = 0  # the parts of a key that name the action; none in a table of state values
        self._is_action_first = False
        self._has_slot_axis = False
        self.flag_means_alive = _flag_means_alive(excerpt)
        self._find_axes(excerpt)
        steps, writes = first_writes(excerpt)
        _, rows, columns = (each[writes] for each in self.cells(excerpt.writes["table"], excerpt.writes["cell"]))
        self.row_names = self._names(excerpt.whole("state")[steps], rows, self.rows)
        self.column_names = self._names(excerpt.whole("action")[steps], columns, self.columns)
        self.knows_its_world = self._fits_its_world(excerpt, steps, columns)
        if not self.knows_its_world:
            self.row_names = self.column_names = {}

    def _fits_its_world(self, excerpt: Excerpt, steps: Ints, columns: Ints) -> bool:
        """Tell whether the table has the actions of its world. A helper that returns two numbers can look like one."""
        worlds = excerpt.recording.described["worlds"]
        actions = excerpt.whole("action")[steps]
        if _is_misread(excerpt):
            return False
        is_surely_a_world = excerpt.flags("terminated").any() or any(world["is_gymnasium"] for world in worlds)
        if is_surely_a_world or not self.has_actions or (actions == UNKNOWN).all():
            return True
        return bool((self._look_up(actions, self.column_names, dict(self.columns)) == columns).mean() > _SHARE_PLAYED)

    @property
    def has_actions(self) -> bool:
        return self._action_size > 0

    def parts(self, key: int) -> Parts:
        """Return the parts of a numbered key, such as (2, 3, "left")."""
        return tuple(self._keys[key]) if key != UNKNOWN else ()

    def _all_parts(self, keys: Any) -> list[Parts]:
        return [self.parts(int(key)) for key in keys]

    def _find_axes(self, excerpt: Excerpt) -> None:
        steps, writes = (each[:_SAMPLE_SIZE] for each in first_writes(excerpt))
        cells = self._all_parts(excerpt.writes["cell"][writes])
        if not cells:
            return
        states = self._all_parts(excerpt.steps["state"][steps])
        self._find_action_axis(excerpt, cells, states, self._all_parts(excerpt.steps["action"][steps]))
        end = len(cells[0]) - self._action_size  # in `Q[i, s, a]`, one part that is 0 or 1 comes before the state
        has_one_more = [bool(state) and cell[1:end] == state for cell, state in zip(cells, states, strict=True)]
        self._has_slot_axis = _is_usual(has_one_more, _NEARLY_ALL) and len({cell[0] for cell in cells}) == 2

    def _find_action_axis(
        self, excerpt: Excerpt, cells: list[Parts], states: list[Parts], actions: list[Parts]
    ) -> None:
        """Set how many parts of a key name the action, and whether they come first.

        The three lists have, for each step, the key that was written, and the state and action that the world saw.
        The best evidence is a row that the script reads as a whole, since its key is a cell's without the action.
        """
        length = len(cells[0])
        compared, is_picked_from = self._rows_compared(excerpt)
        rows = [row for row in compared if 0 < len(_without_open_axes(row)) < length]
        known_states = set(self._all_parts(np.union1d(excerpt.steps["state"], excerpt.steps["next_state"])))
        cells_are_states = _is_usual([cell in known_states for cell in cells], _NEARLY_ALL)
        # Where each cell is a state, as in `V[x][y]`, `V[x]` is no row of actions unless it is picked from.
        if rows and (is_picked_from or not cells_are_states):  # `max(Q[s])` or `max(Q[:, s])` leaves out the action
            self._is_action_first = _is_usual([row[0] == WHOLE_AXIS for row in rows])
            self._action_size = length - _state_size(rows)
        elif length == 1 or cells_are_states or _is_a_planner(excerpt):  # V[s]
            self._action_size = 0
        elif actions[0]:  # the action that was played is at one end of the key
            self._action_size = min(len(actions[0]), length - 1)
            self._is_action_first = _is_usual(list(map(_begins_with_action, cells, states, actions)))
        else:  # no world is seen, so the last part is the action if anything suggests it, and else there is none
            picks_in_every_row = is_picked_from and (WHOLE_AXIS,) in compared  # `Q.argmax(axis=1)`
            self._action_size = int(any((_end_in_names(cells), picks_in_every_row, self._compares_last_parts(excerpt))))

    def _rows_compared(self, excerpt: Excerpt) -> tuple[list[Parts], bool]:
        """Return the keys of the rows that were picked from, or else of all that were read, and which of the two."""
        reads = excerpt.rows("reads")[: 10 * _SAMPLE_SIZE]
        picked = self._all_parts(reads["key"][reads["pick"] != 0][:_SAMPLE_SIZE])
        return (picked if any(picked) else self._all_parts(reads["key"][:_SAMPLE_SIZE])), any(picked)

    def _compares_last_parts(self, excerpt: Excerpt) -> bool:
        """Tell whether one line reads keys that differ in their last part alone, as `Q[s, a] for a in …` does."""
        reads = excerpt.rows("reads")[:_SAMPLE_SIZE]
        reads = reads[reads["pick"] == 0]
        writes_before = np.searchsorted(excerpt.writes["tick"], reads["tick"]).tolist()
        keys_read = defaultdict(list)  # by one site between two writes
        for writes, site, key in zip(writes_before, reads["site"].tolist(), self._all_parts(reads["key"]), strict=True):
            keys_read[writes, site].append(key)
        pairs = [(one, other) for keys in keys_read.values() for one, other in pairwise(keys) if one != other]
        return _is_usual([one[:-1] == other[:-1] for one, other in pairs], share=0.55)

    def _names(self, keys: Ints, written: Ints, numbers: dict[Parts, int]) -> dict[int, int] | None:
        """Return the row or column that each of the world's keys is written to, or None if the table uses those keys.

        A script may rename states or actions, as with `Q[y * width + x]` for the state (x, y). If it does not stick to
        one name for each, the result is empty.
        """
        is_known = (keys != UNKNOWN) & (written != UNKNOWN)
        keys, written = keys[is_known], written[is_known]
        if not len(keys):
            return None
        is_same = each_of(keys, lambda key: numbers.get(self.parts(key), UNKNOWN)) == written
        usual, agrees = majority(keys, written)
        has_other_form = not {self.parts(key) for key in usual} & numbers.keys()
        may_be_names = has_other_form or len(set(usual.values())) > 1  # always writing `Q[0]` is a bug, and no name
        if may_be_names and agrees.all() and not is_same.all():
            return usual
        return {} if has_other_form else None

    def _split(self, key: Parts, is_cell: bool) -> tuple[Parts, Parts, Parts | None]:
        """Split a key into the number of its table if it has one, its state, and its action unless it is a row's."""
        slot, key = (key[:1], key[1:]) if self._has_slot_axis else ((), key)
        size = self._action_size
        if not (is_cell and size):
            return slot, _without_open_axes(key), None if size else ()
        return (slot, key[size:], key[:size]) if self._is_action_first else (slot, key[:-size], key[-size:])

    def cells(self, tables: Any, keys: Any, is_cell: Any = True) -> tuple[Ints, Ints, Ints]:
        """Return the slot, the row and the column of each key. A whole row has no column."""
        # Each (table, key, is_cell) is packed into one number, so that the different ones are worked out only once.
        # The key is 1 higher there, since it may be UNKNOWN, −1.
        codes = (np.asarray(tables, np.int64) * 2**31 + np.asarray(keys, np.int64) + 1) * 2 + is_cell
        different, places = np.unique(codes, return_inverse=True)
        found = np.full((len(different), 3), UNKNOWN)
        for place, code in enumerate(different.tolist()):
            table, key = divmod(code // 2, 2**31)
            inner, state, action = self._split(self.parts(key - 1), bool(code % 2))
            if state and WHOLE_AXIS not in state:
                is_a_row = action is None or WHOLE_AXIS in action  # a list of one action still picks from the row
                column = UNKNOWN if is_a_row else _numbered(self.columns, action)
                found[place] = _numbered(self.slots, (table, inner)), _numbered(self.rows, state), column
        slots, rows, columns = found[places].T
        return slots, rows, columns

    def rows_of(self, states: Ints) -> Ints:
        return self._look_up(states, self.row_names, self.rows)

    def columns_of(self, actions: Ints) -> Ints:
        if not self.has_actions:
            return np.full(len(actions), _numbered(self.columns, ()))
        return self._look_up(actions, self.column_names, self.columns)

    def _look_up(self, keys: Ints, names: dict[int, int] | None, numbers: dict[Parts, int]) -> Ints:
        if names is not None:
            return each_of(keys, lambda key: names.get(key, UNKNOWN))
        return each_of(keys, lambda key: UNKNOWN if key == UNKNOWN else _numbered(numbers, self.parts(key)))


def _is_misread(excerpt: Excerpt) -> bool:
    """Tell whether steps seldom start where the last has led, as when `reward, state = …` is read the wrong way."""
    goes_on = ~excerpt.flags("is_first")[1:]
    states, reached = excerpt.steps["state"][1:][goes_on], excerpt.steps["next_state"][:-1][goes_on]
    return len(states) > 20 and bool((states == reached).mean() < 0.2)


def _without_open_axes(key: Parts) -> Parts:
    """Return the state in the key of `Q[s, :]` or `Q[:, s]`."""
    while key[-1:] == (WHOLE_AXIS,):
        key = key[:-1]
    return key[1:] if key[:1] == (WHOLE_AXIS,) else key


def _state_size(rows: list[Parts]) -> int:
    """Return how many parts name a state: as many as in the longest keys of rows, leaving out rare lengths.

    Shorter keys do not count, since a bug may take `max(Q[x])` for `max(Q[x, y])`.
    """
    lengths = Counter(len(_without_open_axes(row)) for row in rows)
    return max(size for size, count in lengths.items() if count > len(rows) / 20)


def _begins_with_action(cell: Parts, state: Parts, action: Parts) -> bool:
    return cell == (*action, *state) and cell != (*state, *action)


def _end_in_names(cells: list[Parts]) -> bool:
    """Tell whether keys end in one of a few names, such as "left". A state may be named by several texts too."""
    has_few = not isinstance(cells[0][0], str) or len({cell[-1] for cell in cells}) < len({cell[0] for cell in cells})
    return isinstance(cells[0][-1], str) and has_few


def _is_a_planner(excerpt: Excerpt) -> bool:  # only a planner's table names its world
    return any("world" in excerpt.recording.described["tables"][table] for table in excerpt.tables)


def first_writes(excerpt: Excerpt) -> tuple[Ints, Ints]:
    """Return the steps after which a cell was written, and the first such write of each."""
    places = np.flatnonzero(excerpt.writes["cell"] != UNKNOWN)
    steps, first = np.unique(excerpt.step_of_write[places], return_index=True)
    return steps, places[first]


def spell(parts: Parts) -> str:
    text = ",".join(map(str, parts))
    return f"({text})" if len(parts) > 1 else text
