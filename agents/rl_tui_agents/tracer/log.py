"""What has happened since the last batch was sent. A batch is JSON for what is new, and rows of numbers."""

from __future__ import annotations

import json
import math
import numbers
import struct
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import count
from typing import IO, Any

LENGTHS = struct.Struct("<QQ")  # of a batch's JSON, and of its numbers
UNKNOWN = -1
WHOLE_AXIS = ":"  # in a key, for a slice

# The kinds of row. A tick is the count of one clock, which orders them all. Sites, worlds, tables and keys (a state,
# an action or a cell) are given by number, which is their place in `Log.described`.
COLUMNS = {
    "steps": (
        *("tick", "site", "world", "state", "action", "reward", "next_state", "terminated", "truncated"),
        # choice, threshold and outcome are the site, the ε and the result of `random() < epsilon` before the step.
        *("is_first", "choice", "threshold", "outcome", "is_last"),
    ),
    "writes": ("tick", "site", "table", "cell", "old", "new"),
    "resets": ("tick", "site"),  # a world's reset, or the start of one of a planner's loops
    "seeds": ("tick", "site", "seed"),
    "renewals": ("tick", "site", "is_loss"),  # a table has been replaced; is_loss is UNKNOWN if it had learned nothing
    "first_values": ("tick", "table", "cell", "value"),
    # These are logged only while the script is watched closely. An update and its terms have the tick of their write.
    # terms.py explains the columns: an update is an Origin, and a term is a Read with its weight.
    "reads": ("tick", "site", "table", "key", "pick"),  # pick is 1 for a max or argmax, −1 for a min, and else 0
    "updates": ("tick", "value", "made_at", "pick", "has_addend", "sample"),  # sample is Origin.last_added
    "terms": ("tick", "table", "key", "is_cell", "weight", "value", "read_tick", "picked_at", "named_at", "added_at"),
}

# What `Log.described` holds under each name. Each is a list, and all but keys and notes hold dictionaries.
# files: path and text. sites: file, line and column, and for a write its table and formula. keys: the parts of each.
# formulas: see expressions.py. sources: the formulas that lead up to a site's update. worlds: see descriptions.py.
# tables: name, site and first_step. learners: a site, its table, and the loops and calls around it. notes: sentences.

BATCH_STEPS = 2048
_BATCH_SECONDS = 0.2
_MOST_KEYS = 1_000_000
_LONGEST_KEY = 200
_MOST_PIECES_PRINTED = 400  # in one batch
_PARTS = object()  # keeps flattened keys apart from those as a script wrote them


def flatten(key: Any) -> list[Any]:
    """Return a state, an action or an index as plain parts, so that Q[(1, 2)][0] and Q[1, 2, 0] are alike."""
    if isinstance(key, (tuple, list)):
        return [part for each in key for part in flatten(each)]
    if isinstance(key, dict):
        return flatten(list(key.values()))
    if hasattr(key, "tolist"):
        return flatten(key.tolist())
    if isinstance(key, numbers.Integral) or (isinstance(key, float) and key.is_integer()):
        return [int(key)]
    if isinstance(key, str) or (isinstance(key, float) and math.isfinite(key)):
        return [key]
    if isinstance(key, Hashable) and " at 0x" in repr(key) and not callable(key):  # equal objects get one name
        return [f"{type(key).__name__} {hash(key):x}"]
    return [str(key)[:200]]


