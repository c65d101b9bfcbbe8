"""How rewritten code reaches the tracer: through builtins, so that a script's own variables stay its own."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .array_writes import ArrayWrites
from .discovery import Discovery
from .function_calls import Calls
from .log import Log
from .origins import Origins
from .rewriting import HOOKS, SWITCHES, Rewriter
from .sites import Sites
from .tables import Tables
from .world_watching import Worlds
from .writes import Writes


class _Key:
    """A way to write an index as a value: `key[1, :]` gives the index itself."""

    def __getitem__(self, key: Any) -> Any:
        return key


class Hooks:
    """The parts that follow a script, joined together."""

    def __init__(self, log: Log, compile_file: Callable[[str, str], Any]) -> None:
        self._log = log
        self._sites = sites = Sites(log)
        self._worlds = worlds = Worlds(log, sites)
        self._tables = tables = Tables(log, sites, worlds)
        origins = Origins(log, sites, tables)
        calls = Calls(sites, origins, worlds)
        self._discovery = discovery = Discovery(log, sites, tables, worlds)
        writes = Writes(log, sites, origins, discovery)
        array_writes = ArrayWrites(log, sites, origins, worlds.episodes, discovery, writes)
        sites.after_spell = origins.forget
        log.before_sending = tables.list_new_cells
        hooks = SimpleNamespace(
            key=_Key(),
            note=sites.note,
            read=origins.read,
            operate=origins.operate,
            negate=origins.negate,
            call=calls.call,
            compare=calls.compare,
            step=worlds.step,
            reset=worlds.episodes.reset,
            seed=worlds.episodes.seed,
            loop=worlds.episodes.begin_loop,
            fetch=writes.fetch,
            add=writes.add,
            write=writes.write,
            change=array_writes.change,
            assigned=array_writes.assigned,
            # The probes of an agent class call these.
            compile=compile_file,
            describe=log.describe,
            switch_off=sites.switch_off,
        )
        setattr(builtins, HOOKS, hooks)
        setattr(builtins, SWITCHES, sites.switches)
        sys.setrecursionlimit(2 * sys.getrecursionlimit())  # each watched call goes through a hook, so takes two levels

    def rewrite(self, tree: ast.Module, file: int) -> ast.Module:
        path = self._log.described["files"][file]["path"]
        return Rewriter(self._sites, self._log, file, path).rewrite(tree)

    def finish(self, has_finished: bool) -> None:
        if has_finished:
            self._discovery.finish()
            self._worlds.episodes.end()
        self._tables.list_new_cells(growth=0)
