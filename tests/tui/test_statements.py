"""What the screen and the commands say is true."""

import re
import sys
import threading

import numpy as np
import pytest

from rl_tui.glossary.figures import in_this_run
from rl_tui.session import script_follower
from rl_tui.session.open_script import OpenScript
from rl_tui.session.pace import Pace
from rl_tui.session.session import Session
from rl_tui_agents.diagnosis.diagnose import observe
from rl_tui_agents.diagnosis.remedies import Trials
from rl_tui_agents.planning.exact_scores import score_random_play
from rl_tui_agents.playback.script_workspace import ScriptWorkspace
from rl_tui_agents.recording.script_process import Launch
from tests.helpers import make_run, make_session
from tests.scripts.corpus import FOLDER
from tests.tui.pilots import running


async def test_the_planning_chart_does_not_call_the_optimum_the_value_of_another_policy():
    async with running(env="gridworld") as app:
        await app.press("/planning", "tab", "N")
        await app.wait_for(r"-2┤.* V\*")
        assert "exact" not in app.text


async def test_a_value_that_is_not_finite_is_not_being_worked_out():
    """The untrained greedy policy walks left into the wall for ever, at a cost of 1 a step and with γ 1."""
    async with running(env="gridworld") as app:
        await app.press("/planning", "left")
        await app.wait_for("it does not settle")
        assert "working out" not in app.text


async def test_sweeps_that_stop_early_do_not_claim_the_optimum():
    """The first sweep changes nothing by more than 1e-7, and the start is 6 steps from the goal."""
    async with running(rewards="0.0000001,0,0") as app:
        await app.press("/planning", "N")
        await app.wait_for(r"off by[\s\S]*too small to go on")


async def test_a_script_is_cleared_only_when_the_check_is_over(monkeypatch):
    may_finish = threading.Event()
    examine = script_follower.examine

    def examine_slowly(recording, *more):
        if recording.ending:
            may_finish.wait(60)
        return examine(recording, *more)

    monkeypatch.setattr(script_follower, "examine", examine_slowly)
    follower = script_follower.ScriptFollower((FOLDER / "own_grid.py", Launch(sys.executable)))
    while not (
        follower.summaries
        and follower.recording.ending
        and follower.summaries[-1].span.stop == follower.recording.steps
    ):
        may_finish.wait(0.02)
    follower.progress = script_follower.Progress(examine(follower.recording))  # as after a look at its first steps
    workspace = ScriptWorkspace.of(follower.summaries)
    async with running(session=Session(workspace, OpenScript(follower, workspace))) as app:
        await app.press("/flat out")
        await app.wait_for("The script has ended. Its updates are being checked")
        await app.press("d")
        await app.wait_for("The check is not over")
        assert "No fault" not in app.text
        may_finish.set()
        await app.wait_for("No fault was found")


def test_the_pace_measures_what_is_taken():
    slow, quick = Pace(), Pace()
    for _ in range(20):
        slow.take(200_000, 0.1, limit=70)
        quick.take(4, 0.1, limit=70)
    assert slow.measured == (pytest.approx(700), False)
    assert quick.measured.keeps_up


async def test_the_footer_gives_the_speed_that_the_run_has(monkeypatch):
    take = Pace.take
    monkeypatch.setattr(Pace, "take", lambda pace, speed, seconds, limit: take(pace, speed, 0.01, 7))
    async with running(speed=200_000.0) as app:
        assert "up to 200k steps/s" in app.text
        await app.press("space")
        await app.wait_for(r"γ 0.99  700 steps/s")


NEVER_ENDS = """
import gymnasium as gym

class Ring(gym.Env):
    observation_space = gym.spaces.Discrete(3)
    action_space = gym.spaces.Discrete(2)
    P = {s: {a: [(1.0, (s + a) % 3, REWARD * a, False)] for a in range(2)} for s in range(3)}
    MORE

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.np_random.random()
        self.s = 0
        return 0, {}

    def step(self, action):
        self.np_random.random()
        _, self.s, reward, ends = self.P[self.s][action][0]
        return self.s, reward, ends, False, {}

gym.register("NAME-v0", entry_point=Ring, max_episode_steps=20)
"""


@pytest.mark.parametrize(
    ("name", "reward", "more"),
    [("ring_tabled", "1.0", "initial_state_distrib = [1, 0, 0]"), ("ring_paid", "1.0", ""), ("ring_unpaid", "0.0", "")],
)
async def test_a_world_that_never_ends_has_no_success(name, reward, more, cli, tmp_path, monkeypatch):
    (tmp_path / f"{name}.py").write_text(
        NEVER_ENDS.replace("REWARD", reward).replace("MORE", more).replace("NAME", name)
    )
    monkeypatch.syspath_prepend(tmp_path)
    env = f"{name}:{name}-v0"
    assert "Success" not in cli(f"train --episodes 5 --env {env}").out
    figures = cli(f"train --episodes 5 --eval-episodes 2 --json --env {env}").json
    assert [value for key, value in figures.items() if "success" in key] == [None] * 3
    if more:
        assert "Success" not in cli(f"solve --env {env}").out
        assert cli(f"solve --json --env {env}").json["success_rate"] is None
    async with running(env=env) as app:
        await app.press("g", "N")
        await app.wait_for("A mean return of")
        assert not re.search("Won|wins|Success|edited", app.text)


async def test_an_exit_is_not_named_like_a_reward(tmp_path):
    path = tmp_path / "door.toml"
    path.write_text('grid = "SE"\n[tiles]\nE = { reward = -5, exit = true }\n')
    async with running(env=str(path)) as app:
        await app.press("right")
        assert "left by an exit, reward -5" in app.text
        assert app.frame.world.describe(1) == "exit on tile 1"


def test_a_remedy_gives_its_bar_beside_the_optimum():
    """85% of 74.0% is 62.9%."""
    trials = Trials(make_run(), lambda: True)
    expected = "2 of 20 seeds end at 62.9% or more (median 65.0%), where the optimum scores 74.0%"
    assert trials._outcome([0.1, 0.65, 0.7]) == expected


def test_a_healthy_run_that_is_far_from_the_optimum_is_told_so():
    """Along the top of the cliff it takes 17 steps, and the best is 13."""
    up, right, down = 0, 1, 2
    q = np.zeros((48, 4))
    q[[36, 24, 12], up] = q[:11, right] = q[[11, 23, 35], down] = 1
    [finding] = observe(make_run(env="CliffWalking-v1", q=q))
    assert "short of the optimum" in finding.title
    assert re.search(r"returns -17\.0.* returns -13\.0", finding.detail)


def test_good_odds_are_not_rounded_to_one_in_one():
    """Each move of random play ends in the goal or the hole, or stays. Two goals face one hole."""
    run = make_run(map="FGF/HSG", slippery=False, q=np.eye(4)[[0] * 6])
    chance = score_random_play(run.world.model).success_rate
    assert chance == pytest.approx(2 / 3)
    assert "in 66.7% of episodes" in observe(run)[0].detail


async def test_no_epsilon_or_schedule_is_claimed_where_there_is_none():
    async with running(session=make_session(algo="actor-critic", paused=True), size=(140, 45)) as app:
        await app.press("/raise alpha", "/unpin epsilon")
        assert "+/-" not in app.text
        assert "has no ε" in app.text
        assert in_this_run("schedule, pinned", app.frame) == "Here α is pinned."
