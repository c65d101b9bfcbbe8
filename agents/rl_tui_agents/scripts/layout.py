"""How a script's table is laid out: which part of a cell's key is the action, and which row a state has."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from rl_tui_agents.basics import Flags, Ints
from rl_tui_agents.scripts.stretches import Stretch
from rl_tui_agents.scripts.tracer.log import UNKNOWN

Parts = tuple[Any, ...]
Split = Callable[[Parts], tuple[Parts, Parts, Parts]]  # a cell's key, into its table's number if any, state and action

_SAMPLE = 3000
_NEARLY_ALL = 0.95


def _numbered(things: dict[Any, int], thing: Any) -> int:
    return things.setdefault(thing, len(things))


def majority(given: Ints, found: Ints) -> tuple[dict[int, int], Flags]:
    """What is most often found with each given number, and where it is."""
    pairs, counts = np.unique(given * 2**31 + found, return_counts=True)
    commonest_last = pairs[np.argsort(counts, kind="stable")]
    usual = dict(zip((commonest_last >> 31).tolist(), (commonest_last & (2**31 - 1)).tolist(), strict=True))
    return usual, each_of(given, usual.__getitem__) == found


def each_of(numbers: Ints, function: Callable[[int], int]) -> Ints:
    """Applies it once to each different number."""
    different, places = np.unique(numbers, return_inverse=True)
    return np.array([function(each) for each in different.tolist()], np.int64)[places]


class Layout:
    """Tables, rows and columns get their numbers as they are met."""

    def __init__(self, stretch: Stretch) -> None:
        self._keys = stretch.trace.described["keys"]
        self._sites = stretch.trace.described["sites"]
        self.slots: dict[tuple[int, Parts], int] = {}  # a table, or one of several in the same container
        self.rows: dict[Parts, int] = {}
        self.columns: dict[Parts, int] = {}
        # Where a script does not use the world's own names for them. They are by the keys of those.
        self.row_names: dict[int, int] | None = None
        self.column_names: dict[int, int] | None = None
        self.has_actions = True
        self._split = self._find_split(stretch)
        self._learn_names(stretch)

    def parts(self, key: int) -> Parts:
        return tuple(self._keys[key]) if key != UNKNOWN else ()

    def first_updates(self, stretch: Stretch) -> tuple[Ints, Ints]:
        """The steps that have an update of a single cell, and the first such write of each."""
        is_constant = np.array([site.get("is_constant", False) for site in self._sites], bool)
        writes = stretch.writes
        in_bulk = np.isin(
            stretch.step_of_write,
            stretch.step_of_write[(writes["cell"] < 0) & ~is_constant[writes["site"].astype(int)]],
        )
        places = np.flatnonzero(~is_constant[writes["site"].astype(int)] & ~in_bulk)
        steps, first = np.unique(stretch.step_of_write[places], return_index=True)
        return steps, places[first]

    def _find_split(self, stretch: Stretch) -> Split:
        steps, writes = (each[:_SAMPLE] for each in self.first_updates(stretch))
        columns = (stretch.writes["cell"][writes], stretch.steps["state"][steps], stretch.steps["action"][steps])
        sample = [tuple(self.parts(int(key)) for key in keys) for keys in zip(*columns, strict=True)]

        def share(holds: Callable[[Parts, Parts, Parts], bool]) -> float:
            return sum(holds(*each) for each in sample) / max(1, len(sample))

        size = max(1, Counter(len(action) for *_, action in sample).most_common(1)[0][0]) if sample else 1
        at_end = share(lambda cell, state, action: cell[-size:] == action)
        size = size if at_end > 0.5 else 1
        if share(lambda cell, state, action: len(cell) == 1) > 0.5:
            actions = {action for *_, action in sample}
            count = max([len(actions), *(world.get("actions", 0) for world in stretch.trace.described["worlds"])])
            if (
                count > 1
                and share(
                    lambda cell, state, action: (
                        isinstance(cell[0], int) and (divmod(cell[0], count)) == (*state, *action)
                    )
                )
                > _NEARLY_ALL
            ):
                return lambda cell: ((), (cell[0] // count,), (cell[0] % count,))
            self.has_actions = False
        elif at_end < _NEARLY_ALL < share(lambda cell, state, action: bool(action) and cell == (*action, *state)):
            return lambda cell: ((), cell[len(sample[0][2]) :], cell[: len(sample[0][2])])
        elif (
            share(lambda cell, state, action: bool(state) and cell[1:-size] == state) > _NEARLY_ALL
            and len({cell[0] for cell, *_ in sample}) <= 2
        ):
            return lambda cell: (cell[:1], cell[1:-size], cell[-size:])
        return lambda cell: ((), cell[:-size], cell[-size:])

    def _learn_names(self, stretch: Stretch) -> None:
        """A script may name a state as it likes, so long as each always gets the same row."""
        steps, writes = self.first_updates(stretch)
        _, rows, columns = self.cells(stretch.writes["table"][writes], stretch.writes["cell"][writes])
        self.row_names = self._names(stretch.whole("state")[steps], rows, self.rows)
        self.column_names = self._names(stretch.whole("action")[steps], columns, self.columns)

    def _names(self, keys: Ints, written: Ints, numbers: dict[Parts, int]) -> dict[int, int] | None:
        written = written[keys != UNKNOWN]
        keys = keys[keys != UNKNOWN]
        if not len(keys):
            return None
        is_same = each_of(keys, lambda key: numbers.get(self.parts(key), UNKNOWN)) == written
        usual, agrees = majority(keys, written)
        is_renamed = agrees.all() and len(set(usual.values())) > 1
        has_other_form = not {self.parts(key) for key in usual} & numbers.keys()
        return usual if not is_same.all() and (is_renamed or has_other_form) else None

    def cells(self, tables: Any, cells: Any) -> tuple[Ints, Ints, Ints]:
        """The slot, the row and the column of each. A write of many cells at once has none."""
        different, places = np.unique(
            np.asarray(tables, np.int64) * 2**31 + np.asarray(cells, np.int64) + 1, return_inverse=True
        )
        found = np.full((len(different), 3), UNKNOWN)
        for place, code in enumerate(different.tolist()):
            table, cell = divmod(code, 2**31)
            if cell:
                inner, state, action = self._split(self.parts(cell - 1))
                found[place] = (
                    _numbered(self.slots, (table, inner)),
                    _numbered(self.rows, state),
                    _numbered(self.columns, action),
                )
        slots, rows, columns = found[places].T
        return slots, rows, columns

    def rows_of(self, states: Ints) -> Ints:
        return self._look_up(states, self.row_names, self.rows)

    @property
    def actions_are_states(self) -> bool:
        """As in the tutorials on rooms and doors, whose table is square. One room may end each episode."""
        others = self.columns.keys() - self.rows.keys()
        return len(self.columns) >= max(5, len(self.rows)) and len(others) <= 1

    def rows_named_by(self, columns: Ints) -> Ints:
        names = list(self.columns)
        return each_of(columns, lambda column: UNKNOWN if column == UNKNOWN else _numbered(self.rows, names[column]))

    def columns_of(self, actions: Ints) -> Ints:
        return self._look_up(actions, self.column_names, self.columns)

    def _look_up(self, keys: Ints, names: dict[int, int] | None, numbers: dict[Parts, int]) -> Ints:
        if names is not None:
            return each_of(keys, lambda key: names.get(key, UNKNOWN))
        return each_of(keys, lambda key: UNKNOWN if key == UNKNOWN else _numbered(numbers, self.parts(key)))


def spell(parts: Parts) -> str:
    text = ",".join(map(str, parts))
    return f"({text})" if len(parts) > 1 else text
