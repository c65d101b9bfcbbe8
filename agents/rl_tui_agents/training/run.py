"""One agent learning in one world."""

import math
import warnings
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rl_tui_agents.basics import Floats, InputError
from rl_tui_agents.engine.compilation import Build, CannotCompile, Loop, compile_loop, compiled_loop
from rl_tui_agents.experience.cells import Cells
from rl_tui_agents.experience.play import Play
from rl_tui_agents.experience.steps import BY_HAND, NO_ACTION, Step
from rl_tui_agents.explain.terms import Explanation, Facts
from rl_tui_agents.parsing import checked, real, whole
from rl_tui_agents.training.feeding import Fed, player_for
from rl_tui_agents.training.learners import make_learner
from rl_tui_agents.training.loop import run_episodes
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.recorder import Recorder, no_records
from rl_tui_agents.training.schedules import Parameters
from rl_tui_agents.training.settings import MAX_EPISODES, Settings
from rl_tui_agents.training.state import Checkpoint, changing_arrays, checked_values
from rl_tui_agents.training.step_log import LOG_LENGTH, read_step
from rl_tui_agents.training.watch import NEVER, Unwatched, Watch, make_watch
from rl_tui_agents.user_code.own_agent import OwnAgent
from rl_tui_agents.worlds.live import LiveEnv
from rl_tui_agents.worlds.observations import first_action_of, state_of
from rl_tui_agents.worlds.world import World

# Below this many steps, plain Python is done before numba has loaded.
WORTH_COMPILING = 20_000
_STEPS_BETWEEN_SIGNALS = 1_000_000
_WORTH_A_CHECKPOINT = 20_000


