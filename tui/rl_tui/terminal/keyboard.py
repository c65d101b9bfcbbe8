"""Keeping pastes and floods of keys from becoming commands or a backlog."""

import re

PASTE_START = "\x1b[200~"
PASTE_END = "\x1b[201~"
LONGEST_PASTE = 1000

# An escape sequence, even one that is cut short, or else any one character.
_KEY_OR_SEQUENCE = re.compile(r"\x1b(?:\[[ -?]*[@-~]?|O.)?|.", re.DOTALL)
_LONE_ESCAPE = re.compile(r"\x1b(?=[^\[O])")
_ESCAPE_KEY = "\x1b[27u"  # spelled so that it cannot be taken for Alt
_REPLY = re.compile(r"\x1b\[\d+;\d+R")  # to the query in link.py
_FASTER_THAN_TYPING = 256  # characters in one read
_PAUSE_SECONDS = 0.1
_REPEATS_AT_ONCE = 100
_REPEATS_A_SECOND = 60
_CTRL_C = "\x03"


class Keyboard:
    """A filter on the text that the terminal sends. It is told the time, and reads no clock."""

    def __init__(self) -> None:
        self._paste: str | None = None
        self._flood_until = self._last_time = 0.0
        self._last_key = ""
        self._repeats_left: float = _REPEATS_AT_ONCE

    def filter(self, text: str, now: float) -> str:
        """Return the part of the text that should reach the app."""
        if self._paste is None:
            typed, started, text = text.partition(PASTE_START)
            return self._typed(typed, now) + (self._pasted(text, now) if started else "")
        return self._pasted(text, now)

    def _pasted(self, text: str, now: float) -> str:
        """Gather a paste, and return it, cut short and without escapes, once it has ended."""
        paste, ended, rest = ((self._paste or "") + text).partition(PASTE_END)
        if not ended:
            tail = paste[LONGEST_PASTE:][-len(PASTE_END) :]  # PASTE_END may be split between two reads
            self._paste = paste[:LONGEST_PASTE] + tail
            return ""
        self._paste = None
        return PASTE_START + paste[:LONGEST_PASTE].replace("\x1b", "") + PASTE_END + self.filter(rest, now)

    def _typed(self, text: str, now: float) -> str:
        keys = _KEY_OR_SEQUENCE.findall(_LONE_ESCAPE.sub(_ESCAPE_KEY, text))
        plain = [key for key in keys if len(key) == 1]
        # Some terminals do not mark their pastes, and prose is full of q and r.
        is_prose = len(plain) > _FASTER_THAN_TYPING and len(set(plain)) > 4  # held keys have few different letters
        if is_prose or (plain and now < self._flood_until):
            self._flood_until = now + _PAUSE_SECONDS
            return "".join(key for key in keys if _REPLY.fullmatch(key) or key == _CTRL_C)
        earned = (now - self._last_time) * _REPEATS_A_SECOND
        self._repeats_left = min(_REPEATS_AT_ONCE, self._repeats_left + earned)
        self._last_time = now
        return "".join(key for key in keys if _REPLY.fullmatch(key) or self._lets_through(key))

    def _lets_through(self, key: str) -> bool:
        """Return False for a key that has been repeated too often of late."""
        if key != self._last_key:
            self._last_key = key
            return True
        if self._repeats_left < 1:
            return False
        self._repeats_left -= 1
        return True
