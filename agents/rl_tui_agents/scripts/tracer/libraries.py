"""Standing in for what would stop a script or hold it up: the old `gym`, retired ids, windows and waiting."""

from __future__ import annotations

import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import sys
import warnings
from types import ModuleType
from typing import Any

from .log import Log


class Libraries:
    """Calls that may be Gymnasium's `make`, or matplotlib's `show`, come through here."""

    def __init__(self, log: Log) -> None:
        self._log = log

    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        package = str(getattr(function, "__module__", "")).partition(".")[0]
        if package == "matplotlib" and not function.__module__.startswith("matplotlib.style"):
            return None
        if package == "gymnasium" and function.__name__ == "make":
            return self.make(*arguments, **keywords)
        if package == "gym" and keywords.get("render_mode") == "human":
            keywords["render_mode"] = None
        return function(*arguments, **keywords)

    def make(self, id: Any, *arguments: Any, **keywords: Any) -> Any:
        """Without a window, and with the newest version of an id that has been retired."""
        gymnasium: Any = importlib.import_module("gymnasium")
        registration = gymnasium.envs.registration
        if keywords.get("render_mode") == "human":
            keywords["render_mode"] = None
        if isinstance(id, str) and id not in gymnasium.registry and ":" not in id:
            space, name, version = registration.parse_env_id(id)
            newest = registration.find_highest_version(space, name)
            if version is not None and newest is not None and version < newest:
                successor = registration.get_env_id(space, name, newest)
                self._log.note(f"{id} has been retired, so {successor} ran in its place.")
                id = successor
        env = gymnasium.make(id, *arguments, **keywords)
        if keywords.get("render_mode") is None:
            warnings.filterwarnings("ignore", ".*render method without specifying any render mode")
        return env


class OldGymFinder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """It comes last among the finders, so it answers only where the real `gym` is not installed."""

    def __init__(self, libraries: Libraries, log: Log, takes_five_values: bool) -> None:
        self._libraries = libraries
        self._log = log
        self._takes_five_values = takes_five_values

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if name.partition(".")[0] != "gym":
            return None
        importlib.import_module(name.replace("gym", "gymnasium", 1))
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        real = sys.modules[module.__name__.replace("gym", "gymnasium", 1)]
        vars(module).update((name, value) for name, value in vars(real).items() if not name.startswith("__"))
        vars(module)["__getattr__"] = lambda name: getattr(real, name)
        if module.__name__ == "gym":
            api = "" if self._takes_five_values else ", with the old `reset` and the four results of `step`"
            self._log.note(f"It imports the old gym, so it ran on Gymnasium{api}.")
            vars(module)["make"] = self._make

    def _make(self, id: Any, *arguments: Any, **keywords: Any) -> Any:
        return _old_gym_class()(self._libraries.make(id, *arguments, **keywords), self._takes_five_values)


def _old_gym_class() -> Any:
    gymnasium: Any = sys.modules["gymnasium"]

    class OldGym(gymnasium.Wrapper):  # type: ignore[misc]
        """An environment as gym had them: every attribute shows through, and `render` prints."""

        def __init__(self, inner: Any, takes_five_values: bool) -> None:
            self.__dict__.update(_inner=inner, _takes_five_values=takes_five_values, _seed=None)
            super().__init__(inner)

        def __setattr__(self, name: str, value: Any) -> None:
            if name in ("s", "_max_episode_steps") and self._inner.has_wrapper_attr(name):
                self._inner.set_wrapper_attr(name, value)
            elif name != "env":
                super().__setattr__(name, value)

        def __getattr__(self, name: str) -> Any:
            sizes = {"nS": self._inner.observation_space, "nA": self._inner.action_space}
            return sizes[name].n if name in sizes else self._inner.get_wrapper_attr(name)

        @property
        def env(self) -> Any:
            """For a script, that is the same world without its time limit."""
            if sys._getframe(1).f_globals.get("__package__") in ("gymnasium", __package__):
                return self._inner
            return self.__dict__.setdefault("_unlimited", OldGym(self._inner.unwrapped, self._takes_five_values))

        def seed(self, seed: Any = None) -> list[Any]:
            self._seed = seed
            return [seed]

        def reset(self, **keywords: Any) -> Any:
            answer = self._inner.reset(**{"seed": self._seed, **keywords})
            self._seed = None
            return answer if self._takes_five_values else answer[0]

        def step(self, action: Any) -> Any:
            observation, reward, terminated, truncated, info = answer = self._inner.step(action)
            if self._takes_five_values:
                return answer
            is_cut = {"TimeLimit.truncated": not terminated} if truncated else {}
            return observation, reward, terminated or truncated, {**info, **is_cut}

        def render(self, mode: str = "human", **_: Any) -> Any:
            world = self._inner.unwrapped
            if world.render_mode or not hasattr(world, "_render_text"):
                return world.render() if world.render_mode else None
            if mode == "ansi":
                return world._render_text()
            return print(world._render_text(), end="") if not self._takes_five_values else None

    return OldGym


def stand_in_for_ipython() -> None:
    """Notebooks import a few of its functions, to show and to clear."""
    if importlib.util.find_spec("IPython"):
        return
    for name in ("IPython", "IPython.display"):
        sys.modules[name] = ModuleType(name)
    vars(sys.modules["IPython"])["display"] = sys.modules["IPython.display"]
    vars(sys.modules["IPython.display"]).update(
        clear_output=lambda *_, **__: None, display=lambda *_, **__: None, HTML=str
    )
