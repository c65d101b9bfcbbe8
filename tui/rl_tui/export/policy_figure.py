"""The figure of a policy and its values: on maps where the world has them, and else state by state."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from rl_tui.export import map_figure
from rl_tui.export.figures import action_colour, colour, literal, spell_value
from rl_tui.export.shown_policy import ShownPolicy

_ALL_TIE = "#d5d9de"
_MOST_BARS = 30
_MOST_NAMED_STRETCHES = 5


def draw(figure: Figure, policy: ShownPolicy) -> None:
    figure.suptitle(literal(policy.title))
    if maps := policy.world.maps():
        map_figure.draw(figure, policy, maps)
    elif len(policy.world.playable) <= _MOST_BARS:
        _draw_bars(figure, policy)
    else:
        _draw_chain(figure, policy)


def _draw_bars(figure: Figure, policy: ShownPolicy) -> None:
    """Draw a bar for each state's value, with the action taken there."""
    world = policy.world
    states = world.playable
    figure.set_size_inches(7, 1.3 + 0.36 * len(states))
    axes = figure.subplots()
    actions = policy.actions[states]
    values = np.ones(len(states)) if policy.v is None else policy.v[states]
    bars = axes.barh(range(len(states)), values, 0.7, color=list(map(action_colour, actions)))
    axes.set_yticks(range(len(states)), [literal(world.state_name(state)) for state in states])
    axes.set(xlabel="value", ylabel="state", ylim=(len(states) - 0.4, -0.6))
    chosen = axes.secondary_yaxis("right")
    chosen.set_yticks(range(len(states)), [literal(policy.action_name(state)) for state in states])
    chosen.set_ylabel("action")
    chosen.set_frame_on(False)
    chosen.tick_params(length=0)
    if policy.v is None:
        axes.xaxis.set_visible(False)
    else:
        axes.bar_label(bars, list(map(spell_value, values)), padding=4, size=9)
        axes.use_sticky_edges = bool(values.min() >= 0)
        axes.margins(x=0.15)


def _draw_chain(figure: Figure, policy: ShownPolicy) -> None:
    """Draw the values over the states' numbers, and below them the action of each state."""
    world = policy.world
    states = world.playable
    heights = [min(3, 0.5 + 0.3 * world.n_actions)]
    if policy.v is not None:
        heights.insert(0, 3)
    figure.set_size_inches(9, 1.2 + sum(heights))
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    if policy.v is not None:
        panels[0].plot(states, policy.v[states], color=colour(0))
        panels[0].set_ylabel("value")
    axes = panels[-1]
    stretches = policy.stretches()
    for stretch in stretches:
        first, last = stretch[0], stretch[-1]
        action = policy.choice_in(first)
        low, high = (0, world.n_actions - 1) if action is None else (action, action)
        shade = _ALL_TIE if action is None else colour(1)
        axes.add_artist(Rectangle((first - 0.5, low - 0.2), last - first + 1, high - low + 0.4, color=shade))
        if len(stretches) <= _MOST_NAMED_STRETCHES:
            names = "–".join(literal(world.state_name(state)) for state in sorted({first, last}))
            label = f"{names}: all tie" if action is None else names
            axes.text((first + last) / 2, high + 0.27, label, ha="center", va="bottom", size=9)
    if None in map(policy.choice_in, states):
        keys = [Patch(color=colour(1), label="best action"), Patch(color=_ALL_TIE, label="all actions tie")]
        figure.legend(handles=keys, loc="outside lower center", ncols=2)
    every = 1 + world.n_actions // 12
    axes.set_yticks(range(0, world.n_actions, every), map(literal, world.action_names[::every]))
    margin = 0.02 * world.n_states + 0.5
    axes.set(xlabel="state", xlim=(-margin, world.n_states + margin))
    axes.set(ylabel="action", ylim=(-0.6, world.n_actions - 0.1))
