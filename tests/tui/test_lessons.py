"""Each lesson is played, and what its captions claim is checked. Claims over many seeds are in the benchmark."""

import re
from itertools import islice

import numpy as np
import pytest

from rl_tui.lessons import built_in, find_lesson, read_lesson
from rl_tui.lessons.captions import caption_lines
from rl_tui.session.commands import lessons, parameters, starting
from rl_tui.session.commands import running as commands
from rl_tui.session.demonstration import scenes
from rl_tui.session.session import Session
from rl_tui_agents import configure, score_policy, solve
from rl_tui_agents.diagnosis.diagnose import warnings
from rl_tui_agents.experience import events
from rl_tui_agents.planning.bellman import best_actions
from rl_tui_agents.planning.exact_scores import score_random_play
from rl_tui_agents.planning.planners import value_iteration
from rl_tui_agents.planning.routes import greedy_route
from rl_tui_agents.storage.saved_runs import load, save
from rl_tui_agents.timeline.workspace import Workspace
from rl_tui_agents.training.results import recent_mean
from rl_tui_agents.worlds.blackjack import Hand
from tests.helpers import DOWN, LEFT, RIGHT, fingerprint
from tests.tui.pilots import running


def opened(name):
    session = Session(Workspace.fresh())
    lessons.open_lesson(session, read_lesson(find_lesson(name)))
    assert session.paused
    assert session.run.steps == 0
    return session


def turn(session, says, pages=1):
    """Returns the runs on show."""
    lessons.turn_page(session, pages)
    assert says in session.lesson.caption.text
    while session.journey or session.followers.are_behind:
        is_long = session.run.steps > 50_000  # fewer steps are quicker without compiling
        for timeline in session.workspace.on_show if is_long else ():
            timeline.run.compile()
        session.tick(1, 10**6 if is_long else 10**4)
    return [timeline.run for timeline in session.workspace.on_show]


def test_reward_spreads():
    session = opened("reward-spreads")
    [run] = turn(session, "in episode 38")
    assert (run.episodes, run.q.sum(), run.q[14, RIGHT]) == (38, 1, 1)
    turn(session, "A few episodes later")
    assert (run.recent_steps(1)[0].episode, run.q[10, DOWN]) == (43, 0.9)
    turn(session, "what is this move worth?")
    assert run.q[9, RIGHT] == pytest.approx(0.81)
    turn(session, "0.59")
    assert (run.q[0].max(), run.score().success_rate) == (pytest.approx(0.9**5), 1)


def test_slippery_ice():
    session = opened("slippery-ice")
    [run] = turn(session, "slip to either side")
    model = run.world.model
    assert run.recent_steps(1)[0].events & events.SLIP
    assert run.optimum.policy[[0, 4]].tolist() == [LEFT, LEFT]
    assert (run.recent_steps(1)[0].transition.action, run.recent_steps(1)[0].transition.move) == (RIGHT, DOWN)
    turn(session, "it cannot fall into hole 5")
    assert session.inspected == (4, LEFT)
    turn(session, "It waits until it slips down")
    assert (4, 8, True) in greedy_route(run.world, run.optimum.optimal)
    assert (model.probability * model.terminated)[4].sum(axis=1) == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3])
    turn(session, "under 5%")
    assert score_policy(model, solve(configure(slippery=False).world).policy).success_rate < 0.05
    assert round(run.score().success_rate, 2) == 0.74
    assert session.playback


def test_exploration():
    session = opened("exploration")
    runs = turn(session, "under 25%")
    never, always, glie = (run.score().success_rate for run in runs)
    assert never < 0.25
    assert round(always, 2) == round(glie, 2) == 0.74
    never, always, glie = (recent_mean(run, "success") for run in turn(session, "under 5%"))
    assert always < 0.05 < never < 0.5 < glie


def test_the_cliff():
    session = opened("cliff")
    q_learning, sarsa = turn(session, "13 steps")
    assert (q_learning.score().expected_return, sarsa.score().expected_return) == (-13, -17)
    assert q_learning.world.spell(q_learning.policy[24:34]) == sarsa.world.spell(sarsa.policy[:10]) == "→" * 10
    runs = turn(session, "about −29 an episode against −52")
    assert [round(recent_mean(run, "return")) for run in runs] == [-52, -29]
    turn(session, "both play")
    session.tick(1, 10)
    assert len(session.followers.playbacks) == 1


def test_maximum_bias():
    session = opened("maximum-bias")
    [run] = turn(session, "c has been lucky")
    assert min(run.q[1].max(), run.q[0, 0]) > 0.05
    assert run.world.action_names[run.policy[1]] == "c"
    single, double = turn(session, "much lower")
    assert (single.records.visits == double.records.visits).all()
    assert 0 < double.q[0, 0] < single.q[0, 0] / 2


