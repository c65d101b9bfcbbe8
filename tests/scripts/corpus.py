"""Right scripts in many styles, and faults to put into them. All were written for these tests."""

import sys
from pathlib import Path
from typing import NamedTuple

from rl_tui_agents.file_check import check_file
from rl_tui_agents.recording.script_process import Launch

FOLDER = Path(__file__).with_name("right")

# Each script's rule, α and γ, as its text gives them.
RIGHT = {
    "plain": ("q-learning", 0.2, 0.95),
    "cliff_sarsa": ("sarsa", 0.5, 0.99),
    "taxi_class": ("q-learning", 0.6, 0.9),
    "own_grid": ("q-learning", 0.5, 0.9),
    "corridor_function": ("q-learning", 0.3, 0.9),
    "no_world": ("q-learning", 0.8, 0.9),
    "double": ("double-q", 0.3, 0.95),
    "expected": ("expected-sarsa", 0.5, 1),
    "blackjack": ("q-learning", None, 1),
    "cart_pole": ("q-learning", 0.1, 0.95),
    "monte_carlo": ("monte-carlo", None, 0.9),
    "traces": ("sarsa-lambda", 0.1, 0.9),
    "dyna": ("dyna-q", 0.5, 0.95),
    "n_step": ("n-step-sarsa", 0.25, 0.9),
    "rooms": ("q-learning", 1, 0.8),
    "softmax_replay": ("q-learning", 0.3, 0.9),
    "two_runs": (None, 0.5, 0.99),
    "value_iteration": ("value-iteration", None, 0.9),
    "policy_iteration": ("policy-iteration", None, 0.8),
    "random_walk": ("td0", 0.1, 1),
    "first_visit": ("mc-prediction", None, 0.95),
    "tallies": ("monte-carlo", None, None),
    "stones": ("q-learning", 0.5, 0.9),
    "by_turns": (None, 0.5, 0.05),
    "frame": ("q-learning", 0.1, 0.9),
    "matrices": ("value-iteration", None, 0.7),
    "sweeps": ("policy-iteration", None, 0.8),
    "running_mean": ("monte-carlo", None, 0.9),
    "adds_in_place": ("policy-evaluation", None, 0.9),
    "blend": ("expected-sarsa", 0.5, 0.9),
    "next_square": ("q-learning", 0.5, 0.9),
    "named_endings": ("td0", 0.1, 1),
    "sums_in_arrays": ("mc-prediction", None, 0.8),
    "told_its_state": ("q-learning", 0.5, 0.9),
    "mean_of_lists": ("mc-prediction", None, 1),
    "until_stable": ("policy-iteration", None, 0.7),
    "all_at_once": (None, None, 0.8),
    "asks_its_model": ("policy-evaluation", None, 0.6),
    "off_policy": ("monte-carlo", None, 0.9),
    "only_a_reward": ("q-learning", 0.5, 0.9),
    "row_traces": ("sarsa-lambda", 0.2, 0.9),
    "frame_traces": ("sarsa-lambda", 0.2, 0.9),
    "table_of_backups": ("value-iteration", None, 0.9),
    "stakes": ("value-iteration", None, 1),
    "keeps_the_best": ("value-iteration", None, 0.9),
    "mixed_policy": ("policy-iteration", None, 0.7),
    "arrivals": ("mc-prediction", 0.1, 0.9),
    "unseen_returns": ("monte-carlo", None, None),
    "unseen_sarsa": ("sarsa", 0.5, 0.9),
    "reward_first": ("q-learning", 0.5, 0.9),
    "no_reset": ("q-learning", 0.5, 0.9),
    "unseen_n_steps": ("n-step-td", 0.1, None),
    "bumps": ("q-learning", 0.5, 0.9),
    "two_states": ("value-iteration", None, 0.8),
}