def as_number(value: Any) -> float:
    """Return a value as a float, or NaN if it is not one number."""
    try:
        if isinstance(value, str) or getattr(value, "size", 1) != 1:
            return math.nan
        return float(value.item() if hasattr(value, "ndim") else value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


class Log:
    """The rows that wait to be sent, and all that has been described. Each description and key is sent once."""

    def __init__(self, channel: IO[bytes]) -> None:
        self.tick = count().__next__
        self.rows: dict[str, list[Any]] = {name: [] for name in COLUMNS}
        self.described: dict[str, list[Any]] = defaultdict(list)
        self.steps = 0
        self.episode_start = 0
        self.waits_until = 0  # no batch goes out before this step, so that the writes of a site on trial can join it
        self.last_step_tick = 0
        self.last_sent_tick = UNKNOWN
        self.before_sending: Callable[[], object] = lambda: None
        self.is_sending = False
        self._channel: IO[bytes] | None = channel
        self._widths = {name: len(columns) for name, columns in COLUMNS.items()}
        self._sent: dict[str, int] = defaultdict(int)
        self.known_keys: dict[Any, int] = {}
        self._printed: list[tuple[int, str]] = []
        self._due_step = 64  # the first batch is small, so that there is soon something to show
        self._due_time = time.monotonic() + _BATCH_SECONDS

    def describe(self, kind: str, entry: Any) -> int:
        """Add a description of a site, a table or the like, and return its number."""
        self.described[kind].append(entry)
        return len(self.described[kind]) - 1

    def note(self, text: str) -> None:
        if text not in self.described["notes"]:
            self.describe("notes", text)

    def key_number(self, key: Any) -> int:
        """Return the number of a state, an action or an index, as the script has written it."""
        try:
            return self.known_keys[key]
        except KeyError:
            number = self.flat_key_number(tuple(flatten(key)))
            if number != UNKNOWN and len(self.known_keys) < 2 * _MOST_KEYS:  # in two forms each
                self.known_keys[key] = number
            return number
        except TypeError:  # a list or an array
            return self.flat_key_number(tuple(flatten(key)))

    def flat_key_number(self, parts: tuple[Any, ...]) -> int:
        number = self.known_keys.get((_PARTS, parts))
        if number is None:
            if len(self.described["keys"]) >= _MOST_KEYS or len(parts) > _LONGEST_KEY:
                return UNKNOWN
            number = self.known_keys[_PARTS, parts] = self.describe("keys", parts)
        return number

    def add_kind_of_row(self, name: str, width: int) -> list[Any]:
        self._widths[name] = width
        return self.rows.setdefault(name, [])

    def printed(self, text: str) -> None:
        if len(self._printed) >= _MOST_PIECES_PRINTED:
            del self._printed[: _MOST_PIECES_PRINTED // 2]
        self._printed.append((self.steps, text[-2000:]))

    def fall_silent(self) -> None:
        """Send no more batches. A script may go on after its ending, to save its work."""
        self._channel = None

    def send_if_due(self) -> None:
        is_due = self.steps >= self._due_step or (self.rows["steps"] and time.monotonic() > self._due_time)
        if is_due and self.steps >= self.waits_until:
            self.send()

    def send(self, ending: dict[str, Any] | None = None) -> None:
        self.is_sending = True
        self.before_sending()
        news = {kind: entries[self._sent[kind] :] for kind, entries in list(self.described.items())}
        self._sent.update((kind, len(entries)) for kind, entries in self.described.items())
        numbers = bytearray()
        shapes = {}
        for name, rows in list(self.rows.items()):
            if height := len(rows) // self._widths[name]:  # a signal may have cut a row short
                shapes[name] = (height, self._widths[name])
                numbers += _doubles(rows[: height * self._widths[name]])
            rows.clear()
        contents = {"new": news, "shapes": shapes, "printed": self._printed, "ending": ending}
        header = json.dumps(contents, default=as_number).encode()  # a description may hold one of numpy's numbers
        self._printed = []
        if self._channel:
            self._channel.write(LENGTHS.pack(len(header), len(numbers)) + header + numbers)
            self._channel.flush()
        self.is_sending = False
        self.last_sent_tick = self.tick()
        self._due_step = self.steps + BATCH_STEPS
        self._due_time = time.monotonic() + _BATCH_SECONDS


def _doubles(values: list[Any]) -> bytes:
    """Pack numbers as doubles, with NaN for whatever is no number. `struct` does it twice as fast as `array`."""
    layout = f"{len(values)}d"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return struct.pack(layout, *values)
        except struct.error:
            return struct.pack(layout, *map(as_number, values))
