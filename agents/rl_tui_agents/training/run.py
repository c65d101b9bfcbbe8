"""One agent learning in one world."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_tui_agents.algorithms import own_agent
from rl_tui_agents.algorithms.acting import BY_HAND, EXPLORATIONS
from rl_tui_agents.algorithms.base import NO_ACTION, Parameters
from rl_tui_agents.algorithms.explanation import Explanation
from rl_tui_agents.basics import Floats, InputError, Ints
from rl_tui_agents.parsing import Setting, real, whole
from rl_tui_agents.planning.evaluation import Score, score_policy
from rl_tui_agents.planning.value_iteration import Optimum, solve
from rl_tui_agents.training.checkpoint import Checkpoint
from rl_tui_agents.training.compilation import compile_loop, compiled_loop
from rl_tui_agents.training.curve import empty_curve, marks_of, write_point
from rl_tui_agents.training.loop import Loop, Plan, current_parameters, make_loop
from rl_tui_agents.training.memory import fresh_memory
from rl_tui_agents.training.playback import sample_score
from rl_tui_agents.training.settings import MAX_EPISODES, Settings
from rl_tui_agents.training.state import checked_values, make_tables, named_arrays
from rl_tui_agents.training.step_log import LOG_LENGTH, Step, read_step
from rl_tui_agents.training.watch import NEVER, Watch, make_watch
from rl_tui_agents.user_code.host import Host
from rl_tui_agents.worlds.live import LiveEnv, dynamics_of
from rl_tui_agents.worlds.world import World

# Below this many steps, plain Python is done before numba has loaded.
WORTH_COMPILING = 20_000
_STEPS_BETWEEN_SIGNALS = 1_000_000
_WORTH_A_CHECKPOINT = 20_000


class Run:
    """A run depends on its settings and on what is pinned or played by hand, never on how it is stepped."""

    def __init__(self, settings: Settings, q: ArrayLike | None = None, *, asleep: bool = False) -> None:
        """`q` gives values to start from, in place of `settings.initial_q`.

        A run that is `asleep` does not make a user's agent until `wake`, because that runs the user's code.
        """
        if not isinstance(settings, Settings):
            raise InputError(f"a run needs the settings that configure() gives, not {settings!r}")
        self.settings, self.world, self.editions = settings, settings.world, [settings]
        self.dynamics = dynamics_of(self.world)
        self.live = self.dynamics.source if isinstance(self.dynamics.source, LiveEnv) else None
        self.algorithm = settings.algorithm
        self.given_values = None if q is None else checked_values(q, self.world)
        self._agent_rng = np.random.default_rng(settings.seed)
        self.tables = make_tables(settings, self.given_values, self._agent_rng)
        self.host: Host | None = getattr(self.tables, "host", None)  # of a user's agent
        self.memory = fresh_memory(*self.q.shape)
        self.curve = empty_curve(*self.q.shape)
        self._arrays = self.memory._asdict() | named_arrays(self.tables)
        if self.live:
            self._arrays |= {"live_episode": self.live.episode, "live_actions": self.live.actions}
        self.now = self.memory.progress[0]
        write_point(self.curve, self.now, self.q)

        self._world_rng = np.random.default_rng(np.random.SeedSequence(settings.seed).spawn(1)[0])
        self._plan = Plan(
            settings.alpha,
            settings.epsilon,
            settings.episodes,
            settings.gamma,
            EXPLORATIONS.index(settings.exploration),
            settings.ties == "random",
            marks_of(self.curve),
        )
        self._unwatched = make_watch(self.q.shape)
        n_actions, n_outcomes = self.world.n_actions, self.world.most_outcomes
        self._loop = make_loop(self.algorithm, self.dynamics, n_actions, n_outcomes)
        self.loop_name = (
            f"{settings.algo}-{n_actions}x{n_outcomes}" if self.compiles else f"{settings.algo}-plain"
        )
        self.set_replaying(False)
        if not asleep:
            self.wake()

    @property
    def is_asleep(self) -> bool:
        return self.host is not None and self.host.agent is None

    def wake(self) -> None:
        if self.is_asleep:
            own_agent.start(self.tables, self.given_values is not None or self.settings.initial_q is not None)
            self.curve.q[0] = self.q

    def set_replaying(self, is_replaying: bool) -> None:
        """Steps that are taken a second time leave no mark on a user's files."""
        for runner in (self.host, self.live):
            if runner:
                runner.may_write = not is_replaying

    @property
    def q(self) -> Floats:
        """The live Q-values, states × actions."""
        q: Floats = self.tables.q
        return q

    @property
    def steps(self) -> int:
        return int(self.now["steps"])

    @property
    def episodes(self) -> int:
        """How many are finished."""
        return int(self.now["episodes"])

    @property
    def policy(self) -> Ints:
        """The greedy action of each state, the lowest on ties."""
        policy: Ints = self.q.argmax(axis=1)
        return policy

    @property
    def parameters(self) -> Parameters:
        """α, γ and ε for the next step."""
        return current_parameters(self._plan, self.now)

    @property
    def optimum(self) -> Optimum:
        return solve(self.world, self.settings.gamma)

    @property
    def compiles(self) -> bool:
        return self.algorithm.compiles and not self.live

    @property
    def is_compiled(self) -> bool:
        return compiled_loop(self.loop_name) is not None

    def score(self) -> Score:
        """Of `policy`: exact, unless the world has no tables."""
        return (
            sample_score(self.world, self.policy)
            if self.live
            else score_policy(self.world.model, self.policy)
        )

    def compile(self) -> None:
        """Make this algorithm fast from now on, in every run. Another thread may step meanwhile."""
        if self.compiles:
            compile_loop(self.loop_name, self._loop, self._arguments(self._unwatched, 0, 0))

    def compile_for(self, episodes: int) -> None:
        """Compile unless so few episodes are quicker without."""
        if episodes * self.world.max_steps > WORTH_COMPILING:
            self.compile()

    def train(self, episodes: int | None = None) -> "Run":
        """Play that many more episodes, or else the rest of the planned ones."""
        more = Setting("episodes", None, whole(0, MAX_EPISODES), "", "").check(episodes)
        last = self.settings.episodes if more is None else self.episodes + more
        self.compile_for(last - self.episodes)
        while self.episodes < last:
            self.advance(_STEPS_BETWEEN_SIGNALS, last)
        return self

    def advance(
        self, steps: int, until_episode: int = NEVER, watch: Watch | None = None, *, interpreted: bool = False
    ) -> int:
        """Take up to `steps` steps. Returns the watched events that stopped it, or 0."""
        loop = (not interpreted and compiled_loop(self.loop_name)) or self._loop
        until_step = min(self.steps + steps, NEVER)
        if not watch or loop is self._loop or steps < _WORTH_A_CHECKPOINT:
            return self._call(loop, watch, until_step, until_episode)
        # Logging every step costs a fifth of the speed. It is cheaper to play a stretch again when it stops.
        start = self.checkpoint()
        if fired := self._call(loop, watch._replace(logs_every_step=False), until_step, until_episode):
            stop = self.steps
            self.restore(start)
            self._call(loop, None, stop, NEVER)
        return fired

    def _call(self, loop: Loop, watch: Watch | None, until_step: int, until_episode: int) -> int:
        fired = 0
        with np.errstate(all="ignore"):  # machine code overflows silently too
            while not fired and self.steps < until_step and self.episodes < until_episode:
                last = self._reseed() if self.settings.reseed else until_episode
                fired = loop(*self._arguments(watch or self._unwatched, until_step, last))
        return int(fired)

    def step(self, action: int | None = None) -> Step:
        """Take one step, with the given action in place of the agent's own choice."""
        if action is not None:
            self.force(action)
        self.advance(1)
        return self.recent_steps(1)[0]

    def force(self, action: int) -> None:
        """Make the next step play this action."""
        self.check_action(action)
        self.now["next_action"], self.now["next_choice"] = action, BY_HAND

    def check_action(self, action: object) -> None:
        if not isinstance(action, int | np.integer) or action not in range(self.world.n_actions):
            raise InputError(f"the action must be from 0 to {self.world.n_actions - 1}, not {action!r}")

    def pin(self, name: str, value: float | None) -> None:
        """Hold "epsilon" or "alpha" at a value; None returns it to its schedule."""
        highest = {"epsilon": self.settings.max_epsilon, "alpha": 1.0}
        if name not in highest:
            raise InputError(f"only epsilon and alpha can be pinned, not {name!r}")
        checked = Setting(name, None, real(0, highest[name]), "", "").check(value)
        self.now[f"pinned_{name}"] = math.nan if checked is None else checked

    def pinned(self, name: str) -> float | None:
        value = float(self.now[f"pinned_{name}"])
        return None if math.isnan(value) else value

    def edit_world(self, edition: int) -> None:
        """Move to another of `editions`, a lake of the same size. An episode under way is given up."""
        self.now["edition"], self.now["next_action"] = edition, NO_ACTION
        self.now["episode_steps"] = self.now["episode_return"] = 0
        self._take_up_edition()

    def world_of(self, edition: int) -> World:
        return self.editions[edition].world

    def _take_up_edition(self) -> None:
        edition = int(self.now["edition"])
        self.settings, self.world = self.editions[edition], self.world_of(edition)
        self.dynamics = self.dynamics if self.live else dynamics_of(self.world)

    def recent_steps(self, count: int = LOG_LENGTH) -> list[Step]:
        """Up to LOG_LENGTH of the latest steps, oldest first."""
        first = max(1, self.steps + 1 - min(count, LOG_LENGTH))
        parameters = self.parameters
        return [read_step(self.memory.log, number, parameters) for number in range(first, self.steps + 1)]

    def explain(self) -> Explanation:
        """The last step's update."""
        [step] = self.recent_steps(1)
        assert step.update is not None
        return self.algorithm.explain(
            self.tables, step.transition, step.parameters, step.update, self.world.arrows
        )

    def checkpoint(self) -> Checkpoint:
        arrays = {name: array.copy() for name, array in self._arrays.items()}
        generators = tuple(dict(rng.bit_generator.state) for rng in self._generators())
        return Checkpoint(
            arrays, generators, self.host.snapshot() if self.host and not self.is_asleep else None
        )

    def restore(self, checkpoint: Checkpoint) -> None:
        """Return to a checkpoint of this same run."""
        for name, array in self._arrays.items():
            array[...] = checkpoint.arrays[name]
        for rng, state in zip(self._generators(), checkpoint.generators, strict=True):
            rng.bit_generator.state = state
        self._take_up_edition()
        if self.host and checkpoint.agent:
            self.host.restore(checkpoint.agent)
        if self.live:
            self.live.is_stale = True

    def _generators(self) -> tuple[np.random.Generator, ...]:
        return self._agent_rng, self._world_rng

    def _arguments(self, watch: Watch, until_step: int, until_episode: int) -> tuple[Any, ...]:
        state = (self.tables, self.memory, self.curve, self.dynamics.source, self._plan)
        return (*state, watch, *self._generators(), until_step, until_episode)

    def _reseed(self) -> int:
        """Seed the world for an episode about to begin; returns the episode at which to come back."""
        if self.now["episode_steps"] == 0:
            self._world_rng.bit_generator.state = np.random.PCG64(self.episodes).state
            if self.live:
                self.live.next_seed = self.episodes
        return self.episodes + 1
