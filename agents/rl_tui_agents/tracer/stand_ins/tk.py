"""Running tkinter without Tk, so that no window opens. Many mazes keep their state in a canvas, so that still works."""

from __future__ import annotations

import functools
import itertools
import threading
from collections.abc import Callable
from typing import Any

from .windows import do_nothing


class _Interpreter:
    """A stand-in for Tcl. It keeps variables and what was scheduled with `after`, and draws nothing."""

    createcommand = deletecommand = globalunsetvar = eval = staticmethod(do_nothing)
    getint, getdouble, getboolean = int, float, bool

    def __init__(self, tkinter: Any) -> None:
        self.scheduled: dict[str, tuple[float, Callable[[], object]]] = {}  # by name: when it is due, and the call
        self._variables = {"tk_version": tkinter._tkinter.TK_VERSION, "tcl_version": tkinter._tkinter.TCL_VERSION}
        self.setvar = self.globalsetvar = self._variables.__setitem__
        self.getvar = self.globalgetvar = self._variables.__getitem__
        self._numbers = itertools.count()
        self._now = 0.0
        self._earlier_threads = set(threading.enumerate())

    def call(self, *words: Any) -> int | str:
        """Answer a Tcl command. Only destroying the main window, whose name is ".", has any effect.

        tkinter turns most answers into a number, a truth value or a list, and 0 serves for all three. But it looks up
        the answer to `winfo toplevel` among its widgets, so that has to be a widget's name.
        """
        if words[:2] == ("destroy", "."):
            self.quit()
        return "." if words[:2] == ("winfo", "toplevel") else 0

    def splitlist(self, answer: Any) -> tuple[Any, ...]:
        return tuple(answer or ())

    def schedule(self, milliseconds: float, call: Callable[[], object]) -> str:
        name = f"after#{next(self._numbers)}"
        self.scheduled[name] = (self._now + milliseconds, call)
        return name

    def quit(self) -> None:
        self.scheduled.clear()

    def mainloop(self, threshold: int = 0) -> None:
        """Make the calls that were scheduled, and wait for any thread that learns while the window is open."""
        while self.scheduled:
            self._now, call = self.scheduled.pop(min(self.scheduled, key=lambda name: self.scheduled[name][0]))
            call()
        for thread in set(threading.enumerate()) - self._earlier_threads:
            if type(thread) is threading.Thread:  # no subclass, such as a Timer or tqdm's monitor, which never ends
                thread.join()


def _after(widget: Any, milliseconds: Any, function: Any = None, *arguments: Any) -> str | None:
    """Stand in for a widget's `after`. Its `tk` is our _Interpreter."""
    if function is None:  # it is only a pause
        return None
    delay = 0 if milliseconds == "idle" else milliseconds
    return str(widget.tk.schedule(delay, functools.partial(function, *arguments)))


def _flat(numbers: Any) -> list[float]:
    if hasattr(numbers, "__len__") and not isinstance(numbers, str):
        return [number for part in numbers for number in _flat(part)]
    return [float(numbers)]


class _Items:
    """The methods of a canvas that keep its items' coordinates.

    They are copied onto tkinter's Canvas, so `self` is a real canvas, whose `__init__` knows nothing of them. Hence
    they make their attributes on first use, in `vars(self)`. `_drawn` has the names and coordinates of each item.
    """

    def _create(self, kind: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> int:
        """Add an item and return its number. `create_oval` and all its like call this."""
        number: int = vars(self).get("_last_item", 0) + 1
        vars(self)["_last_item"] = number
        tags = options.get("tags") or options.get("tag") or ()
        names = {number, "all", *(tags.split() if isinstance(tags, str) else tags)}
        coordinates = _flat([each for each in arguments if not isinstance(each, dict)])
        vars(self).setdefault("_drawn", {})[number] = (names, coordinates)
        return number

    def _items_named(self, name: Any) -> dict[int, list[float]]:
        drawn = vars(self).get("_drawn", {})
        if name in drawn:
            return {name: drawn[name][1]}
        return {number: coordinates for number, (names, coordinates) in drawn.items() if name in names}

    def coords(self, name: Any, *new: Any) -> list[float]:
        coordinates = next(iter(self._items_named(name).values()), [])
        if new:
            coordinates[:] = _flat(new)
        return list(coordinates)

    def move(self, name: Any, right: float, down: float) -> None:
        for coordinates in self._items_named(name).values():
            coordinates[0::2] = [x + float(right) for x in coordinates[0::2]]
            coordinates[1::2] = [y + float(down) for y in coordinates[1::2]]

    def delete(self, *names: Any) -> None:
        for name in names:
            for number in self._items_named(name):
                del vars(self)["_drawn"][number]


def _patch_tkinter(tkinter: Any) -> None:
    tkinter._tkinter.create = lambda *arguments: _Interpreter(tkinter)
    tkinter.Misc.after = _after
    tkinter.Misc.after_cancel = lambda widget, name: widget.tk.scheduled.pop(name, None)
    for name in ("_create", "_items_named", "coords", "move", "delete"):
        setattr(tkinter.Canvas, name, getattr(_Items, name))


def _patch_pictures(pictures: Any) -> None:
    pictures.PhotoImage.paste = do_nothing  # Pillow would write straight into Tk's memory


PATCHES: dict[str, Callable[[Any], None]] = {"tkinter": _patch_tkinter, "PIL.ImageTk": _patch_pictures}
