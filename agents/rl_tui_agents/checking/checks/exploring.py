"""A learner explores as often as its ε says, a random action can be any, and ε falls slowly."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.checking.acting import Acting
from rl_tui_agents.checking.blame import choices
from rl_tui_agents.checking.checks.intent import EPSILON
from rl_tui_agents.checking.code import names_in, nodes_in
from rl_tui_agents.checking.definitions import Definitions
from rl_tui_agents.checking.evidence import fault, note
from rl_tui_agents.checking.findings import Finding, first, mostly
from rl_tui_agents.checking.readings import values_of
from rl_tui_agents.tracer.log import UNKNOWN
from rl_tui_agents.tracer.rewriting import last_name

_DRAWS_PER_ACTION = 60  # in so many, a fair draw is all but sure to give each action
_FEWEST_EPISODES = 50
_USUAL_EPSILON = 0.1  # a script may well go from random play straight to this
_MOST_ACTIONS = 10  # where there are more, some may well be forbidden
_RARE_REWARD = 0.2  # as a share of the steps


def check_exploring(acting: Acting) -> Iterator[Finding]:
    if acting.is_tested.any():
        yield from _reversed(acting)
        yield from _growing(acting)
        yield from _steps_in_one_branch(acting)
    if acting.exploring_test:
        for check in (_uneven_draw, _stale_draw, _range_of_actions, _explores_too_often):
            yield from check(acting)


def _reversed(acting: Acting) -> Iterator[Finding]:
    """Look for exploring `if random() > epsilon`."""
    test = acting.exploring_test
    threshold = acting.threshold[acting.is_tested]
    start, end, step = threshold[0], threshold[-1], first(acting.is_tested)
    falls = end < start - 0.01 and (np.diff(threshold) <= 0).mean() > 0.99
    # `random() > 0.9` is right. The test is reversed only if its threshold falls or is small, as an ε would.
    looks_like_epsilon = falls or (threshold.max() < 0.5 and end <= start)
    if test and not test.explores_below and looks_like_epsilon:
        yield fault("epsilon-reversed", acting.test, step, threshold=end, share=f"{np.clip(1 - end, 0, 1):.0%}")


def _growing(acting: Acting) -> Iterator[Finding]:
    """Look for `epsilon += 0.001`."""
    threshold = acting.threshold[acting.is_tested]
    start, end, step = threshold[0], threshold[-1], first(acting.is_tested)
    if test := acting.exploring_test:
        is_too_high = test.explores_below and end > 1.05 * start + 0.01
    else:  # above 1 the test has only one outcome, and it never picks a best action
        is_too_high = end > 1.05 and not acting.ran_argmax[acting.is_tested].any()
    grows_gradually = len(np.unique(threshold)) > 5 and (np.diff(threshold) >= 0).all()
    if is_too_high and grows_gradually:
        yield fault("epsilon-grows", choices.change_of_epsilon(acting), step, start=start, end=end)


def _steps_in_one_branch(acting: Acting) -> Iterator[Finding]:
    """Look for a step that is indented into one branch of the test against ε, so that the other is never played."""
    step = acting.run.step_code
    threshold = acting.threshold[acting.is_tested]
    could_go_either_way = mostly((threshold > 0.1) & (threshold < 0.9), share=0.05, min_cases=500)
    has_one_outcome = len(np.unique(acting.outcome[acting.is_tested])) == 1
    if could_go_either_way and has_one_outcome and acting.test.statement in step.around(ast.If):
        yield fault("steps-in-one-branch", step, first(acting.is_tested), count=len(threshold))


def _stale_draw(acting: Acting) -> Iterator[Finding]:
    """Look for `u = random()` outside the loop of steps, so that `if u < epsilon` comes out the same all episode."""
    again = acting.is_tested[1:] & acting.is_tested[:-1] & ~acting.run.is_first[1:]
    chance = acting.chance[1:][again]
    expected_changes = np.nansum(2 * chance * (1 - chance))
    changes = (acting.outcome[1:] != acting.outcome[:-1])[again].sum()
    if expected_changes > 100 and changes < expected_changes / 20:
        yield fault("stale-draw", choices.draw(acting), first(acting.is_tested))


def _uneven_draw(acting: Acting) -> Iterator[Finding]:
    """Look for `normal() < epsilon`, or any draw that is below ε more or less often than `random()` would be."""
    tested = acting.is_tested
    share, chance = acting.explored[tested].mean(), acting.chance[tested].mean()
    is_the_only_test = tested[acting.run.is_training].mean() > 0.95
    allowed_gap = 0.04 + 3 / np.sqrt(tested.sum())  # at least six standard errors
    if is_the_only_test and abs(share - chance) > allowed_gap:
        yield fault("wrong-draw", choices.draw(acting), first(tested), share=f"{share:.0%}", chance=f"{chance:.0%}")


def _range_of_actions(acting: Acting) -> Iterator[Finding]:
    """Look for `rng.integers(3)` where there are four actions."""
    run = acting.run
    is_known = run.played_column != UNKNOWN
    is_random = acting.explored & is_known
    drawn = np.unique(run.played_column[is_random])
    actions = len(run.layout.columns)
    # A table may have a spare column, but hardly just the one that a range of numbers stops short of.
    # That is column 3 after `integers(3)`. The key of a column is a tuple.
    stops_short = actions == len(drawn) + 1 and (len(drawn),) in run.layout.columns
    if not stops_short:
        actions = min(actions, max(run.world.get("actions", 0), len(np.unique(run.played_column[is_known]))))
    if 0 < len(drawn) < actions <= _MOST_ACTIONS and is_random.sum() >= _DRAWS_PER_ACTION * actions:
        facts = {"count": is_random.sum(), "drawn": ", ".join(sorted(map(run.action_name, drawn))), "actions": actions}
        yield fault("action-never-drawn", choices.random_action(acting), first(is_random), **facts)


def _explores_too_often(acting: Acting) -> Iterator[Finding]:
    """Look for `if random() < epsilon or 0 in Q[s]`, which plays at random where the draw said to be greedy."""
    run = acting.run
    judged = acting.is_tested & acting.is_watched & acting.values_differ
    greedy = judged & acting.is_greedy
    is_random = greedy & ~acting.ran_argmax
    _, first_tries = np.unique(run.pair_ids(run.played_row, run.played_column), return_index=True)
    is_wrong = ~acting.is_best & ~run.mask_of(first_tries)  # trying each action once is fine
    if mostly(acting.is_best, greedy & acting.ran_argmax) and mostly(is_wrong, is_random, share=0.25, min_cases=30):
        share, chance = (acting.explored | is_random)[judged].mean(), np.nanmean(acting.chance[judged])
        if share > chance + 0.05:
            step = first(is_random & ~acting.is_best)
            yield fault("explores-too-often", acting.test, step, share=f"{share:.0%}", chance=f"{chance:.0%}")


def check_epsilon_falls(acting: Acting) -> Iterator[Finding]:
    """Look for an `epsilon *= decay` that never runs, so that ε stays at 1 and all play is random."""
    run = acting.run
    stays_at_one = mostly(acting.threshold == 1, acting.is_tested, share=1, min_cases=1000)
    is_random = mostly(~acting.is_best, acting.is_tested & acting.values_differ, share=0.3)
    if not (stays_at_one and is_random and run.episode[-1] >= _FEWEST_EPISODES):
        return
    change = choices.change_of_epsilon(acting)
    # Under a test of the episode's number, it may only begin to fall after the steps that are examined.
    may_come_later = not run.is_seen_to_its_end or run.recording.ending.get("kind") != "finished"
    tests = names_in(*(each.test for each in change.around(ast.If)))
    is_scheduled = bool(tests) and not any(map(EPSILON.fullmatch, tests))
    has_a_decay = change.line != acting.test.line
    if has_a_decay and not (may_come_later and is_scheduled):
        yield fault("epsilon-stays", change, first(acting.is_tested), episodes=run.episode[-1] + 1)


def check_it_explores(acting: Acting) -> Iterator[Finding]:
    """Look for `a2 = argmax(Q[s2])` in the training of a script that has an ε-greedy function to call."""
    run = acting.run
    later = run.is_training & ~run.is_first
    judged = later & acting.values_differ
    pick = acting.greedy_line
    # `choose(s2)` may also leave out its ε, whose default is 0, while each episode's first choice is given one.
    has_no_chance = (acting.threshold == 0) & mostly(acting.threshold > 0, run.is_first & acting.is_tested)
    is_ever_tested = ((run.excerpt.whole("choice") != UNKNOWN) & ~has_no_chance)[later].any()
    if not pick or is_ever_tested or not mostly(acting.is_best, judged, share=1, min_cases=500):
        return
    sides = [side for test in nodes_in(pick.tree, ast.Compare) for side in (test.left, *test.comparators)]
    named = [side for side in sides if EPSILON.fullmatch(last_name(side))]
    epsilons = [value for side in named for value in values_of(Definitions(run.recording), pick, side)]
    if acting.is_tested.any() or any(0.01 <= each < 1 for each in epsilons):
        call = None if pick.loop is run.step_code.loop else choices.call_in_training(acting, pick)
        yield fault("never-explores", call or pick, first(judged), count=judged.sum())


def check_it_explores_enough(acting: Acting) -> Iterator[Finding]:
    """Look for `epsilon = min(0.01, …)` where max was meant, and for habits that make a rare reward hard to find."""
    run = acting.run
    steps = np.flatnonzero(np.isfinite(acting.chance))
    if not len(steps):
        return
    chance = acting.chance[steps]
    has_rare_reward = run.has_steps and not (run.reward < 0).any() and (run.reward > 0).mean() < _RARE_REWARD
    gone = first(chance <= min(0.1, chance[0] / 2))  # where ε is first both small and halved
    if gone:
        step, before = steps[gone], chance[:gone].min()
        # As from 1 straight to 0.01, where it stays.
        is_a_jump = before >= 0.5 and chance[gone:].max() <= before / 10 and chance[-1] < _USUAL_EPSILON
        facts = {"start": chance[0], "end": chance[gone]}
        if is_a_jump and run.episode[step] - run.episode[steps[0]] <= 1:
            yield fault("epsilon-gone", choices.change_of_epsilon(acting), step, when="at once", **facts)
        elif has_rare_reward and not run.reward[:step].any():
            yield note("epsilon-gone", choices.change_of_epsilon(acting), step, when="before the first reward", **facts)
    if has_rare_reward:
        yield from _ties(acting)


def _ties(acting: Acting) -> Iterator[Finding]:
    """Look for a plain `argmax(Q[s])`, which gives the same action every time while the table is blank."""
    run = acting.run
    moves = run.played_column[(np.cumsum(run.changes) == 0) & acting.is_greedy & (run.played_column != UNKNOWN)]
    counts = np.bincount(moves)
    if len(moves) >= 30 and counts.max() > 0.8 * len(moves):
        action = run.action_name(int(counts.argmax()))
        yield note("ties-one-way", acting.greedy_line, 0, count=counts.max(), moves=len(moves), action=action)
