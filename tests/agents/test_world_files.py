"""The textbook's worlds against their published figures, and files as people write them."""

import random
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rl_tui_agents import ALGORITHMS, InputError, configure, load, make_env, save, score_policy, solve
from rl_tui_agents.planning.optimum import policy_values
from rl_tui_agents.planning.sampled_scores import running_scores
from rl_tui_agents.policies import EXPLORATIONS
from rl_tui_agents.worlds.blackjack import Hand
from rl_tui_agents.worlds.files import BUILT_IN
from tests.helpers import DOWN, RIGHT, fingerprint, make_run, plain_python

GRID = 'reward = -1\ngrid = """\nS..\n.W.\n..G\n"""\n'
GRAPH = '[states.A]\ngo = { to = "B", reward = 1 }\n\n[states.B]\n'


def world_of(tmp_path, text):
    (tmp_path / "w.toml").write_bytes(text.encode())
    return configure(env=tmp_path / "w.toml").world


@pytest.mark.parametrize(
    ("env", "value"),
    [("windy", -15), ("windy-king", -7), ("maze", 0.95**13), ("grid-4x3", 0.745308), ("bias", 0), ("bandit", 1.5)],
)
def test_the_optimum_is_the_books(env, value):
    assert make_run(env=env).optimum.start_value == pytest.approx(value, abs=1e-6)


def test_the_values_of_random_play_are_the_books():
    walk, grid = (configure(env=env).world for env in ("random-walk", "gridworld"))
    assert policy_values(walk.model, 1, walk.available)[1:6] == pytest.approx(np.arange(1, 6) / 6)
    assert policy_values(grid.model, 1, grid.available)[:4] == pytest.approx([0, -14, -20, -22])


def test_the_wind_is_the_books():
    wind = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)
    ways = ((0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1))
    world = configure(env="windy-king").world
    for state in world.playable:
        row, column = divmod(state, 10)
        expected = [
            min(6, max(0, row + down - wind[column])) * 10 + min(9, max(0, column + across)) for down, across in ways
        ]
        assert world.model.next_state[state, :, 0].tolist() == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("env", BUILT_IN)
def test_each_is_a_gymnasium_environment(env):
    check_env(make_env(env).unwrapped)
    assert gymnasium.make(make_env(env).spec).reset(seed=0)[0] in configure(env=env).world.playable


def test_random_rewards_have_their_mean_and_spread():
    env = make_env("bandit")
    env.reset(seed=0)
    rewards = [(env.reset(), env.step(2)[1])[1] for _ in range(4000)]
    assert (np.mean(rewards), np.std(rewards)) == pytest.approx((1.5, 1), abs=0.05)


@pytest.mark.parametrize(
    "choices",
    [
        *({"algo": algo} for algo in ALGORITHMS),
        *({"algo": "expected-sarsa", "exploration": kind} for kind in EXPLORATIONS),
    ],
)
def test_no_agent_plays_an_action_that_its_state_lacks(choices):
    if ALGORITHMS[choices["algo"]].needs_every_action:
        with pytest.raises(InputError, match="every action in every state"):
            make_run(env="bias", **choices)
        return
    run = make_run(env="bias", **choices)
    with plain_python():
        run.advance(150)
    assert not run.records.visits[~run.world.available].any()
    assert (np.isfinite(run.q) == run.world.available).all()


def test_such_an_action_cannot_be_played_by_hand():
    with pytest.raises(InputError, match="the actions in A are left, right"):
        make_run(env="bias").step(5)


@pytest.mark.parametrize("env", ["bias", "Blackjack-v1"])
def test_varied_rewards_are_the_same_compiled(env):
    plain, compiled = make_run(env=env), make_run(env=env)
    with plain_python():
        plain.advance(600)
    assert compiled.compile() == ""
    compiled.advance(600)
    assert fingerprint(plain) == fingerprint(compiled)


