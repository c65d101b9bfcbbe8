"""The kinds of curve by which agents are compared, and how each follows from what a run has recorded."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_tui_agents.basics import Floats, InputError, Ints
from rl_tui_agents.parsing import checked, one_of
from rl_tui_agents.planning.optimum import Optimum
from rl_tui_agents.training.playable import Playable
from rl_tui_agents.training.settings import Settings
from rl_tui_agents.worlds.world import World

KINDS = ("greedy", "played", "steps", "error", "start", "share")
PLANNERS_KINDS = (*KINDS, "residual")  # of the figure of a comparison, which may have planners
NO_VALUES = "this curve is of Q-values, and an agent that learns a policy directly has none"
NO_PLAY = "this curve is of play, and a planner does not play"


class CurveChoice(NamedTuple):
    """The curve that the user wants to see: one of the PLANNERS_KINDS, and for a share its action."""

    kind: str = "greedy"
    action: int | None = None  # whose share is meant; else the best one at the start

    @property
    def is_of_play(self) -> bool:
        return self.kind in ("played", "steps", "share")

    def fits(self, world: World) -> bool:
        """Return whether this world has such a curve."""
        if self.kind == "share":
            return world.n_actions > max(1, self.action or 0)
        return world.has_model or self.kind not in ("error", "start")

    def suits(self, settings: Settings | None) -> bool:
        """Return whether this agent has such a curve."""
        return self.kind not in ("error", "start") or not (settings and settings.algorithm.has_preferences)

    def next_kind(self, world: World) -> "CurveChoice":
        place = KINDS.index(self.kind) + 1
        choices = (self._replace(kind=kind) for kind in KINDS[place:] + KINDS[:place])
        return next(choice for choice in choices if choice.fits(world))

    def next_share(self, world: World) -> "CurveChoice":
        """Return the share of the next action. From another kind of curve, return to the action seen last."""
        if world.n_actions == 1:
            raise InputError("this world has only one action")
        if self.action is None:
            return CurveChoice("share", 0)
        action = self.action + 1 if self.kind == "share" else self.action
        return CurveChoice("share", action % world.n_actions)

    def watched(self, best_at_start: int) -> int:
        """Return the action whose share is shown."""
        return best_at_start if self.action is None else self.action

    def spell(self, world: World) -> str:
        """Return the text that `parse_curve` reads back."""
        if self.kind == "share" and self.action is not None:
            return f"share={world.action_names[self.action]}"
        return self.kind


def parse_curve(text: str, world: World, kinds: tuple[str, ...] = KINDS) -> CurveChoice:
    """Read a choice such as `steps`, `share` or `share=left`."""
    word, _, action = (part.strip() for part in text.partition("="))
    choice = CurveChoice(checked("curve", one_of(kinds), "played" if word.lower() == "return" else word))
    if action and choice.kind != "share":
        raise InputError(f"only a share is of an action, not {choice.kind}")
    if action:
        choice = choice._replace(action=checked("the action of a share", world.action_named, action))
    if not choice.fits(world):
        lack = "only one action" if choice.kind == "share" else "no model, and so no true values"
        raise InputError(f"there is no {choice.kind} curve, since {world.title} has {lack}")
    return choice


def _marked(run: Playable, recorded: NDArray[Any], present: NDArray[Any]) -> NDArray[Any]:
    """Return what was recorded at each marked episode so far, followed by its present value."""
    return np.concatenate([recorded[: run.now["curve_points"]], present[np.newaxis]])


def marked_episodes(run: Playable) -> Ints:
    return _marked(run, run.records.curve.episodes, np.array(run.episodes))


def _since_the_mark_before(run: Playable) -> Floats:
    """Return the visits between marks, as points × states × actions. A run that was saved without them has NaN."""
    visits = _marked(run, run.records.curve.visits, run.records.visits).astype(float)
    visits[1:][~visits[1:].any(axis=(1, 2))] = np.nan
    recent = np.diff(visits, axis=0, prepend=np.nan)
    if run.now["episode_steps"]:  # an episode that is under way would count as short
        recent[-1] = np.nan
    return recent


def _ratio(above: Floats, below: Floats | Ints) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0))


def steps_an_episode(run: Playable) -> Floats:
    return _ratio(_since_the_mark_before(run).sum(axis=(1, 2)), np.diff(marked_episodes(run), prepend=0))


def shares(run: Playable) -> Floats:
    """Return how often each action was played among the steps in states that have it, as points × actions."""
    visits = _since_the_mark_before(run)
    return _ratio(visits.sum(axis=1), visits.sum(axis=2) @ run.world.available)


def q_tables(run: Playable) -> Floats:
    """Return the Q-table at each point. An agent that learns a policy directly has only NaN to show."""
    tables = _marked(run, run.records.curve.q, run.q)
    return np.full(tables.shape, np.nan) if run.has_preferences else tables


def mean_errors(tables: Floats, world: World, optimum: Optimum) -> Floats:
    """Return the mean |Q − Q*| of each table."""
    return np.asarray(abs(tables[:, world.pairs] - optimum.q[world.pairs]).mean(axis=1))


def values_at_start(tables: Floats, world: World) -> Floats:
    """Return max Q(start) of each table."""
    return np.asarray(tables[:, world.model.start_states].max(axis=2) @ world.model.start_probability)


def errors(run: Playable, optimum: Optimum) -> Floats:
    return mean_errors(q_tables(run), run.world, optimum)


def start_values(run: Playable) -> Floats:
    return values_at_start(q_tables(run), run.world)
