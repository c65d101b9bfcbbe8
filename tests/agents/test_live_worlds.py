"""Worlds that run through `env.step`."""

import sys

import gymnasium
import numpy as np
import pytest

from rl_tui_agents import InputError, configure
from rl_tui_agents.storage.saved_runs import load, save
from rl_tui_agents.timeline.timeline import Timeline
from rl_tui_agents.timeline.workspace import Workspace
from tests.helpers import fingerprint, make_run

CORRIDOR, MOODY = "tests.home_made_worlds:Corridor-v0", "tests.home_made_worlds:Moody-v0"
LIVE = [
    {"env": "Blackjack-v1", "live": True},
    {"env": "Taxi-v4", "env_args": "fickle_passenger=true"},
    {"env": CORRIDOR},
]


def test_blackjack_equals_a_plain_loop():
    env, rng, q = gymnasium.make("Blackjack-v1"), np.random.default_rng(0), np.zeros((32, 11, 2, 2))
    for episode in range(300):
        (state, _), done = env.reset(seed=episode), False
        while not done:
            action = int(rng.integers(2)) if rng.random() < 0.3 else int(q[state].argmax())
            next_state, reward, done, _, _ = env.step(action)
            q[state][action] += 0.5 * (reward + 0.99 * q[next_state].max() * (not done) - q[state][action])
            state = next_state
    run = make_run(
        env="Blackjack-v1", live=True, reseed=True, ties="first", epsilon=0.3, alpha=0.5, episodes=300
    ).train()
    assert run.q == pytest.approx(q.reshape(-1, 2))


@pytest.mark.parametrize("world", LIVE)
def test_rewinding_and_saving_are_exact(world, tmp_path):
    workspace, straight = Workspace.fresh(**world), make_run(**world)
    assert not workspace.timeline.run.world.has_model
    workspace.timeline.advance(900)
    workspace.timeline.seek(601)
    save(workspace, tmp_path / "run")
    opened = load(tmp_path / "run", [CORRIDOR]).timeline
    opened.advance(500)
    straight.advance(1101)
    assert fingerprint(opened.run) == fingerprint(straight)


def test_scores_are_sampled():
    run = make_run(env=CORRIDOR, env_args="length=5", episodes=200).train()
    assert run.world.spell(run.policy[:4]) == "1111"
    assert run.score().expected_return == pytest.approx(-4 / 0.8, abs=0.1)


def test_a_world_that_does_not_repeat_itself_is_not_rewound_or_saved(tmp_path):
    assert not configure(env=MOODY).world.is_replayable
    timeline = Timeline(make_run(env=MOODY))
    timeline.advance(10)
    with pytest.raises(InputError, match="going back is off"):
        timeline.seek(5)
    with pytest.raises(InputError, match="saving is off"):
        save(Workspace.fresh(env=MOODY), tmp_path / "run")


def test_a_saved_run_imports_nothing_that_the_user_did_not_name(tmp_path, monkeypatch):
    save(Workspace.fresh(env=CORRIDOR), tmp_path / "run")
    monkeypatch.delitem(sys.modules, "tests.home_made_worlds")
    with pytest.raises(InputError, match=f"add --trust {CORRIDOR}"):
        load(tmp_path / "run")
    assert "tests.home_made_worlds" not in sys.modules


@pytest.mark.parametrize("name", ["Rich-v0", "Wrapped-v0"])
def test_a_table_is_not_trusted_where_a_far_off_reward_differs(name):
    assert not configure(env=f"tests.home_made_worlds:{name}").world.has_model


def test_dyna_q_models_noisy_rewards():
    run = make_run(env="tests.home_made_worlds:Bandit-v0", algo="dyna-q", episodes=2000).train()
    assert run.q[0] == pytest.approx([5, 3], abs=1)