def test_a_saved_run_needs_its_file_no_more(tmp_path):
    world_of(tmp_path, GRID)
    run = make_run(env=tmp_path / "w.toml").train(5)
    save(run, tmp_path / "run.rltui")
    (tmp_path / "w.toml").unlink()
    assert fingerprint(load(tmp_path / "run.rltui").train(5)) == fingerprint(run.train(5))


def test_a_files_gamma_is_only_a_default():
    assert (configure(env="maze").gamma, configure(env="maze", gamma=0.99).as_options()) == (
        0.95,
        "--env maze --gamma 0.99 --algo q-learning",
    )
    assert configure(env="maze").changed({"env": "windy"}).gamma == 1


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GRID.replace("\n", "\r\n"),
        'Reward = -1\nmax-steps = 200\ngrid = ["s . .", ". # .", ". . g"]',
        GRID.replace("\nS", "\n\n  S").replace(".", "F"),
    ],
)
def test_a_grid_as_people_type_it(tmp_path, text):
    assert world_of(tmp_path, text).is_same_as(world_of(tmp_path, GRID))


@pytest.mark.parametrize(("row", "mud", "goal"), [("S.mg", "m", "g"), ("S.MG", "m", "g"), ("s.mg", "M", "G")])
def test_a_small_letter_is_its_capital(tmp_path, row, mud, goal):
    world = world_of(tmp_path, f'grid = "{row}"\n[tiles]\n{mud} = {{ reward = -3 }}\n{goal} = {{ reward = 10 }}')
    assert world.grid.rows == ("SFFG",)
    assert solve(world, 0.5).v == pytest.approx([0.5 * 2, -3 + 0.5 * 10, 10, 0])


def test_older_runs_keep_the_worlds_that_they_had():
    """Both were saved by 0.2.0, from files that now mean something else or are refused."""
    samples = Path(__file__).parents[1] / "samples"
    # "SgaAWG", with rewards of 10 for g, 2 for a, 3 for A, -5 for W and -100 for c
    grid = load(samples / "format-4-grid.rltui").world
    assert grid.grid.rows == ("SFFFWG",)
    assert grid.model.reward[:4, RIGHT, 0].tolist() == [10, 2, 3, 3]
    # go = [{ to = "B", chance = 1, reward = 1 }, "A"] and start = ["A", "B"], both in state A
    graph = load(samples / "format-4-graph.rltui").world
    assert graph.action_names == ("go", "start")
    assert graph.model.probability[0].tolist() == [[1, 0], [0.5, 0.5]]


def test_a_cliff_from_a_file_is_gymnasiums(tmp_path):
    rows = "\n".join(["." * 12] * 3 + ["S" + "C" * 10 + "G"])
    own = world_of(tmp_path, f'reward = -1\ngrid = """\n{rows}\n"""\ntiles.C = {{ reward = -100 }}')
    theirs = configure(env="CliffWalking-v1").world
    assert solve(own, 0.9).q[:, ::-1] == pytest.approx(solve(theirs, 0.9).q)


