import gymnasium
import numpy as np
import pytest

from rl_tui_agents import configure
from rl_tui_agents.worlds.world import draw_outcome, draw_start


@pytest.mark.parametrize("slippery", [True, False])
@pytest.mark.parametrize(
    ("name", "env_id", "limit"), [("4x4", "FrozenLake-v1", 100), ("8x8", "FrozenLake8x8-v1", 200)]
)
def test_tables_equal_env_step_draw_for_draw(name, env_id, limit, slippery):
    model, env = (
        configure(map=name, slippery=slippery).world.model,
        gymnasium.make(env_id, is_slippery=slippery),
    )
    rng, actions = np.random.default_rng(5), np.random.default_rng(6)
    assert model.max_steps == limit
    state, _ = env.reset(seed=5)
    assert draw_start(model, rng) == state
    for action in actions.integers(4, size=5000).tolist():
        outcome = draw_outcome(model, state, action, rng)
        state, reward, terminated, truncated, _ = env.step(action)
        assert (model.next_state[outcome], model.reward[outcome], model.terminated[outcome]) == (
            state,
            reward,
            terminated,
        )
        assert model.success[outcome] == (reward == 1)
        if terminated or truncated:
            state, _ = env.reset()
            assert draw_start(model, rng) == state
    assert rng.bit_generator.state == env.np_random.bit_generator.state


@pytest.mark.parametrize("slippery", [True, False])
def test_the_real_move_leads_to_the_next_state(slippery):
    world = configure(slippery=slippery).world
    offsets = {"←": (0, -1), "↓": (1, 0), "→": (0, 1), "↑": (-1, 0)}
    for outcome in map(tuple, np.argwhere(world.model.probability > 0)):
        if outcome[0] in world.playable:
            row, column = np.add(
                divmod(outcome[0], 4), offsets[world.arrows[world.model.move[outcome]]]
            ).clip(0, 3)
            assert world.model.next_state[outcome] == 4 * row + column
