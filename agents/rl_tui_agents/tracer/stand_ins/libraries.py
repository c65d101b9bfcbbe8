"""Standing in for what would stop a script or hold it up: the old `gym`, retired ids, windows and waiting."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import math
import sys
import time
import warnings
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

from ..imports import AfterImport, is_from_script
from . import tk, windows
from .removed_names import RemovedNames, allow_samples_of_sets


class Libraries:
    """The patches for all libraries. Each is applied when the script imports its library."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self.note = note
        self._newest: dict[str, str] = {}  # by name, the newest id that comes with Gymnasium
        self._old_gym: Any = None

    def install(self) -> None:
        patches = windows.PATCHES | tk.PATCHES | RemovedNames(self.note).patches
        patches |= {"gymnasium": self._patch_gymnasium, "gym": _patch_real_gym}
        sys.meta_path.insert(0, AfterImport(patches))
        sys.meta_path += [self, windows.BlankModules()]
        vars(time).update(sleep=windows.do_nothing, clock=time.perf_counter)  # Python 3.8 removed `clock`
        allow_samples_of_sets()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Find the stand-in for `gym`. This finder comes last, so a real one that is installed comes first."""
        if name == "gym" and not self._old_gym and importlib.util.find_spec("gymnasium"):
            self._old_gym = importlib.import_module(".old_gym", __package__).OldGym(self)
        if name.partition(".")[0] == "gym" and self._old_gym and self._old_gym.has_module(name):
            return ModuleSpec(name, self._old_gym, is_package=True)
        return None

    def successor(self, id: str) -> tuple[str, dict[str, Any]]:
        """Return the id that has replaced a retired one, and the options that make it the same world."""
        name, _, version = id.rpartition("-v")
        newest = self._newest.get(name)
        if not (newest and version.isdecimal() and int(version) < int(newest.rpartition("-v")[2])):
            return id, {}
        self.note(f"{id} has been retired, so {newest} ran in its place.")
        return newest, {"sab": False} if id == "Blackjack-v0" else {}  # v1 has Sutton and Barto's rules

    def _patch_gymnasium(self, gymnasium: Any) -> None:
        registration = gymnasium.envs.registration
        for spec in sorted(registration.registry.values(), key=lambda spec: spec.version or 0):
            if spec.version is not None and isinstance(spec.entry_point, str):
                self._newest[spec.id.rpartition("-v")[0]] = spec.id
        make = _without_window(registration.make)

        @functools.wraps(make)
        def make_successor(id: Any, *arguments: Any, **keywords: Any) -> Any:
            options: dict[str, Any] = {}
            if isinstance(id, str) and id not in registration.registry:
                id, options = self.successor(id)
            return make(id, *arguments, **{**options, **keywords})

        gymnasium.make = gymnasium.envs.make = registration.make = make_successor
        _skip_videos(gymnasium)
        if hasattr(gymnasium.Wrapper, "set_wrapper_attr"):  # new in 1.0
            self._undo_version_one(gymnasium)

    def _undo_version_one(self, gymnasium: Any) -> None:
        """Give back what tutorials use of Gymnasium 0.29, and 1.0 has removed."""

        def pass_through(wrapper: Any, name: str) -> Any:
            """Let `env.P` reach the world inside a wrapper."""
            if name.startswith("_") or name == "env" or not is_from_script():
                raise AttributeError(f"{type(wrapper).__name__!r} object has no attribute {name!r}")
            if name == "reward_range" and not wrapper.has_wrapper_attr(name):
                return -math.inf, math.inf
            value = wrapper.get_wrapper_attr(name)
            self.note(
                f"It reads `{name}` through a wrapper, so it ran as on Gymnasium 0.29. "
                f'Since 1.0, that is written `env.get_wrapper_attr("{name}")`.'
            )
            return value

        statistics = gymnasium.wrappers.RecordEpisodeStatistics
        start = statistics.__init__

        @functools.wraps(start)
        def start_with_old_name(wrapper: Any, *arguments: Any, **keywords: Any) -> None:
            if "deque_size" in keywords:
                keywords["buffer_length"] = keywords.pop("deque_size")
                if is_from_script():
                    self.note("It names `deque_size`, so it ran as on Gymnasium 0.29. That is now `buffer_length`.")
            start(wrapper, *arguments, **keywords)

        gymnasium.Wrapper.__getattr__ = pass_through
        statistics.__init__ = start_with_old_name
        for module in ("record_episode_statistics", "record_video", "time_limit"):  # each wrapper had its own
            sys.modules[f"gymnasium.wrappers.{module}"] = gymnasium.wrappers


def _without_window(make: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(make)
    def make_without_window(*arguments: Any, **keywords: Any) -> Any:
        if keywords.get("render_mode") == "human":
            keywords["render_mode"] = None
        warnings.filterwarnings("ignore", ".*render method without specifying any render mode")
        return make(*arguments, **keywords)

    return make_without_window


def _patch_real_gym(gym: Any) -> None:
    if "make" in vars(gym):
        gym.make = _without_window(gym.make)


def _skip_videos(gymnasium: Any) -> None:
    """Filming takes far longer than learning, and needs MoviePy."""

    class RecordVideo(gymnasium.Wrapper):  # type: ignore[misc]
        """A wrapper that films nothing."""

        start_video_recorder = close_video_recorder = start_recording = stop_recording = windows.do_nothing

        def __init__(self, env: Any, *arguments: Any, **keywords: Any) -> None:
            super().__init__(env)

    gymnasium.wrappers.RecordVideo = RecordVideo