def test_the_manuals_robot():
    world = configure(env=Path(__file__).parents[2] / "docs/examples/robot.toml").world
    high = 3 / (1 - 0.9 * 0.7 - 0.9 * 0.3 * 0.9)  # it searches when high, and recharges when low
    assert solve(world, 0.9).v == pytest.approx([high, 0.9 * high])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GRID.replace(".W.", ".?."), r"line 4: '\?' is not one of"),
        (GRID.replace("..G", ".."), "line 5: this row has 2 tiles, but the grid is 3 wide"),
        (GRID + "wind = [1, 2]", "line 7: wind must be a list of 3"),
        (GRID + "\nslipp = 0.1", "line 8: 'slipp' is not one of"),
        (GRID + "slip = 20", "line 7: slip must be between 0 and 1"),
        (GRID + "[tiles]\nG = { reward = 1 }\nX = { reward = 'a' }", "line 9: reward must be a finite number"),
        (GRID + "[tiles]\nG = 5", "line 8: G must be a table"),
        (GRID + "[tiles]\nC = { reward = -9 }", "line 8: the grid has no 'C'"),
        (GRID + "[tiles]\nF = { reward = -9 }", "line 8: the grid has no 'F'"),
        (GRID + "[tiles]\nW = { reward = -9 }", "line 8: W is a wall"),
        (GRID + "[tiles]\nG = { reward = 1 }\ng = { reward = 2 }", "line 9: g is given twice"),
        (GRAPH + 'back = [{ to = "A", chance = 1 }, "B"]', "line 5: .* would never happen"),
        (GRAPH + 'start = ["A"]', "line 5: start belongs at the top"),
        (GRID + "moves = king", "line 7, column 9: this is not TOML"),
        (GRID.replace("-1", "0"), "every reward is 0"),
        (GRID + GRAPH, "either a grid"),
        (GRAPH.replace('"B"', '"C"'), "line 2: to must be one of the states, A, B, not 'C'"),
        (
            GRAPH + 'back = [\n{ to = "A", chance = 0.5 },\n{ to = "B", chance = 0.4 }]',
            "line 5: the chances of back add up to 0.9",
        ),
        (GRAPH + 'back = [\n{ to = "A" },\n{ to = "B", prob = 0.4 }]', "line 7: 'prob' is not one of"),
        (GRAPH + 'start = "A"', "line 5: start belongs at the top"),
        (GRID + "[tiles]\nG = { reward = 1 }\ngamma = 0.9", "line 9: gamma belongs at the top"),
        (GRAPH + "terminal = true", "line 5: a state holds only actions"),
        ('start = "B"\n' + GRAPH, "line 1: start cannot be B"),
        (GRAPH + '[states."a very long name indeed"]', "line 5: a name must have 1 to 12"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"w.toml: .*{cause}"):
        world_of(tmp_path, text)


def test_a_wall_in_a_lake_stops_a_move():
    run = make_run(map="SW/FG", slippery=False, rewards="5,0,-1")
    assert [run.step(action).transition[2:4] for action in (RIGHT, DOWN, RIGHT)] == [(-1, 0), (-1, 2), (5, 3)]
    assert run.world.playable == [0, 2]


def test_blackjacks_optimum():
    optimum = solve(configure(env="Blackjack-v1").world, 1)
    assert (optimum.start_value, optimum.score.expected_return) == pytest.approx((-0.043113, -0.043113), abs=1e-6)
    # The book's figure 5.2: the lowest sum to stick on, against an ace, a 2, and on to a 10.
    lowest = [
        [
            next(total for total in range(12, 22) if not optimum.policy[Hand(total, soft).against(card)])
            for card in range(1, 11)
        ]
        for soft in (False, True)
    ]
    assert lowest == [[17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]]


@pytest.mark.parametrize("arguments", [{}, {"sab": False}, {"sab": False, "natural": True}])
def test_a_natural_pays_what_gymnasium_pays(arguments):
    env = gymnasium.make("Blackjack-v1", **arguments).unwrapped
    env.reset(seed=0)
    cards = random.Random(0)
    world = configure(env="Blackjack-v1", env_args=arguments or None).world
    at = (Hand(21, True).against(10), 0)
    for hand, bonus in (([1, 10], world.model.first_bonus[at]), ([1, 5, 5], 0)):
        rewards = Counter()
        for _ in range(3000):
            env.player, env.dealer = hand, [10, min(10, cards.randint(1, 13))]
            rewards[env.step(0)[1]] += 1 / 3000
        mean = sum(reward * share for reward, share in rewards.items())
        assert world.model.probability[at] @ (world.model.reward[at] + bonus) == pytest.approx(mean, abs=0.02)


def test_blackjack_is_played_as_it_is_scored():
    world = configure(env="Blackjack-v1", env_args="sab=False,natural=True").world
    sticking = np.zeros(704, int)
    _, played = next(each for done, each in enumerate(running_scores(world, sticking)) if done == 5000)
    assert played == pytest.approx(score_policy(world.model, sticking), abs=0.03)
