"""Deep Q-learning: a network learns from batches of remembered steps, towards an older copy of itself.

Mnih et al., "Human-level control through deep reinforcement learning", Nature 518 (2015).
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.base import NO_ACTION, Algorithm, Parameters, Setup, Transition, Update
from rl_tui_agents.algorithms.cells import Cells
from rl_tui_agents.algorithms.explanation import (
    Cell,
    Explanation,
    Role,
    Sheet,
    Term,
    operand,
    sign,
    target_terms,
)
from rl_tui_agents.algorithms.network import Adam, Shape, forward, gradient, initial_weights
from rl_tui_agents.basics import Floats, InputError, Ints, Records
from rl_tui_agents.notation import count, number
from rl_tui_agents.parsing import Setting, whole

_STEP = [("state", "u4"), ("action", "u1"), ("reward", "f8"), ("next_state", "u4"), ("terminated", "?")]
_LESSON = [("value", "f8"), ("next_action", "u1"), ("bootstrap", "f8"), ("target", "f8")]


class Tables(NamedTuple):
    q: Floats  # the network's outputs
    weights: Floats
    target_weights: Floats
    adam: Adam
    replay: Records  # a ring
    steps: Ints  # one number
    batch: Records  # the last one,
    lessons: Records  # and what each of its steps taught
    touched: Cells
    shape: Shape
    learn_every: int
    target_every: int
    warm_up: int


def make_tables(q: Floats, setup: Setup) -> Tables:
    own, shape = setup.own, Shape(len(q), setup.own["hidden"], q.shape[1])
    if shape.size > 500_000:
        raise InputError(
            f"hidden is too large for this world: {shape.size:,} weights, and the limit is 500,000"
        )
    weights = initial_weights(shape, q, np.random.default_rng([setup.seed, 1]))
    states, actions = np.divmod(np.arange(q.size), shape.actions)
    everything = Cells(states.astype(np.uint32), actions.astype(np.uint8), np.zeros(1, np.int64))
    everything.states.flags.writeable = everything.actions.flags.writeable = False
    return Tables(
        q=forward(shape.layers(weights))[0],
        weights=weights,
        target_weights=weights.copy(),
        adam=Adam(np.zeros_like(weights), np.zeros_like(weights), np.zeros(1, np.int64)),
        replay=np.zeros(own["replay"], _STEP),
        steps=np.zeros(1, np.int64),
        batch=np.zeros(own["batch"], _STEP),
        lessons=np.zeros(own["batch"], _LESSON),
        touched=everything,
        shape=shape,
        learn_every=own["learn_every"],
        target_every=own["target_every"],
        warm_up=own["warm_up"],
    )


def update(
    tables: Tables, step: Transition, parameters: Parameters, rng: Generator, double: bool = False
) -> Update:
    old, steps = tables.q[step.state, step.action], int(tables.steps[0]) + 1
    tables.replay[(steps - 1) % len(tables.replay)] = (*step[:4], step.terminated)
    tables.steps[0], tables.touched.length[0], td_error = steps, 0, 0.0
    if steps >= tables.warm_up and steps % tables.learn_every == 0:
        tables.batch[:] = tables.replay[rng.integers(min(steps, len(tables.replay)), size=len(tables.batch))]
        td_error = _learn(tables, parameters, double)
    if steps % tables.target_every == 0:
        tables.target_weights[:] = tables.weights
    return Update(old, NO_ACTION, 0.0, td_error, tables.q[step.state, step.action], 0)


def _learn(tables: Tables, parameters: Parameters, double: bool) -> float:
    """One step down the gradient of the batch's loss. Returns the batch's largest TD error."""
    batch, lessons, shape = tables.batch, tables.lessons, tables.shape
    states, actions, next_states = batch["state"], batch["action"], batch["next_state"]
    ahead, _ = forward(shape.layers(tables.target_weights), next_states)
    best = lessons["next_action"] = (tables.q[next_states] if double else ahead).argmax(axis=1)
    bootstrap = lessons["bootstrap"] = np.where(batch["terminated"], 0.0, ahead[np.arange(len(batch)), best])
    targets = lessons["target"] = batch["reward"] + parameters.gamma * bootstrap
    values = lessons["value"] = tables.q[states, actions]

    slope = gradient(shape, tables.weights, states, actions, targets)
    tables.adam.descend(tables.weights, slope, parameters.alpha)
    tables.q[:], tables.touched.length[0] = forward(shape.layers(tables.weights))[0], tables.q.size
    errors = targets - values
    return float(errors[abs(errors).argmax()])


def explain(
    tables: Tables, step: Transition, parameters: Parameters, done: Update, arrows: str, double: bool = False
) -> Explanation:
    steps = int(tables.steps[0])
    stored = Term("replay", count(min(steps, len(tables.replay))))
    if not tables.adam.steps[0]:
        warm_up = Term("warm-up", f"{steps:,} of {tables.warm_up:,} steps")
        return Explanation((warm_up,), (stored,), "it only remembers, until there is enough to sample")

    errors = tables.lessons["target"] - tables.lessons["value"]
    worst = abs(errors).argmax()
    state, action, reward, next_state, terminated = tables.batch[worst].item()
    value, best, bootstrap, target = tables.lessons[worst].item()
    ahead = f"Q′({next_state},{arrows[best]})" if double else f"max Q′({next_state},·)"
    future = None if terminated else Term(ahead, operand(bootstrap), Role.READ)
    aim = (
        Term(f"Q({state},{arrows[action]})", number(value, 6), Role.WRITTEN),
        sign("toward"),
        Term("y", number(target, 6)),
    )
    copy_in = -steps % tables.target_every
    figures = (
        Term("loss", number(np.mean(errors**2) / 2, 7)),
        stored,
        Term("Q′ copy", f"in {copy_in}" if copy_in else "now"),
    )
    terms = (*aim, sign("="), *target_terms(reward, parameters.gamma, future))
    if wait := -steps % tables.learn_every:
        return Explanation(terms, figures, f"remembered; this is the last batch, and the next is in {wait}")
    cells = zip(tables.batch["state"].tolist(), tables.batch["action"].tolist(), strict=True)
    remark = f"a batch of {len(errors)}; this is its largest error"
    return Explanation(
        terms,
        figures,
        remark,
        Cell("Q", state, action),
        touched=dict.fromkeys(cells, 1.0),
        touched_by="batch",
    )


def sheet(tables: Tables, arrows: str) -> Sheet:
    rows: list[tuple[str | float, ...]] = [
        (state, arrows[action], reward, next_state, "yes" * ended, value, target, target - value)
        for (state, action, reward, next_state, ended), (value, _, _, target) in zip(
            tables.batch.tolist(), tables.lessons.tolist(), strict=True
        )
    ]
    columns = ("s", "a", "r", "s′", "ends", "Q", "target y", "error")
    return Sheet(f"Batch {tables.adam.steps[0]:,}.", columns, rows if tables.adam.steps[0] else [])


DQN = Algorithm(
    name="dqn",
    title="Deep Q-learning",
    summary="A network, a replay buffer and a target copy.",
    on_policy=False,
    update=update,
    explain=explain,
    make_tables=make_tables,
    overlays=lambda tables: {"target Q′": forward(tables.shape.layers(tables.target_weights))[0]},
    sheet=sheet,
    writes_elsewhere=True,
    compiles=False,
    settings=(
        # As many units as the 8×8 has states.
        Setting("hidden", 64, whole(1, 1024), "N", "Units in the network's hidden layer."),
        # Large batches average out the slips, and rare ones keep a run short.
        Setting("batch", 128, whole(1, 4096), "N", "Steps in a batch."),
        Setting("learn_every", 32, whole(1, 10**6), "N", "Steps from one batch to the next."),
        # With more frequent copies, some seeds settle on a poor route across the 8×8.
        Setting("target_every", 600, whole(1, 10**6), "N", "Steps from one target copy to the next."),
        # Keeps the rare early wins, and the states that the greedy policy avoids.
        Setting("replay", 100_000, whole(1, 100_000), "N", "Steps that the replay buffer holds."),
        Setting("warm_up", 200, whole(0, 10**6), "N", "Steps before the first batch."),
    ),
    defaults={
        "episodes": 3000,  # random play wins one in 500 on the 8×8
        "alpha": "linear:0.002:0.00001",  # ends near 0, so that the last batches cannot flip an action
        "epsilon": "linear:1:0.05:0.8",  # high for long, to find the goal; then low, to mend the greedy route
        "initial_q": 0.1,  # it learns to avoid holes before its first win, and so wins sooner
    },
)
