"""What the lessons claim over many seeds, beside the book's figures or a plain loop's, and how long each takes."""

import tempfile
import time
from itertools import islice

import gymnasium
import numpy as np

from rl_tui.lessons import built_in, find_lesson, read_lesson
from rl_tui.session.demonstration import scenes
from rl_tui_agents import Run, configure, make_env, score_policy
from rl_tui_agents.comparison.study import Study
from rl_tui_agents.comparison.variants import Variant
from rl_tui_agents.worlds.blackjack import Hand
from tests.benchmarks.figures import Figure
from tests.terminal import Terminal


def curves(lesson, number):
    """The mean curve of each agent of that caption, by episode."""
    caption = read_lesson(find_lesson(lesson)).captions[number - 1]
    results = Study([Variant("", agent) for agent in caption.agents], caption.seeds).start().wait().results()
    return [
        dict(
            zip(
                each.trials[0].episodes.tolist(), each.mean_curve(each.trials[0].metric_for(caption.curve)), strict=True
            )
        )
        for each in results
    ]


def plain_walk_errors(seed, alpha):
    """Of TD and of Monte Carlo, after 100 episodes."""
    rng = np.random.default_rng([seed, 99])
    td, monte_carlo = np.full((2, 7), 0.5)
    td[[0, 6]] = 0
    for _ in range(100):
        walk = [3]
        while 0 < walk[-1] < 6:
            walk.append(walk[-1] + rng.choice([-1, 1]))
            td[walk[-2]] += alpha * ((walk[-1] == 6) + td[walk[-1]] - td[walk[-2]])
        for state in walk[:-1]:
            monte_carlo[state] += alpha * ((walk[-1] == 6) - monte_carlo[state])
    return rms(td), rms(monte_carlo)


def rms(values):
    return np.sqrt(((values - np.arange(7) / 6)[1:6] ** 2).mean())


def walk_errors(seed, alpha):
    settings = configure(env="random-walk", initial_q=0.5, seed=seed)
    ends = (
        scene
        for scene in scenes(2, settings.world, settings.gamma, np.zeros((7, 1)), alpha, settings)
        if scene.ends_phase
    )
    last = next(islice(ends, 99, None))
    return rms(last.v), rms(last.monte_carlo)


def plain_n_step_steps(seed, n):
    """All of the steps of 50 episodes in the maze."""
    env, rng, q, total = make_env("maze"), np.random.default_rng([seed, 99]), np.zeros((54, 4)), 0

    def act(state):
        return int(rng.integers(4) if rng.random() < 0.1 else rng.choice(np.flatnonzero(q[state] == q[state].max())))

    for _ in range(50):
        state = env.reset()[0]
        pairs, ended, cut = [(state, act(state))], False, False
        while not (ended or cut):
            state, reward, ended, cut, _ = env.step(pairs[-1][1])
            pairs.append((state, act(state)))
            for wait in range(min(n, len(pairs) - 1), 0, -1) if ended else [n] * (len(pairs) > n):
                target = 0.95 ** (wait - 1) * reward if ended else 0.95**n * q[pairs[-1]]
                q[pairs[-1 - wait]] += 0.1 * (target - q[pairs[-1 - wait]])
        total += len(pairs) - 1
    return total


def plain_actor_critic_success(seed):
    """After 5,000 episodes on the slippery lake."""
    env, rng, theta, v = (
        gymnasium.make("FrozenLake-v1"),
        np.random.default_rng([seed, 99]),
        np.zeros((16, 4)),
        np.zeros(16),
    )
    env.reset(seed=seed)
    for _ in range(5000):
        state, discount, ended, cut = env.reset()[0], 1, False, False
        while not (ended or cut):
            pi = np.exp(theta[state]) / np.exp(theta[state]).sum()
            action = int((pi.cumsum() < rng.random()).sum())
            reached, reward, ended, cut, _ = env.step(action)
            delta = reward + 0.99 * v[reached] * (not ended) - v[state]
            v[state] += 0.1 * delta
            theta[state] += 0.5 * discount * delta * (np.eye(4)[action] - pi)
            state, discount = reached, 0.99 * discount
    return score_policy(configure().world.model, theta.argmax(axis=1)).success_rate


