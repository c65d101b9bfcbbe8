"""How much may be sent to the terminal now, so that nothing queues up on a slow link.

SSH's buffers hide a backlog from the sender. So a query for the cursor's position follows each frame: its
reply proves that the frame has arrived, and the time that it took shows whether a queue is forming.
"""

import math
from collections import deque
from typing import NamedTuple

QUERY = "\x1b[6n"

_FIRST_WINDOW = 4096  # the window is how many bytes may be on their way, as in TCP
_LEAST_WINDOW = 1024
_MOST_WINDOW = 256 * 1024
_LEAST_BYTES_A_QUERY = 2048  # some terminals are slow to answer one
_SHORT_QUEUE = 0.08  # seconds on top of the quickest round trip
_LONG_QUEUE = 0.13
_GIVE_UP_SECONDS = 2.0
_QUERIES_TO_A_MUTE_TERMINAL = 16


class _Sent(NamedTuple):
    """Output whose arrival the terminal has not yet confirmed."""

    size: int
    time: float


class Link:
    """The pacing of the output to one terminal. It is told the time, and reads no clock."""

    def __init__(self) -> None:
        self._in_flight: deque[_Sent] = deque()
        self._window: float = _FIRST_WINDOW
        self._quickest = math.inf
        self.answers = False  # whether the terminal has ever replied
        self._was_full = False  # since the window was last resized; only then would a wider one help
        self._last_heard = self._last_resized = self._doubt_until = -math.inf

    @property
    def owes_reply(self) -> bool:
        """Whether a query has not been answered yet."""
        return bool(self._in_flight)

    def room(self, now: float) -> float:
        """Return how many bytes may be sent now. A terminal that has never replied is not held back."""
        if not self.answers:
            return math.inf
        if self._in_flight and now - max(self._in_flight[0].time, self._last_heard) > _GIVE_UP_SECONDS:
            self._in_flight.clear()
            self._doubt_until = now + _GIVE_UP_SECONDS  # a late reply would pass for a quick one
        return self._window - sum(sent.size for sent in self._in_flight)

    def pack(self, lines: list[str], now: float) -> str:
        """Join the lines, with a query after each quarter of a window, so that replies make room bit by bit."""
        packed = []
        size = 0
        for index, line in enumerate(lines, start=1):
            packed.append(line)
            size += len(line.encode(errors="replace"))
            if index == len(lines) or (self.answers and size >= max(_LEAST_BYTES_A_QUERY, self._window / 4)):
                packed.append(self._query(size, now))
                size = 0
        return "".join(packed)

    def _query(self, size: int, now: float) -> str:
        if not self.answers and len(self._in_flight) >= _QUERIES_TO_A_MUTE_TERMINAL:
            return ""
        self._in_flight.append(_Sent(size, now))
        self._was_full |= self.room(now) <= 0
        return QUERY

    def answered(self, now: float) -> None:
        """Take a reply. Shrink the window if a queue is forming, and widen it if there is none."""
        self.answers = True
        self._last_heard = now
        if not self._in_flight:
            return
        sent = self._in_flight.popleft()
        if now < self._doubt_until:
            return
        self._quickest = min(self._quickest, now - sent.time)
        if sent.time < self._last_resized:  # it says nothing about the present window
            return
        queued = now - sent.time - self._quickest
        if queued > _LONG_QUEUE:
            self._resize(0.7, now)
        elif queued < _SHORT_QUEUE and self._was_full:
            self._resize(1.4, now)

    def _resize(self, factor: float, now: float) -> None:
        self._window = min(max(self._window * factor, _LEAST_WINDOW), _MOST_WINDOW)
        self._was_full = False
        self._last_resized = now