def test_value_iteration():
    session = opened("value-iteration")
    world = session.run.world
    sweeps = list(value_iteration(world, 1))
    assert [sweep.v[:4].tolist() for sweep in sweeps[1:]] == [[0, -1, -1, -1], [0, -1, -2, -2], *[[0, -1, -2, -3]] * 2]
    evaluated, improved = [scene.sweep for scene in islice(scenes(1, world, 1, session.run.q, None, None), 173, 175)]
    assert evaluated.v[:4] == pytest.approx([0, -14, -20, -22], abs=0.005)
    assert (evaluated.phase, improved.phase) == ("evaluation", "improvement")
    assert solve(world, 1).optimal[improved.policy].all()
    [run] = turn(session, "long way round", pages=5)
    assert run.world.spell(run.optimum.policy[8:]) == "↑←←←"


def test_bandits():
    session = opened("bandits")
    turn(session, "Has it found the best?")
    [run] = turn(session, "never finds out")
    assert 0 < run.optimum.q[0, run.policy[0]] < 1.5
    [run] = turn(session, "most pulls go to arm 2")
    assert run.records.visits[0, 2] > 500
    assert abs(run.q - run.optimum.q).max() < 0.7


def test_td_or_monte_carlo():
    session = opened("td-or-monte-carlo")
    shown = list(islice(scenes(2, session.run.world, session.run.gamma, session.run.q, 0.1, session.run.settings), 915))
    assert shown[5].ends_phase
    assert shown[5].v[1:6].tolist() == [0.5, 0.5, 0.5, 0.5, 0.55]
    assert {each.state for each in shown[5].corrections} == set(np.flatnonzero(shown[5].monte_carlo > 0.5))
    assert (shown[914].ends_phase, shown[914].trail[-1].episode) == (True, 100)
    td, monte_carlo = (abs(v - np.arange(7) / 6)[1:6].mean() for v in (shown[914].v, shown[914].monte_carlo))
    assert td < 0.07 < 0.2 < monte_carlo


def test_the_windy_grid():
    session = opened("windy")
    [run] = turn(session, "hundreds of steps")
    assert 200 <= run.steps < 1000
    turn(session, "16 steps")
    assert (round(run.steps, -3), run.score().expected_return) == (8000, -16)
    assert turn(session, "only 7 steps")[0].score().expected_return == -7


def test_n_step_returns():
    session = opened("n-step")
    turn(session, "How many moves")
    one, ten = turn(session, "each of the last ten")
    assert np.count_nonzero(one.q) == 1
    assert {step.transition[:2] for step in ten.recent_steps(10)} == set(map(tuple, np.argwhere(ten.q)))


def test_dynas_maze():
    session = opened("dyna")
    turn(session, "random search")
    planning, plain = turn(session, "most of the maze")
    assert planning.q.any(axis=1).sum() > len(planning.world.playable) / 2
    assert plain.q.any(axis=1).sum() in (1, 2)


def test_blackjack():
    def differing(run):
        states = [
            Hand(total, soft).against(card) for total in range(12, 22) for soft in (0, 1) for card in range(1, 11)
        ]
        return int((best_actions(run.q) & ~run.optimum.optimal)[states].any(axis=1).sum())

    session = opened("blackjack")
    assert session.run.world.action_names[session.run.optimum.policy[Hand(16, False).against(10)]] == "hit"
    assert 50 < differing(*turn(session, "over a quarter")) <= 62
    [run] = turn(session, "a handful")
    assert (differing(run) <= 7, round(run.score().expected_return, 3)) == (True, -0.045)
    sixteen = Hand(16, False).against(10)
    assert run.world.action_names[run.q[sixteen].argmax()] == "stick"
    assert 0 < np.ptp(run.optimum.q[sixteen]) < 0.01
    turn(session, "hard 12 against a 4")
    assert run.world.state_name(session.inspected[0]) == "hard 12 v 4"
    assert run.optimum.q[272] == pytest.approx([-0.212] * 2, abs=0.003)
    assert np.ptp(run.optimum.q[272]) < 0.003
    assert run.q[272, 1] < -0.3


def test_actor_critic():
    session = opened("actor-critic")
    [run] = turn(session, "δ is 1")
    assert run.recent_steps(1)[0].update.td_error == 1
    assert run.agent.actor.chances[14, RIGHT] > 0.3
    turn(session, "This step paid no reward")
    [step] = run.recent_steps(1)
    assert (step.transition.state, step.transition.next_state, step.transition.reward) == (13, 14, 0)
    assert step.update.td_error > 0
    assert run.agent.actor.chances[0].max() < 0.8 < run.agent.actor.chances[13].max()
    turn(session, "all but sure")
    assert min(run.agent.actor.chances[hop.state].max() for hop in greedy_route(run.world, best_actions(run.q))) > 0.97