class Run(Playable):
    """An agent in a world. It depends on its settings and on what a person changes, never on how it is stepped."""

    def __init__(self, settings: Settings, q: ArrayLike | None = None, *, asleep: bool = False) -> None:
        """Make a run at step 0. `q` gives values to start from, in place of `settings.initial_q`.

        A run that is `asleep` does not make a user's agent until `wake`, because that runs the user's code.
        """
        if not isinstance(settings, Settings):
            raise InputError(f"a run needs the settings that configure() gives, not {settings!r}")
        self.settings: Settings = settings
        self.versions = [settings]  # the lake editor adds more
        self.algorithm = settings.algorithm
        self.title = self.algorithm.title
        self.summary_line = self.algorithm.summary
        self.has_preferences = self.algorithm.has_preferences
        self.world = world = settings.world
        self.gamma = settings.gamma
        self.given_values = None if q is None else checked_values(q, world)
        self.records = no_records(world.n_states, world.n_actions)
        self.now = self.records.progress[0]
        self.live = None if world.has_model else LiveEnv(world, may_write=True)

        # Usually the agent is the actor too. With `fed_by`, another agent plays, and this one learns from its steps.
        player = player_for(settings)
        play_rng = np.random.default_rng(settings.seed)
        own_rng = np.random.default_rng([settings.seed, 2]) if player else play_rng
        own = make_learner(settings, self.given_values, self.records, own_rng)
        actor = make_learner(player, None, self.records, play_rng) if player else own
        self.agent: Any = own.agent  # an Agent, but some callers know its class and use its other fields
        self.q: Floats = self.agent.q
        self.users_agent = self.agent.users_agent if isinstance(self.agent, OwnAgent) else None
        self.touched: Cells | None = getattr(self.agent, "touched", None)
        self.schedules = own.schedules
        self.play = Play(
            policy=actor.policy,
            q=actor.agent.q,
            policy_rng=play_rng,
            world=self.live or world.model.to_play(self.now),
            world_rng=np.random.default_rng(np.random.SeedSequence(settings.seed).spawn(1)[0]),
            now=self.now,
            chooses_ahead=self.algorithm.needs_next_action or bool(settings.fed_by),
            # A user's `learn` is always given a next action.
            chooses_at_the_end=self.users_agent is not None and not player,
            actions=tuple(range(world.n_actions)),
            outcomes=tuple(range(world.most_outcomes)),
        )
        self._player = actor if player else None
        self._policy = own.policy
        self.steering: dict[tuple[int, str], float | None] = {}  # what was pinned or played by hand, by step and kind

        self._generators = [play_rng, self.play.world_rng]
        self._arrays = self._arrays_to_checkpoint(own.explorer)
        compiled_parts = [self.agent, actor.policy, self.play.world]
        if player:
            self._generators.append(own_rng)
            compiled_parts.append(actor.agent)
        self.variant = Build.of(*map(type, compiled_parts), sizes=f"{world.n_actions}x{world.most_outcomes}")
        self._idle_watch = make_watch(world, self.touched, 0)
        self.records.curve.add_point_if_due(self.now, self.q, self.records.visits)
        if not asleep:
            self.wake()

    def blank(self) -> "Run":
        twin = Run(self.versions[0], asleep=True)
        twin.versions = list(self.versions)
        twin.given_values = self.given_values
        return twin

    @property
    def parameters(self) -> Parameters:
        """α, γ and ε for the next step."""
        return self.schedules.for_this_episode()

    @property
    def pins(self) -> dict[str, float]:
        """The values at which a person holds "epsilon" or "alpha"."""
        values = {name: float(self.now[f"pinned_{name}"]) for name in ("epsilon", "alpha")}
        return {name: value for name, value in values.items() if not math.isnan(value)}

    def act(self, observation: object) -> int:
        """Return the greedy action for an observation as the environment itself gives it."""
        return int(self.q[state_of(self.world, observation)].argmax()) + first_action_of(self.world)

    # Stepping

    def train(self, episodes: int | None = None, on_step: Callable[[Step], object] | None = None) -> "Run":
        """Play that many more episodes, or else the rest of the planned ones. `on_step` stops it by returning True."""
        last = self.settings.episodes
        if episodes is not None:
            last = self.episodes + checked("episodes", whole(0, MAX_EPISODES), episodes)
        self.compile_for(last - self.episodes)
        while self.episodes < last:
            if not on_step:
                self.advance(_STEPS_BETWEEN_SIGNALS, last)
            elif (answer := on_step(self.step())) is True or answer is np.True_:
                break
        return self

    def step(self, action: int | None = None) -> Step:
        """Take one step, with the given action in place of the agent's own choice."""
        if action is not None:
            self.force(action)
        self.advance(1)
        return self.recent_steps(1)[0]

    def advance(self, steps: int, until_episode: int = NEVER, watch: Watch | None = None) -> int:
        until_step = min(self.steps + steps, NEVER)
        if not (watch and self.is_compiled and steps >= _WORTH_A_CHECKPOINT):
            return self._run_loop(watch, until_step, until_episode)
        # Logging every step costs a fifth of the speed. It is cheaper to play those steps again when it stops.
        start = self.checkpoint()
        if fired := self._run_loop(watch._replace(logs_every_step=False), until_step, until_episode):
            stop = self.steps
            self.restore(start)
            self._run_loop(None, stop, NEVER)
        return fired

    def _run_loop(self, watch: Watch | None, until_step: int, until_episode: int) -> int:
        loop, watcher = self._quickest_loop(watch)
        with np.errstate(all="ignore"):  # machine code overflows silently too
            while self.steps < until_step and self.episodes < until_episode:
                last_episode = until_episode
                if self.settings.reseed:
                    self._seed_the_episode()
                    last_episode = self.episodes + 1
                loop(*self._arguments(watcher, until_step, last_episode))
                if watch and not watch.is_quiet():
                    return int(watch.fired[0])
        return 0

    def _seed_the_episode(self) -> None:
        """Give the world the seed k if episode k is about to begin."""
        if self.now["episode_steps"] == 0:
            self.play.world_rng.bit_generator.state = np.random.PCG64(self.episodes).state
            if self.live:
                self.live.next_seed = self.episodes

    def _arguments(self, watch: Watch | Unwatched, until_step: int, until_episode: int) -> tuple[Any, ...]:
        """Return the arguments for `run_episodes`."""
        recorder = Recorder(self.records, self.now, self.q, watch, until_step, until_episode)
        player = self._player
        source = Fed(self.play, player.agent, player.schedules, self.q) if player else self.play
        return self.agent, source, self.schedules, recorder

    def tables(self) -> dict[str, NDArray[Any]]:
        return self.algorithm.tables(self.agent)

    def recent_steps(self, count: int = LOG_LENGTH) -> list[Step]:
        numbers = range(max(1, self.steps + 1 - min(count, LOG_LENGTH)), self.steps + 1)
        return [read_step(self.records.log, number, self.settings.gamma) for number in numbers]

    def explain(self) -> Explanation:
        [step] = self.recent_steps(1)
        assert step.update
        names = tuple(self.tables())
        world = self.world
        facts = Facts(step.transition, step.update, step.alpha, step.gamma, world.symbols, names, world.state_name)
        return self.algorithm.explain(self.agent, facts)

    def overlays(self) -> dict[str, NDArray[Any]]:
        """Return what the agent and its policy have to show besides their values."""
        explorer = self.settings.explorer
        return self.algorithm.overlays(self.agent) | explorer.overlays(self._policy, self.parameters.epsilon)

    # Compiling

    @property
    def is_compiled(self) -> bool:
        """Whether the run goes as machine code, even while it watches for a breakpoint."""
        return compiled_loop(self.variant) is not None

    @property
    def is_fast(self) -> bool:
        """Whether the run goes as machine code, at least while it watches for no breakpoint."""
        return self.is_compiled or compiled_loop(self.variant.lean) is not None

    def compile(self, watching: bool = True) -> str:
        """Make this kind of run fast, or say why not. Another thread may step meanwhile."""
        try:
            if watching:
                compile_loop(self.variant, run_episodes, self._arguments(self._idle_watch, 0, 0))
            elif not self.is_compiled:
                compile_loop(self.variant.lean, run_episodes, self._arguments(Unwatched(), 0, 0))
        except CannotCompile as error:
            return str(error)
        return ""

    def compile_for(self, episodes: int) -> None:
        """Compile unless so few episodes are quicker without."""
        if episodes * self.world.max_steps > WORTH_COMPILING and (trouble := self.compile(watching=False)):
            warnings.warn(trouble, RuntimeWarning, stacklevel=3)

    def _quickest_loop(self, watch: Watch | None) -> tuple[Loop, Watch | Unwatched]:
        """Return the quickest form of the loop that is ready, and the watch to give it."""
        if watch is None and (lean := compiled_loop(self.variant.lean)):
            return lean, Unwatched()
        if watching := compiled_loop(self.variant):
            return watching, watch or self._idle_watch
        return run_episodes, watch or Unwatched()

    # What a person can do to it

    def checked_action(self, action: object) -> int:
        """Return the action as a number, or refuse it if the run cannot play it next."""
        world = self.world
        number = world.checked_action(action)
        is_under_way = self.now["episode_steps"] > 0
        if not world.lacks_actions or (not is_under_way and len(world.model.start_states) > 1):
            return number  # every state has it, or the next state is not known yet
        state = int(self.now["state"]) if is_under_way else world.first_start
        if not world.available[state, number]:
            names = ", ".join(compress(world.action_names, world.available[state]))
            raise InputError(f"the actions in {world.state_name(state)} are {names}")
        return number

    def force(self, action: object) -> None:
        """Make the next step play this action."""
        self.now["next_action"] = self.steering[self.steps, "action"] = self.checked_action(action)
        self.now["next_reason"] = BY_HAND
        self.now["next_bonus"] = 0.0

    def pin(self, name: str, value: float | None) -> None:
        """Hold "epsilon" or "alpha" at a value; None returns it to its schedule."""
        highest = {"epsilon": self.settings.explorer.max_epsilon, "alpha": 1.0}
        if name not in highest:
            raise InputError(f"only epsilon and alpha can be pinned, not {name!r}")
        self.now[f"pinned_{name}"] = math.nan if value is None else checked(name, real(0, highest[name]), value)
        self.steering[self.steps, name] = self.pins.get(name)

    def edit_world(self, version: int) -> None:
        """Move to another of `versions`, a lake of the same size. An episode under way is given up."""
        self.now["world_version"] = self.steering[self.steps, "world"] = version
        self.now["next_action"] = NO_ACTION
        self.now["episode_steps"] = 0
        self.now["episode_return"] = 0
        self._take_up_version()

    def world_of_version(self, version: int) -> World:
        return self.versions[version].world

    def _take_up_version(self) -> None:
        if self.settings is self.versions[self.now["world_version"]]:
            return
        self.settings = self.versions[self.now["world_version"]]
        self.world = self.settings.world
        self.play = self.play._replace(world=self.live or self.world.model.to_play(self.now))

    # Going back

    def _arrays_to_checkpoint(self, explorer: object) -> dict[str, NDArray[Any]]:
        """Return every array that a step can change, by name. The curve is only appended to, so it is left out."""
        arrays = {name: part for name, part in self.records._asdict().items() if name != "curve"}
        arrays.update(changing_arrays("agent", self.agent))
        arrays.update(changing_arrays("policy", explorer))
        if self._player:
            arrays.update(changing_arrays("player", self._player.agent))
        if self.live:
            arrays |= {"live.episode": self.live.episode, "live.actions": self.live.actions}
        return arrays

    def checkpoint(self) -> Checkpoint:
        arrays = {name: array.copy() for name, array in self._arrays.items()}
        generators = tuple(dict(rng.bit_generator.state) for rng in self._generators)
        return Checkpoint(arrays, generators, self.users_agent.snapshot() if self.users_agent else None)

    def restore(self, checkpoint: Checkpoint) -> None:
        for name, array in self._arrays.items():
            array[...] = checkpoint.arrays[name]
        for rng, state in zip(self._generators, checkpoint.generators, strict=True):
            rng.bit_generator.state = state
        self._take_up_version()
        if self.users_agent and checkpoint.users_agent:
            self.users_agent.restore(checkpoint.users_agent)
        if self.live:
            self.live.is_stale = True

    def wake(self) -> bool:
        """Make the user's agent of a run that is asleep, and return whether there was one to make."""
        if not self.users_agent or self.users_agent.instance is not None:
            return False
        self.agent.start(keeps_own_values=self.given_values is None and self.settings.initial_q is None)
        self.records.curve.q[0] = self.q
        return True
