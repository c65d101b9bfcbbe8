"""The kinds of curve by which agents are compared, and how each follows from what a run has recorded."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.basics import Floats, InputError, Ints
from rl_tui_agents.parsing import checked, one_of
from rl_tui_agents.planning.value_iteration import Optimum
from rl_tui_agents.training.run import Run
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.worlds.world import World

KINDS = ("greedy", "played", "steps", "error", "start", "share")
NO_VALUES = "this curve is of Q-values, and an agent that learns a policy directly has none"


class CurveChoice(NamedTuple):
    """One of the KINDS."""

    kind: str = "greedy"
    action: int | None = None  # whose share is meant; else the best one at the start

    def fits(self, world: World) -> bool:
        if self.kind == "share":
            return world.n_actions > max(1, self.action or 0)
        return world.has_model or self.kind not in ("error", "start")

    def suits(self, settings: Settings) -> bool:
        return self.kind not in ("error", "start") or not settings.algorithm.has_preferences

    def next_kind(self, world: World) -> "CurveChoice":
        place = KINDS.index(self.kind) + 1
        choices = (self._replace(kind=kind) for kind in KINDS[place:] + KINDS[:place])
        return next(choice for choice in choices if choice.fits(world))

    def next_share(self, world: World) -> "CurveChoice":
        if world.n_actions == 1:
            raise InputError("this world has only one action")
        return CurveChoice(
            "share", 0 if self.action is None else (self.action + (self.kind == "share")) % world.n_actions
        )

    def watched(self, best_at_start: int) -> int:
        return best_at_start if self.action is None else self.action

    def spell(self, world: World) -> str:
        is_named = self.kind == "share" and self.action is not None
        return f"share={world.action_names[self.action or 0]}" if is_named else self.kind


def parse_curve(text: str, world: World) -> CurveChoice:
    """Such as `steps`, `share` or `share=left`."""
    word, _, action = (part.strip() for part in text.partition("="))
    choice = CurveChoice(checked("curve", one_of(KINDS), "played" if word.lower() == "return" else word))
    if action and choice.kind != "share":
        raise InputError(f"only a share is of an action, not {choice.kind}")
    if action:
        names = [name.lower() for name in (*world.action_names, *world.symbols)]
        if action.lower() not in names:
            raise InputError(f"the action of a share must be one of {', '.join(world.action_names)}, not {action!r}")
        choice = choice._replace(action=names.index(action.lower()) % world.n_actions)
    if not choice.fits(world):
        lack = "only one action" if choice.kind == "share" else "no model, and so no true values"
        raise InputError(f"there is no {choice.kind} curve, since {world.title} has {lack}")
    return choice


def _marked(run: Run, recorded: NDArray[Any], present: NDArray[Any]) -> NDArray[Any]:
    """At each marked episode, and now."""
    return np.concatenate([recorded[: run.now["curve_points"]], present[np.newaxis]])


def marked_episodes(run: Run) -> Ints:
    return _marked(run, run.records.curve.episodes, np.array(run.episodes))


def _since_the_mark_before(run: Run) -> Floats:
    """Points × states × actions: the visits. Runs that were saved without them have NaN."""
    visits = _marked(run, run.records.curve.visits, run.records.visits).astype(float)
    visits[1:][~visits[1:].any(axis=(1, 2))] = np.nan
    recent = np.diff(visits, axis=0, prepend=np.nan)
    if run.now["episode_steps"]:  # an episode that is under way would count as short
        recent[-1] = np.nan
    return recent


def _ratio(above: Floats, below: Floats | Ints) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0))


def steps_an_episode(run: Run) -> Floats:
    return _ratio(_since_the_mark_before(run).sum(axis=(1, 2)), np.diff(marked_episodes(run), prepend=0))


def shares(run: Run) -> Floats:
    """Points × actions: how often each was played, among the steps in states that have it."""
    visits = _since_the_mark_before(run)
    return _ratio(visits.sum(axis=1), visits.sum(axis=2) @ run.world.available)


def _values(run: Run) -> Floats:
    """Preferences are no estimate of anything."""
    return np.asarray(_marked(run, run.records.curve.q, run.q) + (np.nan if run.algorithm.has_preferences else 0))


def errors(run: Run, optimum: Optimum) -> Floats:
    pairs = run.world.pairs
    return np.asarray(abs(_values(run)[:, pairs] - optimum.q[pairs]).mean(axis=1))


def start_values(run: Run) -> Floats:
    model = run.world.model
    return np.asarray(_values(run)[:, model.start_states].max(axis=2) @ model.start_probability)
