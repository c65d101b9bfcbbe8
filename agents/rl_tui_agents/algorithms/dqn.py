"""Deep Q-learning: a network learns from batches of remembered steps, towards an older copy of itself.

Mnih et al., "Human-level control through deep reinforcement learning", Nature 518 (2015).
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.base import Algorithm, Setup
from rl_tui_agents.algorithms.network import Adam, Shape, forward, gradient, initial_weights
from rl_tui_agents.basics import Floats, InputError, Ints, RecordArray
from rl_tui_agents.experience.cells import Cells
from rl_tui_agents.experience.steps import NO_CELL, Q_TABLE, Cell, Transition, Update, report
from rl_tui_agents.explain.formulas import Target
from rl_tui_agents.explain.terms import Explanation, Facts, Role, Sheet, Term, sign
from rl_tui_agents.notation import count, number
from rl_tui_agents.parsing import Setting, whole

_STEP = [("state", "u4"), ("action", "u1"), ("reward", "f8"), ("next_state", "u4"), ("terminated", "?")]
_TARGET = [("value", "f8"), ("next_action", "u1"), ("future", "f8"), ("target", "f8")]


class DeepQ(NamedTuple):
    """A network, an older copy of it, and a replay buffer. It is not compiled: numpy does the work."""

    q: Floats  # the network's outputs
    weights: Floats
    target_weights: Floats
    adam: Adam
    replay: RecordArray  # when it is full, each new step replaces the oldest
    steps: Ints  # one number
    batch: RecordArray  # the last one
    targets: RecordArray  # what each step of that batch aimed at
    touched: Cells  # it always holds every cell, and only its length changes: none, or all
    shape: Shape
    learn_every: int
    target_every: int
    warm_up: int
    is_double: bool
    rng: Generator

    def learn(self, step: Transition, alpha: float, gamma: float) -> Update:
        self.replay[self.steps[0] % len(self.replay)] = (*step[:4], step.terminated)
        self.steps[0] += 1
        self.touched.clear()
        steps = int(self.steps[0])
        td_error = 0.0
        if steps >= self.warm_up and steps % self.learn_every == 0:
            self.batch[:] = self.replay[self.rng.integers(min(steps, len(self.replay)), size=len(self.batch))]
            td_error = self.learn_from_batch(alpha, gamma)
        if steps % self.target_every == 0:
            self.target_weights[:] = self.weights
        return report(td_error, 0.0, read=NO_CELL)

    def learn_from_batch(self, alpha: float, gamma: float) -> float:
        """Take one step down the gradient of the batch's loss, and return the batch's largest TD error."""
        batch = self.batch
        ahead, _ = forward(self.shape.layers(self.target_weights), batch["next_state"])
        picker = self.q[batch["next_state"]] if self.is_double else ahead
        best = picker.argmax(axis=1)
        future = np.where(batch["terminated"], 0.0, ahead[np.arange(len(batch)), best])
        targets = batch["reward"] + gamma * future
        values = self.q[batch["state"], batch["action"]]
        for name, column in (("value", values), ("next_action", best), ("future", future), ("target", targets)):
            self.targets[name] = column  # for the screen

        slope = gradient(self.shape, self.weights, batch["state"], batch["action"], targets)
        self.adam.descend(self.weights, slope, alpha)
        self.q[:] = forward(self.shape.layers(self.weights))[0]
        self.touched.length[0] = self.q.size  # new weights change every value, so list all cells
        errors = targets - values
        return float(errors[abs(errors).argmax()])


def make(q: Floats, setup: Setup, is_double: bool = False) -> DeepQ:
    own = setup.own
    shape = Shape(len(q), own["hidden"], q.shape[1])
    if shape.size > 500_000:
        raise InputError(f"hidden is too large for this world: {shape.size:,} weights, and the limit is 500,000")
    weights_rng = np.random.default_rng([setup.seed, 1])  # so that the network's size does not shift the play's draws
    weights = initial_weights(shape, q, weights_rng)
    states, actions = np.divmod(np.arange(q.size), shape.actions)
    everything = Cells(states.astype(np.uint32), actions.astype(np.uint8), np.zeros(1, np.int64))
    everything.states.flags.writeable = everything.actions.flags.writeable = False  # so no checkpoint copies them
    return DeepQ(
        q=forward(shape.layers(weights))[0],
        weights=weights,
        target_weights=weights.copy(),
        adam=Adam(np.zeros_like(weights), np.zeros_like(weights), np.zeros(1, np.int64)),
        replay=np.zeros(own["replay"], _STEP),
        steps=np.zeros(1, np.int64),
        batch=np.zeros(own["batch"], _STEP),
        targets=np.zeros(own["batch"], _TARGET),
        touched=everything,
        shape=shape,
        learn_every=own["learn_every"],
        target_every=own["target_every"],
        warm_up=own["warm_up"],
        is_double=is_double,
        rng=setup.rng,
    )


def explain(agent: DeepQ, facts: Facts) -> Explanation:
    steps = int(agent.steps[0])
    stored = Term("replay", count(min(steps, len(agent.replay))))
    if not agent.adam.steps[0]:
        warm_up = Term("warm-up", f"{steps:,} of {agent.warm_up:,} steps")
        return Explanation((warm_up,), (stored,), "it only remembers, until there is enough to sample")

    errors = agent.targets["target"] - agent.targets["value"]
    worst = abs(errors).argmax()
    state, action, reward, next_state, terminated = agent.batch[worst].item()
    value, best, ahead_value, target = agent.targets[worst].item()
    there = facts.state(next_state)
    ahead = f"Q′({there},{facts.symbols[best]})" if agent.is_double else f"max Q′({there},·)"
    parts = Target(reward) if terminated else Target(reward, facts.gamma, ahead_value, ahead)
    digits = parts.digits_for(target)
    aim = (
        Term(facts.name(Cell(Q_TABLE, state, action)), digits.value(value), Role.WRITTEN),
        sign("toward"),
        Term("y", digits.value(target)),
    )
    copy_in = -steps % agent.target_every
    figures = (
        Term("loss", number(np.mean(errors**2) / 2, 7)),
        stored,
        Term("Q′ copy", f"in {copy_in}" if copy_in else "now"),
    )
    terms = (*aim, sign("="), *parts.terms(digits))
    if wait := -steps % agent.learn_every:
        return Explanation(terms, figures, f"remembered; this is the last batch, and the next is in {wait}")
    cells = zip(agent.batch["state"].tolist(), agent.batch["action"].tolist(), strict=True)
    remark = f"a batch of {len(errors)}; this is its largest error"
    return Explanation(
        terms, figures, remark, Cell(Q_TABLE, state, action), touched=dict.fromkeys(cells, 1.0), touched_by="batch"
    )


def sheet(agent: DeepQ, symbols: str) -> Sheet:
    rows = [
        (state, symbols[action], reward, next_state, "yes" if ended else "", value, target, target - value)
        for (state, action, reward, next_state, ended), (value, _, _, target) in zip(
            agent.batch.tolist(), agent.targets.tolist(), strict=True
        )
    ]
    columns = ("s", "a", "r", "s′", "ends", "Q", "target y", "error")
    return Sheet(f"Batch {agent.adam.steps[0]:,}.", columns, rows if agent.adam.steps[0] else [])


DQN = Algorithm(
    name="dqn",
    title="Deep Q-learning",
    summary="A network, a replay buffer and a target copy.",
    on_policy=False,
    takes_visits=False,
    needs_every_action=True,
    make=make,
    explain=explain,
    overlays=lambda agent: {"target Q′": forward(agent.shape.layers(agent.target_weights))[0]},
    sheet=sheet,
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
        "epsilon": "linear:1:0.05:0.8",  # high for long, to find the goal; then low, to fix the greedy route
        "initial_q": 0.1,  # it learns to avoid holes before its first win, and so wins sooner
    },
)