def course():
    single, double = curves("maximum-bias", 4)
    late = [np.mean([curve[episode] for episode in curve if episode > 200]) for curve in (single, double)]
    yield Figure("bias: Q-learning goes left at episode 20 (0.95)", single[20], at_least=0.9)
    yield Figure("  in episodes 200 to 300 (0.13)", late[0], at_least=0.1, at_most=0.16)
    yield Figure("  Double Q there (0.07)", late[1], at_least=0.05, at_most=0.09)

    greedy, slow, quick = (curve[1000] for curve in curves("bandits", 5))
    yield Figure("bandit: the best arm at pull 1,000, greedy (a third)", greedy, at_least=0.28, at_most=0.38)
    yield Figure("  ε 0.01", slow, at_least=greedy, at_most=quick)
    yield Figure("  ε 0.1 (0.91 at most)", quick, at_most=0.91)
    for name, curve in zip(("UCB", "optimistic"), curves("bandits", 6)[1:], strict=True):
        yield Figure(f"  {name}", curve[1000], at_least=0.9)

    for alpha in (0.1, 0.03):
        ours, plain = (
            np.mean([errors(seed, alpha) for seed in range(100)], axis=0) for errors in (walk_errors, plain_walk_errors)
        )
        for name, own, reference in zip(("TD", "Monte Carlo"), ours, plain, strict=True):
            yield Figure(
                f"random walk: RMS error, {name}, α {alpha} ({reference:.3f})",
                own,
                "",
                0.8 * reference,
                1.2 * reference,
            )
    td_large, large, td_small, small = curves("td-or-monte-carlo", 4)
    yield Figure("  mean error, TD at α 0.05", td_small[100], at_most=min(td_large[100], small[100]))
    yield Figure("  Monte Carlo at α 0.1", large[100], at_least=max(td_large[100], small[100]))

    windy = [
        Run(configure(env="windy", algo="sarsa", alpha=0.5, epsilon=0.1, seed=seed)).train(170) for seed in range(50)
    ]
    yield Figure("windy: steps for 170 episodes (8,000)", np.mean([run.steps for run in windy]), "", 7500, 8500)
    yield Figure(
        "  the share of seeds whose greedy policy then arrives", np.mean([run.score().success_rate for run in windy])
    )

    one, four, sixteen = curves("n-step", 4)
    yield Figure("n-step: episode 3 at n 4", four[3], "steps", sixteen[3], one[3])
    yield Figure("  episode 50 at n 16", sixteen[50], "steps", at_least=four[50])
    for n in (1, 4):
        settings = {"env": "maze", "algo": "n-step-sarsa", "n_steps": n, "alpha": 0.1, "epsilon": 0.1}
        own = np.mean([Run(configure(**settings, seed=seed)).train(50).steps for seed in range(50)])
        reference = np.mean([plain_n_step_steps(seed, n) for seed in range(50)])
        yield Figure(f"  all 50 episodes at n {n} ({reference:,.0f})", own, "steps", 0.8 * reference, 1.2 * reference)

    for planned, book, curve in zip((0, 5, 50), (25, 5, 3), curves("dyna", 4), strict=True):
        first = next(episode for episode, steps in curve.items() if steps < 30)
        yield Figure(
            f"Dyna, {planned} planned: the first episode under 30 steps ({book})", first, "", 0.85 * book, 1.15 * book
        )

    agent = read_lesson(find_lesson("blackjack")).captions[0].agents[0]
    runs = [Run(agent.changed({"seed": seed})).train() for seed in range(20)]
    hands = [
        Hand(total, soft).against(card) for total in range(12, 22) for soft in (False, True) for card in range(1, 11)
    ]
    yield Figure(
        "Blackjack: the return after 500,000 games (−0.0431)", np.mean([run.score().expected_return for run in runs])
    )
    yield Figure(
        "  choices of 200 that differ", np.mean([(run.policy != run.optimum.policy)[hands].sum() for run in runs])
    )

    with_critic, without = curves("actor-critic", 5)
    reference = np.mean([plain_actor_critic_success(seed) for seed in range(5)])
    yield Figure(f"actor-critic after 5,000 episodes ({reference:.3f})", with_critic[5000], at_least=reference - 0.03)
    yield Figure("  REINFORCE", without[5000], at_most=0.5)


def slowest_caption(name, cache, seconds_on_first):
    """In seconds, from Enter until it has arrived."""
    captions = read_lesson(find_lesson(name)).captions
    slowest = 0.0
    with Terminal("lesson", name, size=(140, 45), env={"XDG_CACHE_HOME": cache}) as terminal:
        terminal.wait_for(f" 1/{len(captions)} ")
        terminal.read(seconds_on_first)
        for number, caption in enumerate(captions[1:], start=2):
            began = time.perf_counter()
            terminal.send("\r")
            arrived = " done " if caption.seeds else "space run" if caption.planning else "PAUSED|PLAYING"
            shows = "" if caption.is_slide else rf"(?=.*({arrived}))(?!.*on the way there)"
            terminal.wait_for(rf"(?s)\A{shows}.* {number}/{len(captions)} ", 120)
            slowest = max(slowest, time.perf_counter() - began)
    return slowest


def lesson_times():
    for name in built_in():
        with tempfile.TemporaryDirectory() as cache:
            first, later = slowest_caption(name, cache, 15), slowest_caption(name, cache, 0)
        yield Figure(f"{name}: its slowest caption, with nothing compiled", first, "s", at_most=6)
        yield Figure("  the second time, with no wait on the first caption", later, "s", at_most=15)


SECTIONS = (course, lesson_times)