def test_play_alone():
    def is_right(run):
        return run.optimum.optimal[np.arange(16), run.policy].all()

    session = opened("play-alone")
    sweeps = list(value_iteration(session.run.world, 0.99))
    assert sweeps[1].v.tolist() == pytest.approx([0] * 14 + [1 / 3, 0])
    turn(session, "The sixth brings it to the start")
    assert sweeps[5].v[0] == 0 < sweeps[6].v[0]
    turn(session, "some hundreds of sweeps")
    assert 200 < len(sweeps) < 1000
    [run] = turn(session, "500 episodes")
    assert (run.episodes, (best_actions(run.q) & ~run.optimum.optimal).any(axis=1).sum()) == (500, 1)
    turn(session, "74.0%")
    assert (run.episodes, is_right(run), round(run.score().success_rate, 3)) == (20_000, True, 0.74)
    turn(session, "under 0.02")
    assert 0 < abs(run.q - run.optimum.q)[run.world.playable].mean() < 0.02


def test_the_noisy_recipe():
    session = opened("noisy-8x8")
    [run] = turn(session, "less than once in 500")
    assert not run.q.any()
    assert score_random_play(run.world.model).success_rate < 1 / 500
    assert "No reward" in warnings(run)[0]
    [run] = turn(session, "under 40%")
    assert 0 < run.score().success_rate < 0.4
    assert run.parameters.epsilon < 0.001
    [run] = turn(session, "over 85%")
    assert run.score().success_rate > 0.85
    assert run.settings == configure(map="8x8", max_steps=200)


def test_a_caption_shows_the_same_whatever_was_done_before():
    session = opened("1")
    turn(session, "episode 38")
    expected = fingerprint(turn(session, "A few")[0])
    parameters.adjust(session, "epsilon", 1)
    commands.step_episode(session)
    starting.next_algorithm(session)
    lessons.turn_page(session, -1)
    assert fingerprint(turn(session, "A few")[0]) == expected


def test_a_resumed_lesson_goes_on_from_its_caption(tmp_path):
    session = opened("1")
    turn(session, "episode 38")
    save(session.workspace, tmp_path / "run")
    resumed = Session(load(tmp_path / "run"))
    lessons.resume_lesson(resumed)
    assert resumed.lesson.caption == session.lesson.caption
    assert fingerprint(turn(resumed, "A few")[0]) == fingerprint(turn(session, "A few")[0])


def test_a_lesson_that_was_paused_on_its_way_opens_at_that_step_and_goes_on(tmp_path):
    session = opened("1")
    lessons.turn_page(session, 1)
    session.tick(1, 5)
    commands.toggle_pause(session)
    save(session.workspace, tmp_path / "run")
    resumed = Session(load(tmp_path / "run"))
    lessons.resume_lesson(resumed)
    resumed.tick(1, 100)
    assert 0 < resumed.run.steps == session.run.steps
    commands.toggle_pause(resumed)
    while not resumed.paused:
        resumed.tick(1, 100)
    assert (resumed.run.episodes, resumed.lesson.has_arrived) == (38, True)


def test_no_caption_names_a_shade():
    """The light theme has them the other way round."""
    for path in built_in().values():
        assert not re.search(r"\b(bright|light|dark|pale)", path.read_text())


def test_a_pause_does_not_lose_the_captions_destination():
    session = opened("1")
    lessons.turn_page(session, 1)
    commands.toggle_pause(session)
    commands.toggle_pause(session)
    while not session.paused:
        session.tick(1, 100)
    assert session.run.episodes == 38


@pytest.mark.parametrize("name", built_in())
def test_captions_fit(name):
    for caption in read_lesson(built_in()[name]).captions:
        assert caption.is_slide or len(caption_lines(caption.text, 78)) <= 3, caption.text


