"""Patches that keep libraries from opening windows and from waiting."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

from ..imports import is_from_script

_BLANK_PACKAGES = ("IPython", "google", "google.colab", "pyvirtualdisplay")
_DISPLAY_NAMES = ("Audio", "HTML", "Image", "Latex", "Markdown", "Math", "Video", "clear_output", "display")


def do_nothing(*arguments: Any, **keywords: Any) -> None:
    """Stand for a function whose only effect is to show something or to wait."""


class Blank:
    """A stand-in for whatever would draw or film. Any call of it does nothing."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Blank:
        return self

    def __getattr__(self, name: str) -> Blank:
        if name.startswith("__"):
            raise AttributeError(name)
        return self


class BlankModules:
    """A finder and loader for the modules with which notebooks show things, where they are not installed."""

    def __init__(self) -> None:
        self._packages: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_inside = name.rpartition(".")[0] in self._packages - {"google"}  # `google.protobuf` is to stay missing
        if not (is_inside or (name in _BLANK_PACKAGES and is_from_script())):
            return None
        self._packages.add(name)
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True)

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's usual module will do."""

    def exec_module(self, module: Any) -> None:
        module.__getattr__ = Blank().__getattr__
        module.__all__ = _DISPLAY_NAMES
        module.version_info = (8, 24)  # matplotlib asks IPython for it
        _patch_ipython(module)


def _patch_ipython(ipython: Any) -> None:
    def get_ipython() -> Any:
        """Only a notebook's own code finds a shell. Libraries would try to draw in it."""
        find = vars(builtins).get("get_ipython")
        return find() if find and is_from_script() else None

    ipython.get_ipython = get_ipython


def _patch_display(display: Any) -> None:
    if "get_ipython" in vars(builtins):  # in a notebook, what they show is no part of what is printed
        display.display = display.clear_output = Blank()


def _patch_pyplot(pyplot: Any) -> None:
    switch_backend = pyplot.switch_backend

    def show(*arguments: Any, block: bool | None = None, **keywords: Any) -> None:
        if block or (block is None and not pyplot.isinteractive()):
            pyplot.close("all")  # the script would go on only when its user had closed them

    pyplot.switch_backend = lambda backend: switch_backend("agg")
    pyplot.show = show
    pyplot.FigureCanvasBase.draw_idle = do_nothing  # some scripts redraw their window at every step
    pyplot.pause = pyplot.waitforbuttonpress = do_nothing


class _Clock:
    """A clock for pygame, at which every frame is due at once."""

    def tick(self, framerate: float = 0) -> int:
        return int(1000 / framerate) if framerate else 0

    tick_busy_loop = get_time = get_rawtime = get_fps = tick


def _patch_pygame(pygame: Any) -> None:
    pygame.time.Clock = pygame.Clock = _Clock
    pygame.time.wait = pygame.time.delay = int


def _patch_opencv(cv2: Any) -> None:
    for name in ("imshow", "namedWindow", "resizeWindow", "moveWindow", "destroyWindow", "destroyAllWindows"):
        setattr(cv2, name, do_nothing)
    cv2.waitKey = lambda delay=0: -1  # no key was pressed
    put_text = cv2.putText

    def put_text_if_possible(img: Any, *arguments: Any, **keywords: Any) -> Any:
        """Since OpenCV 5, text can be drawn only on a picture of bytes."""
        return put_text(img, *arguments, **keywords) if img.dtype == "uint8" else img

    if int(cv2.__version__.partition(".")[0]) >= 5:
        cv2.putText = put_text_if_possible


def _patch_pillow(image: Any) -> None:
    image.Image.show = do_nothing


def _patch_progress_bars(notebook: Any) -> None:
    """A notebook's bars are widgets, which only Jupyter can draw."""
    plain = notebook.std_tqdm
    notebook.tqdm = notebook.tqdm_notebook = plain
    notebook.trange = notebook.tnrange = lambda *bounds, **keywords: plain(range(*bounds), **keywords)


PATCHES: dict[str, Callable[[Any], None]] = {
    "matplotlib.pyplot": _patch_pyplot,
    "IPython": _patch_ipython,
    "IPython.display": _patch_display,
    "pygame": _patch_pygame,
    "cv2": _patch_opencv,
    "PIL.Image": _patch_pillow,
    "tqdm.notebook": _patch_progress_bars,
}
