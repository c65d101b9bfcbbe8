"""The places in a script that can report, and the switches that say how closely each is watched."""

from __future__ import annotations

import threading
from typing import Any

from .log import UNKNOWN, Log

# The positions of a switch.
OFF = 0  # the code runs just as it was written
NOTING = 1  # a formula reports the values of its parts
WATCHING = 2  # every sum, index and call reports

# The lengths of spells, in events. An event is one sum, index, comparison or call.
SHORT_SPELL_EVENTS = 2000
TRIAL_SPELL_EVENTS = 10_000
LONG_SPELL_EVENTS = 200_000
LONG_SPELL_STEPS = 1000

UNDECIDED = ()
_MOST_NUMBERS = 2**20  # of one formula in one batch


class Site:
    """A call, an index, a sum, a comparison, an assignment or a loop."""

    def __init__(self, index: int, entry: dict[str, Any], outermost: Site | None, switch: int) -> None:
        self.index = index  # in `Sites.all`; rewritten code passes it to a hook
        self.entry = entry  # its description in the record
        self.outermost = outermost or self  # the expression or statement that it is a part of
        self.switch = switch
        self.number = UNKNOWN  # in the record, once it has taken part in the learning
        self.operator: Any = None
        self.formula: dict[str, Any] | None = None
        self.rows: list[Any] | None = None  # of its formula, once that is recorded
        self.latest: tuple[Any, ...] = ()  # until then, its last row
        self.calls_own_world = False  # as `s2, r = move(s, a)` does
        self.plays_an_episode = False  # as `while not done:` does
        self.is_choice = False  # a test such as `random() < epsilon`
        self.starts = 0  # of a loop, as far as they were seen
        self.table: Any = None  # the Table (tables.py, which imports this file) that it has last written to
        self.step_format: Any = UNDECIDED  # then a StepFormat, or None if the call is no step
        self.step_code: Any = None  # of the script's own function, where that is the world

    @property
    def assigns_a_constant(self) -> bool:
        """Tell whether it is like `Q[s] = 0`, and unlike `Q[s] *= 0.9` or `Q[s] = target`."""
        return self.formula is None or not (self.formula["parts"] or self.operator)

    def note(self, tick: int, values: tuple[Any, ...]) -> None:
        """Keep the values that its formula has just had: the result, and then the parts."""
        if self.rows is None:
            self.latest = (tick, *values)
        elif len(self.rows) < _MOST_NUMBERS:
            self.rows += (tick, *values)


class Switches(bytearray):
    """The switches that rewritten code looks at. They are pickled as all OFF, as other processes have no hooks."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        return bytes, (len(self),)


class Sites:
    """All sites. Watching them closely is slow, so it is done in short spells. In between, only a few report."""

    def __init__(self, log: Log) -> None:
        self.all: list[Site] = []
        self.loops: list[tuple[str, Site]] = []  # each with the path of its file
        self.switches = Switches()
        self.is_watching = True
        self.watching_since = UNKNOWN  # the tick at which this spell began
        self.events_left = LONG_SPELL_EVENTS
        self.last_watched_step = LONG_SPELL_STEPS
        self.after_spell: Any = None
        self._log = log
        self._resting = bytearray()  # the switches between the spells
        self.thread: int | None = None  # the one that is recorded

    def add(self, entry: dict[str, Any], outermost: Site | None = None) -> Site:
        """Return a new site. One that is no part of another gets a switch of its own."""
        if outermost is None:
            self._resting.append(OFF)
            self.switches.append(WATCHING if self.is_watching else OFF)
        site = Site(len(self.all), entry, outermost, outermost.switch if outermost else len(self._resting) - 1)
        self.all.append(site)
        return site

    def number_of(self, site: Site | None) -> int:
        """Return a site's number in the record. Sites that never take part are not recorded at all."""
        if site is None:
            return UNKNOWN
        if site.number == UNKNOWN:
            site.number = self._log.describe("sites", site.entry)
        return site.number

    def keep(self, site: Site, position: int) -> None:
        """Leave a site's switch at least this far on between the spells."""
        self._resting[site.switch] = max(position, self._resting[site.switch])
        self.switches[site.switch] = max(position, self.switches[site.switch])

    def dismiss(self, site: Site) -> None:
        """Turn a site's switch off between the spells, since it has turned out not to matter."""
        if self._resting[site.switch] == NOTING and site.rows is None:
            self._resting[site.switch] = OFF
            self.switches[site.switch] = WATCHING if self.is_watching else OFF

    def record_formula(self, site: Site) -> int:
        """Record the values of a site's formula from now on, and return the formula's number."""
        assert site.formula
        if site.rows is None:
            site.formula["number"] = self._log.describe("formulas", site.formula)
            width = 2 + len(site.formula["parts"])  # with a tick and a result
            site.rows = self._log.add_kind_of_row(f"formula {site.formula['number']}", width)
            if site.latest and site.latest[0] > self._log.last_sent_tick:
                site.rows += site.latest
            self.keep(site, NOTING)
        return int(site.formula["number"])

    def note(self, site_index: int, values: tuple[Any, ...]) -> Any:
        self.all[site_index].note(self._log.tick(), values)
        return values[0]

    def watch_closely(self, steps: int, events: int) -> None:
        """Begin a spell, or make this one longer. It ends after so many steps, or so many sums, indices and calls."""
        if not self.is_watching:
            self.watching_since = self._log.tick()
            self.events_left = 0
        self.last_watched_step = max(self.last_watched_step, self._log.steps + steps)
        self.events_left = max(self.events_left, events)
        self.set_watching(True)

    def count_event(self) -> None:
        self.events_left -= 1
        if self.events_left < 0 or self._log.steps > self.last_watched_step:
            self.set_watching(False)
            self.after_spell()

    def set_watching(self, is_watching: bool) -> None:
        self.is_watching = is_watching
        self.switches[:] = bytes([WATCHING]) * len(self._resting) if is_watching else self._resting

    def switch_off(self) -> None:
        self._resting[:] = bytes(len(self._resting))
        self.set_watching(False)

    def follows_this_thread(self) -> bool:
        """Tell whether this is the one thread that is recorded. Steps of several would get mixed up."""
        own = threading.get_ident()
        if own == self.thread:
            return True
        others = {thread.ident for thread in threading.enumerate() if thread is not threading.main_thread()}
        if self.thread in others:  # only the main thread, or one that has ended, gives way
            self._log.note("It learns on several threads at once, and only one of them was seen.")
            return False
        self.thread = own
        return True

    def give_up(self, site: Site, error: Exception) -> None:
        """Say that following a site has failed. That is no reason to stop the script."""
        self._log.note(f"Line {site.entry['line']} ran, but could not always be followed ({type(error).__name__}).")