async def test_a_teachers_own_lesson(tmp_path):
    (tmp_path / "lake.txt").write_text("SFG")
    text = '\ufefftitle = "[b]Mine"\r\n[settings]\r\nmap = "lake.txt"\r\n[[captions]]\r\ntext = "One [/x]"\r\n'
    (tmp_path / "own.toml").write_bytes(
        f'{text}[[captions]]\ntext = "Two"\nuntil = "step=7"\noverlay = "visits"'.encode()
    )
    async with running(session=opened(str(tmp_path / "own.toml"))) as app:
        await app.wait_for(r"1×3[\s\S]*1/2  \[b\]Mine[\s\S]*One \[/x\]")
        await app.press("enter")
        await app.wait_for(r"step 7[\s\S]*Lake · visits[\s\S]*Two")
        await app.press("n", "comma")
        await app.wait_for(r"step 0[\s\S]*One")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = oops", "line 1"),
        ("title = 'x'", "no [[captions]]"),
        ("[[captions]]\ntxt = 'a'", "caption 1: 'txt' is not one of"),
        ("[[captions]]\ntext = 'a'\nuntil = 'soon'", "a breakpoint is one of"),
        ("[[captions]]\ntext = 'a'\nsettings = { gamma = 2 }", "gamma must be"),
        ("[[captions]]\ntext = 'a'\ninspect = 5", "never acts in hole 5"),
        ("[[captions]]\ntext = 'a'\ninspect = '4,north'", "the action to inspect"),
        ("[[captions]]\ntext = 'a'\nhide = 'answer'", "hide must be one of world, table"),
        ("[[captions]]\ntext = 'a'\nhide = 'optimal'\noverlay = 'q*'", "show the optimum, which it hides"),
        ("[[captions]]\ntext = 'a'\nslide = true\ninspect = 0", "a slide is text alone"),
        ('[[captions]]\ntext = "' + r"a\n" * 7 + '"', "takes 7 rows"),
        ("[[captions]]\ntext = 'a'\nsweeps = 3", "sweeps needs a method"),
        ("[[captions]]\ntext = 'a'\nplanning = 'td random'\nsweeps = 'end'", "prediction has no end"),
        ("[[captions]]\ntext = 'a'\nagents = ['evil.py']", "cannot name a Python file"),
        ("[settings]\nenv = 'os:X-v0'\n[[captions]]\ntext = 'a'", "cannot name a Python file or module"),
    ],
)
def test_faulty_lessons(cli, tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text)
    cli("lesson", tmp_path / "own.toml").assert_refused(cause)


def test_a_lesson_starts_at_any_caption():
    session = Session(Workspace.fresh())
    lessons.open_lesson(session, read_lesson(find_lesson("1")), 2)
    [run] = turn(session, "A few episodes later", pages=0)
    assert (run.recent_steps(1)[0].episode, run.q[10, DOWN]) == (43, 0.9)


async def test_a_caption_stays_with_the_inspector_and_enter_goes_on():
    async with running(session=opened("slippery-ice")) as app:
        await app.press("i")
        assert re.search(r"State 0[\s\S]*1/5 .*\n.*The goal is down", app.text)
        await app.press("enter")
        await app.wait_for(r"step 1[\s\S]*Q-table[\s\S]*2/5")
        await app.press("enter")
        assert re.search(r"State 4[\s\S]*← leads to 0 \(33%\), 4 \(33%\), 8 \(33%\)[\s\S]*3/5", app.text)


async def test_a_lesson_scripts_the_planning_view():
    async with running(session=opened("play-alone")) as app:
        await app.wait_for(r"Sweep 1: value iteration[\s\S]*1/6")
        await app.press("enter", "enter")
        await app.wait_for(r"This is the optimum[\s\S]*3/6")
        await app.press("comma")
        await app.wait_for(r"Sweep 6: value iteration[\s\S]*V\(0\) +←[\s\S]*2/6")
        await app.press("escape")
        assert re.search(r"Q-table[\s\S]*2/6", app.text)
        await app.press("enter", "enter")
        await app.wait_for(r"episode 500[\s\S]*not optimal[\s\S]*4/6")
        await app.press("/planning")
        assert re.search(r"Sweep 0[\s\S]*4/6", app.text)


async def test_a_lesson_opens_a_comparison(tmp_path):
    captions = (
        "",
        'agents = ["sarsa", "q-learning"]\nseeds = 3\ncurves = "steps"',
        'seeds = 3\ncurves = "share=left"',
        "",
    )
    text = "".join(f'[[captions]]\ntext = "Words."\n{keys}\n' for keys in captions)
    (tmp_path / "own.toml").write_text(f"[settings]\nepisodes = 20\n{text}")
    async with running(session=opened(str(tmp_path / "own.toml"))) as app:
        await app.press("enter")
        await app.wait_for(r"6 of 6 runs +done[\s\S]*steps an episode[\s\S]*2/4")
        await app.press("enter")
        await app.wait_for(r"6 of 6 runs[\s\S]*share of left[\s\S]*3/4")
        await app.press("escape")
        assert re.search(r"Side by side[\s\S]*3/4", app.text)
        await app.press("comma")
        await app.wait_for(r"Comparison[\s\S]*2/4")
        await app.press("enter", "enter")
        await app.wait_for(r"Side by side[\s\S]*4/4")


def test_the_list(cli):
    cli("lesson 1 --caption 9").assert_refused("captions are 1 to 5, not 9")
    assert all(name in cli("lesson").out for name in ("reward-spreads", "cliff", "noisy-8x8"))
    cli("lesson nope").assert_refused("one of reward-spreads")