class Fault(NamedTuple):
    """`old` becomes `new`. The line to blame holds `blamed`, or else `new`."""

    script: str
    old: str
    new: str
    says: str
    blamed: str = ""
    also: tuple[str, str] = ("", "")  # a second edit

    def is_found(self, folder):
        """Tell whether the first fault is at the right line, and says the right thing."""
        assert len(self.says) > 1, self
        path, line = self.write(folder)
        faults = check(path, timeout=10).as_dict()["faults"]  # some faults keep an episode from ending
        return bool(faults) and faults[0]["line"] == line and self.says in faults[0]["message"]

    def write(self, folder):
        text = (FOLDER / f"{self.script}.py").read_text(encoding="utf-8")
        assert self.old in text, self
        text = text.replace(self.old, self.new, 1).replace(*self.also, 1)
        path = Path(folder) / "train.py"
        path.write_text(text, encoding="utf-8")
        return path, text[: text.index(self.blamed or self.new.strip())].count("\n") + 1


def check(path, wanted=None, timeout=60):
    return check_file(str(path), wanted, Launch(sys.executable), timeout)


UPDATE = "Q[state, action] = "
ADVANCE = "        state = new_state\n"
STEP = "        done = terminated or truncated\n"
FAULTS = {
    "state never advanced": Fault("plain", ADVANCE, "", "never advanced", UPDATE),
    "advance reversed": Fault("plain", "state = new_state", "new_state = state", "never advanced"),
    "advance too early": Fault("plain", STEP, STEP + ADVANCE, "advanced before", "state = new_state"),
    "old value not subtracted": Fault("plain", "new_state]) - Q[state, action])", "new_state]) )", "not subtracted"),
    "a discounted rare reward": Fault(
        "plain", "reward + gamma * np.max(Q[new_state])", "gamma * (reward + np.max(Q[new_state]))", "bracket"
    ),
    "wrong cell": Fault("plain", UPDATE, "Q[new_state, action] = ", "wrong cell"),
    "wrong row": Fault("plain", "np.max(Q[new_state])", "np.max(Q[state])", "came from"),
    "argmax for max": Fault("plain", "np.max(Q[new_state])", "np.argmax(Q[new_state])", "number of the best"),
    "max of the whole table": Fault("plain", "np.max(Q[new_state])", "np.max(Q)", "fits no rule"),
    "sum for max": Fault("plain", "np.max(Q[new_state])", "np.sum(Q[new_state])", "their sum"),
    "a for a′": Fault("plain", "np.max(Q[new_state])", "Q[new_state, action]", "action just played"),
    "ε reversed": Fault("plain", "rng.random() < epsilon", "rng.random() > epsilon", "wrong way round"),
    "ε gone": Fault("plain", "max(0.05, epsilon - 0.001)", "min(0.01, epsilon - 0.001)", "ε is gone"),
    "one seed": Fault("plain", "state, _ = env.reset()", "state, _ = env.reset(seed=1)", "does not vary"),
    "past the end": Fault("plain", "np.zeros((16, 4))", "np.ones((16, 4))", "past the end", UPDATE),
    "integer table": Fault("plain", "np.zeros((16, 4))", "np.zeros((16, 4), dtype=int)", "whole numbers"),
    "table made anew": Fault(
        "plain", "    done = False\n", "    done = False\n    Q = np.zeros([16, 4])\n", "anew", "np.zeros(["
    ),
    "done stays set": Fault(
        "plain",
        "for episode in range(900):\n    state, _ = env.reset()\n    done = False",
        "done = False\nfor episode in range(900):\n    state, _ = env.reset()",
        "still set",
    ),
    "reset outside": Fault(
        "plain",
        "for episode in range(900):\n    state, _ = env.reset()",
        "state, _ = env.reset()\nfor episode in range(900):",
        "never reset",
    ),
    "reset dropped": Fault(
        "plain",
        "for episode in range(900):\n    state, _ = env.reset()",
        "state = 0\nfor episode in range(900):\n    env.reset()  ",
        "what reset returns",
        "env.reset()  ",
    ),
    "break before update": Fault(
        "plain", STEP, STEP + "        if done:\n            break\n", "never learned from", "if done"
    ),
    "update outside the loop": Fault(
        "cliff_sarsa",
        (
            "            values[s][a] += step_size * error\n            s, a = s2, a2\n            if over or cut:\n "
            "               break\n"
        ),
        (
            "            if over or cut:\n                break\n            s, a = s2, a2\n        values[s][a] += "
            "step_size * error\n"
        ),
        "once an episode",
        "+= step_size",
    ),
    "argmin": Fault("plain", "np.argmax(Q[state])", "np.argmin(Q[state])", "worst"),
    "one action short": Fault("plain", "rng.integers(4)", "rng.integers(3)", "never tried"),
    "normal draw": Fault("plain", "rng.random() <", "rng.normal() <", "fresh draw"),
    "γ left out": Fault("plain", "gamma * np.max", "np.max", "γ is left out", UPDATE),
    "γ added": Fault("plain", "gamma * np.max", "gamma + np.max", "added where"),
    "γ above 1": Fault("plain", "gamma = 0.95", "gamma = 1.2", "between 0 and 1"),
    "α is 0": Fault("plain", "alpha = 0.2", "alpha = 1 // 5", "nothing is ever learned"),
    "reward left out": Fault("plain", "(reward + gamma", "(gamma", "reward is left out"),
    "reward and done swapped": Fault(
        "taxi_class",
        "next_obs, reward, terminated, _, _",
        "next_obs, terminated, reward, _, _",
        "changed places",
        "env.step",
    ),
    "max in SARSA": Fault("cliff_sarsa", "values[s2][a2]", "max(values[s2])", "not SARSA"),
    "action chosen twice": Fault(
        "cliff_sarsa",
        "        while True:\n",
        "        while True:\n            a = choose(values, s, 0.10)\n",
        "not the one that it plays",
        "0.10",
    ),
    "action never advanced": Fault("cliff_sarsa", "s, a = s2, a2", "s = s2", "never changes", "a2 ="),
    "future subtracted": Fault("cliff_sarsa", "target += discount", "target -= discount", "subtracted"),
    "old value added": Fault("cliff_sarsa", "target - values", "target + values", "is added"),
    "error is the target": Fault(
        "cliff_sarsa", "error = target - values[s][a]", "error = target * 1", "not subtracted"
    ),
    "= for +=": Fault("cliff_sarsa", "values[s][a] += ", "values[s][a] = ", "replaces the old"),
    "test of the end reversed": Fault("cliff_sarsa", "if not over:", "if over:", "wrong way round"),
    "next action written": Fault("cliff_sarsa", "values[s][a] += ", "values[s][a2] += ", "wrong cell"),
    "plays past the end": Fault("cliff_sarsa", "if over or cut:", "if cut:", "goes on from there"),
    "seeded each episode": Fault(
        "cliff_sarsa",
        "        s, _ = env.reset()\n",
        "        s, _ = env.reset()\n        random.seed(7)\n",
        "does not vary",
        "seed(7)",
    ),
    "bracket": Fault(
        "taxi_class",
        "self.lr * (reward + self.gamma * next_max)",
        "self.lr * reward + self.gamma * next_max",
        "between 0 and 1",
    ),
    "1 − α left out": Fault("taxi_class", "(1 - self.lr) * old_value", "1 * old_value", "not subtracted"),
    "wrong row in a method": Fault(
        "taxi_class", "np.max(self.q_table[next_state])", "np.max(self.q_table[state])", "came from"
    ),
    "arguments swapped": Fault(
        "taxi_class",
        "agent.step(obs, action, reward, next_obs,",
        "agent.step(next_obs, action, reward, obs,",
        "wrong cell",
    ),
    "observation never advanced": Fault(
        "taxi_class", "        obs = next_obs\n", "", "never advanced", "self.q_table[state, action] = "
    ),
    "running total as reward": Fault(
        "taxi_class", "agent.step(obs, action, reward,", "agent.step(obs, action, total + reward,", "rewards so far"
    ),
    "greedy in another row": Fault(
        "taxi_class", "agent.select_action(obs)", "agent.select_action(0)", "not the best", "best = np.flatnonzero"
    ),
    "one seed in Taxi": Fault("taxi_class", "obs, _ = env.reset()", "obs, _ = env.reset(seed=42)", "does not vary"),
    "min in a dictionary": Fault("own_grid", "best_next = max(", "best_next = min(", "lowest"),
    "own world, wrong row": Fault(
        "own_grid", "get_q(reached, each)", "get_q(state, each) ", "came from", "best_next ="
    ),
    "own world, no break": Fault(
        "own_grid", "        if done:\n            break\n", "", "goes on from there", "maze.step"
    ),
    "shared rows": Fault("corridor_function", "[[0.0, 0.0] for _ in range(N)]", "[[0.0, 0.0]] * N", "same list"),
    "function, wrong row": Fault("corridor_function", "max(table[s_])", "max(table[s])", "came from"),
    "no world, wrong row": Fault("no_world", "np.max(q_values[y, x])", "np.max(q_values[old_y, old_x])", "came from"),
    "no world, old value kept": Fault(
        "no_world", "np.max(q_values[y, x]) - old", "np.max(q_values[y, x]) + 0", "not subtracted"
    ),
    "one table does both": Fault("double", "Q2[t, best]", "Q1[t, best]", "second table"),
    "other table does both": Fault("double", "best = np.argmax(Q1[t])", "best = np.argmax(Q2[t])", "both picks"),
    "two names, one table": Fault("double", "Q2 = np.zeros((48, 4))", "Q2 = Q1", "two names"),
    "plain mean": Fault("expected", "chance * Q[following]", "0.25 * Q[following]", "plain mean"),
    "Blackjack past the end": Fault("blackjack", "(not terminated) * np.max", "np.max", "past the end", "future ="),
    "one seed in Blackjack": Fault(
        "blackjack", "obs, info = env.reset()", "obs, info = env.reset(seed=5)", "does not vary"
    ),
    "bins never advanced": Fault("cart_pole", "        state = next_state\n", "", "never advanced", "+= 0.1"),
    "bins, wrong row": Fault("cart_pole", "q_table[next_state].max()", "q_table[state].max()", "came from"),
    "traces do not decay": Fault("traces", "        E *= 0.9 * 0.7\n", "", "do not decay", "Q +="),
    "return not discounted": Fault("monte_carlo", "0.9 * G + r", "G + 0.9 * r", "not the return"),
    "n-step, old action": Fault("n_step", "actions[tau + n]]", "actions[tau]] ", "wrong value", "G += "),
    "n-step, one γ": Fault("n_step", "0.9**n * Q", "0.9 * Q", "discounted 1 time"),
    "Dyna stores the state": Fault("dyna", "= (r, s2, ended)", "= (r, s, ended)", "replayed", "model[s, a]"),
    "replay reads the live state": Fault("softmax_replay", "Q[t].max()", "Q[reached].max()", "replayed"),
    "softmax reversed": Fault("softmax_replay", "row - row.max()", "row.min() - row", "worst actions"),
    "traces, wrong sign": Fault("traces", "(not ended) - Q", "(not ended) + Q", "is added"),
    "both flags needed": Fault("plain", "terminated or truncated", "terminated and truncated", "goes on from there"),
    "any zero": Fault("corridor_function", "row[0] == row[1]", "0 in row or s < 2", "far more often"),
    "old value discounted": Fault(
        "cliff_sarsa", "error = target - values[s][a]", "error = target - 2 * values[s][a]", "subtracted twice"
    ),
    "best of the old state": Fault("double", "best = np.argmax(Q1[t])", "best = np.argmax(Q1[s])", "came from"),
    "next state logged": Fault("monte_carlo", "append((state, action,", "append((reached, action,", "was reached"),
    "summed forwards": Fault("first_visit", "in reversed(hands)", "in hands", "forwards", "total = paid"),
    "chance left out": Fault("value_iteration", "chance * (r +", "(r +", "probability"),
    "last outcome only": Fault("value_iteration", "totals[a] +=", "totals[a] =", "only one"),
    "worst backup": Fault("value_iteration", "np.max(totals)", "np.min(totals)", "worst"),
    "own state's value": Fault("value_iteration", "before[t]", "worth[s] ", "own value"),
    "α and γ swapped": Fault("plain", "alpha * (reward + gamma *", "gamma * (reward + alpha *", "changed places"),
    "second learner": Fault("by_turns", "table[then, to]", "table[then, at]", "came from"),
    "carried the wrong way": Fault("cliff_sarsa", "s, a = s2, a2", "s, a2 = s2, a", "never changes"),
    "drawn again afterwards": Fault(
        "cliff_sarsa", "s, a = s2, a2", "s, a = s2, choose(values, s2, 0.1)", "not the one"
    ),
    "last update adds up": Fault(
        "plain",
        "        Q[state, action] = ",
        "        if reward:\n            Q[state, action] += alpha * reward\n            break\n        Q[state, action] = ",
        "not subtracted",
        "+= alpha * reward",
    ),
    "last reward masked": Fault(
        "plain",
        "(reward + gamma * np.max(Q[new_state]) -",
        "((reward + gamma * np.max(Q[new_state])) * (not terminated) -",
        "reward is left out",
    ),
    "only greedy steps": Fault(
        "dyna",
        "int(Q[s].argmax())\n        s2, r, ended, cut, _ = env.step(a)\n        update(s, a, r, s2, ended)\n        model[s, a] = (r, s2, ended)\n        for _ in range(3):",
        "~Q[s].argmax()\n        s2, r, ended, cut, _ = env.step(~a if a < 0 else a)\n        if a < 0:\n            update(s, ~a, r, s2, ended)\n        for _ in range(0):",
        "not learned from",
        "if a < 0:",
    ),
    "never greedy": Fault(
        "dyna",
        "a = random.randrange(4) if random.random() < 0.1 else int(Q[s].argmax())",
        "a = random.randrange(4)\n        if Q[s].max() > 0:\n            a = Q[s].argmax()",
        "never let it",
        "if Q[s].max()",
    ),
    "Dyna replays the real end": Fault("dyna", "*model[pair])", "*model[pair][:2], ended)", "stored flag"),
    "mean of weighted values": Fault(
        "expected", "reward + expected", "reward + np.mean(probabilities(following) * Q[following])", "no mean"
    ),
    "traces not cleared": Fault(
        "traces",
        "for _ in range(40):\n    E = np.zeros_like(Q)",
        "E = np.zeros_like(Q)\nfor _ in range(40):",
        "next episode",
    ),
    "traces lack γ": Fault("traces", "E *= 0.9 * 0.7", "E *= 0.7", "γλ"),
    "n-step, a reward short": Fault("n_step", "min(tau + n, end) + 1))", "min(tau + n, end)) )", "reward is left out"),
    "n-step, rewards not discounted": Fault(
        "n_step", "0.9 ** (i - tau - 1) * rewards[i]", "1 * rewards[i]", "not discounted"
    ),
    "n-step stops at the end": Fault("n_step", "while t - n + 1 < end:", "while end > t:", "caught up"),
    "episode not cleared": Fault(
        "running_mean",
        "for _ in range(100):\n    s, _ = env.reset()\n    steps = []",
        "steps = []\nfor _ in range(20):\n    s, _ = env.reset()",
        "earlier episodes",
    ),
    "count of the state": Fault("running_mean", "/ N[s, a]", "/ N[s].sum()", "wrong count"),
    "return carried over": Fault(
        "running_mean", "costs = []\n", "G = 0\ncosts = []\n", "carried over", "G = 0", ("    G = 0\n", "")
    ),
    "shaped and summed forwards": Fault(
        "running_mean", "in reversed(steps)", "in steps", "forwards", "G = r +", ("(s, a, r))", "(s, a, r - s))")
    ),
    "mean for max": Fault("matrices", "np.max(R", "np.mean(R", "mean over the actions"),
    "γ twice": Fault("matrices", "gamma * P[room] @", "gamma * gamma * P[room] @", "count only"),
    "old values not copied": Fault("matrices", "before = V.copy()", "before = V", "second name"),
    "last state decides": Fault("sweeps", "max(delta, abs(V[s] - old[s]))", "abs(V[s] - old[s])", "have settled"),
    "improves by its own value": Fault("sweeps", "gamma * V[t]", "gamma * V[s]", "own value"),
    "reward not weighed": Fault("sweeps", "p * (r + gamma * old[t])", "r + p * gamma * old[t]", "for the reward"),
    "never put back": Fault(
        "told_its_state", "for _ in range(60):\n    s = 0\n", "s = 0\nfor _ in range(60):\n", "has ended", "s = 0\n"
    ),
    "stops while it changes": Fault("until_stable", "delta < 1e-5", "delta > 1e-5", "have settled"),
    "policy not copied": Fault("until_stable", "before = policy.copy()", "before = policy", "first policy"),
    "λ left out": Fault(
        "traces", "E *= 0.9 * 0.7", "E *= 0.9", "λ is left out", also=("rng =", "lambda_ = 0.7\nrng =")
    ),
    "γ for α": Fault("plain", "+ alpha * (reward", "+ gamma * (reward", "where α should"),
    "ε grows": Fault(
        "plain", "max(0.05, epsilon - 0.001)", "min(1, epsilon + 0.001)", "ε grows", also=("= 1.0", "= 0.1")
    ),
    "never explores": Fault("traces", "a2 = policy(s2)", "a2 = Q[s2].argmax()", "does not explore"),
    "arrays, sum for max": Fault(
        "all_at_once", "Q.max(axis=1)", "Q.sum(axis=1)", "count 1.6 times", also=("while True", "for _ in range(9)")
    ),
    "arrays, lowest change": Fault(
        "all_at_once", "np.abs(newer - V).max()", "np.abs(newer - V).min() + (V[6] < 0.5)", "have settled"
    ),
    "weight inverted": Fault("off_policy", "W /= chances[a]", "W *= chances[a]", "only ever shrinks"),
    "weights counted": Fault("off_policy", "C[s][a] += W", "C[s][a] += 1", "overshoots"),
    "weight not cut": Fault("off_policy", "            break\n", "            pass\n", "only ever grows", "W /="),
    "weight not cleared": Fault(
        "off_policy", "C = [[", "W = 1.0\nC = [[", "weight is carried over", "W = 1.0", ("    W = 1.0\n", "")
    ),
    "score as unseen reward": Fault("only_a_reward", "(paid + 0.9", "(score + 0.9", "rewards so far"),
    "reward subtracted": Fault("dyna", "(r + (0 if", "(-r + (0 if", "reward is subtracted"),
    "one step an episode": Fault(
        "dyna", "        s = s2\n", "        s = s2\n        break\n", "after one step", "break"
    ),
    "Dyna replays the real reward": Fault("dyna", "*model[pair])", "r, *model[pair][1:])", "latest real step"),
    "old value of another cell": Fault(
        "plain", "new_state]) - Q[state, action])", "new_state]) - Q[0, action] )", "another cell"
    ),
    "last visit only": Fault(
        "running_mean",
        "        N[s, a] += 1\n",
        "        if (s, a) in seen:\n            continue\n        seen.add((s, a))\n        N[s, a] += 1\n",
        "last visit",
        "if (s, a) in seen",
        ("    G = 0\n", "    G, seen = 0, set()\n"),
    ),
    "rows of traces do not decay": Fault("row_traces", "*= 0.9 * trace_decay", "*= 1", "do not decay"),
    "argmin of a table of backups": Fault("table_of_backups", "np.argmax", "np.argmin", "worst action"),
    "chances of a stake too low": Fault("stakes", "0.6 * gamma", "0.4 * gamma", "count only 0.8 times"),
    "last action stored": Fault("keeps_the_best", "V[s] = best", "V[s] = value", "lost a comparison"),
    "stable for each state": Fault(
        "mixed_policy",
        "    stable = True\n    for s in range(10):\n",
        "    for s in range(10):\n        stable = True\n",
        "first policy",
        "stable = True",
        ("(greedy != policy[s]).any()", "s < 9 and (greedy != policy[s]).any()"),
    ),
    "unseen, summed forwards": Fault("unseen_returns", "reversed(history)", "history", "forwards", "G = r"),
    "unseen, return carried over": Fault(
        "unseen_returns", "    G = 0\n", "", "carried over", "G = 0", ("random.seed(0)", "G = 0")
    ),
    "unseen, last visit": Fault(
        "unseen_returns",
        "        Q[s, a] = total",
        "        if (s, a) not in seen:\n            seen.add((s, a))\n            Q[s, a] = total",
        "last visit",
        "if (s, a)",
        ("    G = 0\n", "    G = 0\n    seen = set()\n"),
    ),
    "unseen, choice for the old state": Fault("unseen_sarsa", "a2 = choose(s2)", "a2 = choose(s)", "came from"),
    "unseen, break before update": Fault(
        "next_square",
        "        q[square][move] +=",
        "        if reached == (2, 2):\n            break\n        q[square][move] +=",
        "never learned from",
        "if reached",
    ),
    "unseen, table made anew": Fault(
        "unseen_sarsa", "    s = 0\n", "    s = 0\n    Q = [[0.0] * 2 for _ in range(7)]\n", "anew", "[0.0] * 2"
    ),
    "unseen, never put back": Fault(
        "unseen_sarsa",
        "for _ in range(50):\n    s = 0\n",
        "s = 0\nfor _ in range(90):\n",
        "has ended",
        "s = 0\n",
        ("s + 1 if a else", "(s + 1) % 7 if a else"),
    ),
    "ε for γ": Fault("unseen_sarsa", "gamma * Q", "epsilon * Q", "`gamma` is never used"),
    "one draw an episode": Fault(
        "plain",
        "    done = False\n",
        "    done = False\n    draw = rng.random()\n",
        "draw",
        "draw =",
        ("if rng.random()", "if draw"),
    ),
    "whole row written": Fault("plain", UPDATE, "Q[state, :] = ", "every action"),
    "min on a blank table": Fault("plain", "np.max(Q[new_state])", "np.min(Q[new_state])", "lowest of them"),
    "old value of the next state": Fault(
        "no_world", "q_values[old_y, old_x, move]\n", "q_values[y, x, move]\n", "another cell"
    ),
    "a row of the grid": Fault("no_world", "np.max(q_values[y, x])", "np.max(q_values[y])", "wrong value is read"),
    "coin with one side": Fault("double", "if rng.random() < 0.5", "if rng.integers(1) == 0", "never updated"),
    "chances short of 1": Fault("blend", "epsilon * np.mean", "epsilon / 2 * np.mean", "come to 0.85", "Q[s, a] +="),
    "another action played": Fault(
        "double", "env.step(a)", "env.step(int(Q1[s].argmax()))", "wrong cell", "Q1[s, a] +="
    ),
    "ε stays at 1": Fault(
        "plain", "    epsilon = max(", "    if epsilon < 0.05:\n        epsilon = max(", "never falls", "epsilon = max("
    ),
    "ε not passed on": Fault(
        "cliff_sarsa", "a2 = choose(values, s2, 0.1)", "a2 = choose(values, s2, 0)", "does not explore"
    ),
    "count raised too late": Fault(
        "running_mean", "        N[s, a] += 1\n", "        N[s, a] += 0.25\n", "overshoots", "Q[s, a] +="
    ),
    "random last state": Fault(
        "no_world", "np.zeros((4, 4, 4))", "rng.random((4, 4, 4)) + 1", "past the end", "difference ="
    ),
    "replay with the real old value": Fault(
        "dyna",
        "            update(*pair, *model[pair])",
        "            Q[pair] += 0.5 * (model[pair][0] + 0.95 * Q[model[pair][1]].max() - Q[s, a])",
        "another cell",
    ),
    "γ missing beside replays": Fault(
        "dyna",
        "        update(s, a, r, s2, ended)\n",
        "        Q[s, a] += 0.5 * (r + Q[s2].max() - Q[s, a])\n",
        "other update",
    ),
    "most rows shared": Fault(
        "bumps", "[[0.0, 0.0] for _ in range(6)]", "[[0.0, 0.0]] * 5 + [[0.0, 0.0]]", "same list"
    ),
    "unseen, counted forwards": Fault(
        "unseen_returns",
        "s, a, r in reversed(history):\n        G = r + ",
        "t in range(8):\n        s, a, _ = history[t]\n        G = history[t][2] + ",
        "forwards",
        "G = history",
    ),
}
