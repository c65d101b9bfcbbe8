"""How an agent picks an action from a row of Q-values."""

import math

import numpy as np
from numpy.random import Generator

from rl_tui_agents.algorithms.base import Parameters
from rl_tui_agents.basics import Floats, compilable

EXPLORATIONS = ("epsilon-greedy", "noise", "softmax")
EPSILON_GREEDY, NOISE, SOFTMAX = range(3)

# Why an action was played.
CHOICES = ("greedy", "tie", "explored", "by hand", "at random")
GREEDY, TIE, EXPLORED, BY_HAND, AT_RANDOM = range(5)


@compilable
def random_below(limit: int, rng: Generator) -> int:
    # For a power of two this is rng.integers(limit), which would create an array once compiled.
    return int(float(rng.random(dtype=np.float32)) * limit)


@compilable
def first_best(q: Floats, state: int) -> tuple[int, float]:
    """The lowest-numbered action of the highest value, and that value."""
    best, highest = 0, q[state, 0]
    for action in range(1, q.shape[1]):
        if q[state, action] > highest:
            best, highest = action, q[state, action]
    return best, highest


@compilable
def greedy(q: Floats, state: int, random_ties: bool, rng: Generator) -> tuple[int, int]:
    """A best action, and whether it was the only one (GREEDY) or one of several (TIE)."""
    best, highest = first_best(q, state)
    tied = 0
    for action in range(q.shape[1]):
        tied += int(q[state, action] == highest)
    if tied <= 1:
        return best, GREEDY
    if random_ties:
        for _ in range(random_below(tied, rng)):
            best = _next_equal(q, state, best)
    return best, TIE


@compilable
def _next_equal(q: Floats, state: int, action: int) -> int:
    other = action + 1
    while q[state, other] != q[state, action]:
        other += 1
    return other


@compilable
def _noisy_best(q: Floats, state: int, deviation: float, rng: Generator) -> int:
    best, highest = 0, -math.inf
    for action in range(q.shape[1]):
        value = q[state, action] + deviation * rng.standard_normal()
        if value > highest:
            best, highest = action, value
    return best


@compilable
def _softmax(q: Floats, state: int, temperature: float, rng: Generator) -> int:
    _, highest = first_best(q, state)  # subtracted so that exp cannot overflow
    total = 0.0
    for action in range(q.shape[1]):
        total += math.exp((q[state, action] - highest) / temperature)
    remaining = rng.random() * total
    for action in range(q.shape[1] - 1):
        remaining -= math.exp((q[state, action] - highest) / temperature)
        if remaining < 0:
            return action
    return int(q.shape[1]) - 1


@compilable
def choose_action(q: Floats, state: int, parameters: Parameters, rng: Generator) -> tuple[int, int]:
    """An action, and why it was chosen. ε is a probability, a standard deviation or a temperature."""
    epsilon = parameters.epsilon
    if parameters.exploration == EPSILON_GREEDY:
        if rng.random() < epsilon:
            return random_below(q.shape[1], rng), EXPLORED
    elif epsilon > 0:
        if parameters.exploration == NOISE:
            action = _noisy_best(q, state, epsilon, rng)
        else:
            action = _softmax(q, state, epsilon, rng)
        best, choice = greedy(q, state, False, rng)
        return action, choice if q[state, action] == q[state, best] else EXPLORED
    return greedy(q, state, parameters.random_ties, rng)


@compilable
def expected_value(q: Floats, state: int, parameters: Parameters) -> float:
    """The mean value of the action that `choose_action` would pick."""
    _, highest = first_best(q, state)
    epsilon, n_actions = parameters.epsilon, q.shape[1]
    if parameters.exploration != EPSILON_GREEDY and epsilon == 0:
        return highest
    total = weights = 0.0
    for action in range(n_actions):
        weight = 1.0
        if parameters.exploration == SOFTMAX:
            weight = math.exp((q[state, action] - highest) / epsilon)
        elif parameters.exploration == NOISE:
            weight = _noisy_chance(q, state, action, epsilon)
        total, weights = total + weight * q[state, action], weights + weight
    if parameters.exploration == EPSILON_GREEDY:
        return float((1 - epsilon) * highest + epsilon * total / n_actions)
    return total / weights


@compilable
def _noisy_chance(q: Floats, state: int, action: int, deviation: float) -> float:
    """In proportion to the chance that this action wins: an integral over its own noise, in steps of ½."""
    chance = 0.0
    for half_steps in range(-12, 13):
        noise = half_steps / 2
        density = math.exp(-noise * noise / 2)
        for other in range(q.shape[1]):
            if other != action:
                lead = (q[state, action] - q[state, other]) / deviation + noise
                density *= math.erfc(-lead / math.sqrt(2))
        chance += density
    return chance
