"""A greedy action is a best one, a random one can be any, and chance really varies."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.basics import Flags, Floats, Ints
from rl_tui_agents.scripts.code import Code
from rl_tui_agents.scripts.flaws import Flaw, figure, figures, first, mostly
from rl_tui_agents.scripts.tracer import names
from rl_tui_agents.scripts.tracer.log import UNKNOWN
from rl_tui_agents.scripts.training import Training

_MOST_STEPS = 40_000


def choice_code(run: Training) -> Code | None:
    """That of the script's test of whether to explore."""
    sites = run.stretch.whole("choice")[run.is_training]
    sites = sites[sites != UNKNOWN]
    return Code(run.trace, run.sites[int(np.bincount(sites).argmax())]) if len(sites) else None


def branches(code: Code) -> tuple[list[ast.AST], list[ast.AST]]:
    """The one that explores, and the greedy one."""
    test = next(each for each in code.flow.around(code.node(ast.Compare)) if isinstance(each, ast.If | ast.IfExp))
    choice = code.roles.choice_in(test)
    then, otherwise = code.roles.branches(test)
    return (then, otherwise) if choice and choice.explores_if_true else (otherwise, then)


def greedy_line(run: Training) -> tuple[Code, ast.AST | None]:
    """Where the best action is picked."""
    if code := choice_code(run):
        greedy = branches(code)[1]
        around = [
            *code.flow.loops_of(code.node(ast.Compare))[:1],
            *filter(None, [code.flow.function_of(code.node(ast.Compare))]),
        ]
        return code, code.ranking_call(greedy) or next(iter(greedy), None) or code.ranking_call(list(around))
    code = Code(run.trace, run.site_of_step(0))
    played = next(reversed(code.node(ast.Call).args), None) if run.world else None
    return code, code.ranking_call([each.place for each in code.flow.definitions(played)] if played else [])


def softmax_near(code: Code, line: ast.AST | None) -> ast.AST | None:
    """The call of `exp` in the function that picks the action."""
    function = code.flow.function_of(line) if line else None
    return next(iter(names.calls_in([function] if function else [], re.compile(r"exp\Z"))), None)


def describe_exploring(run: Training) -> str:
    chance = run.chance_of_exploring[run.is_training & (run.stretch.steps["choice"] != UNKNOWN)]
    if not len(chance) or np.isnan(chance).any():
        return ""
    is_whole = len(run.stretch) > run.span.last_update - run.span.start
    until = "" if is_whole else f" by step {len(run.stretch):,}"
    change = f"from {chance[0]:.2g} to {chance[-1]:.2g}{until}" if np.ptp(chance) else f"{chance[0]:.2g}"
    return (
        f"It explores with a chance of {change}." if not np.ptp(chance) else f"Its chance of exploring goes {change}."
    )


def check_exploring(run: Training, is_healthy: bool | None) -> Iterator[Flaw]:
    code = choice_code(run)
    chose = run.is_training & (run.stretch.steps["choice"] != UNKNOWN)
    if not code or chose.sum() < 20:
        return
    site = run.sites[int(run.stretch.steps["choice"][first(chose)])]
    threshold = run.stretch.steps["threshold"][chose]
    chance = run.chance_of_exploring[chose]
    explored = run.stretch.steps["explored"][chose] > 0
    is_epsilon = bool(names.EPSILON.match(site["threshold"].rpartition(".")[2])) or re.fullmatch(
        r"[\d.]+", site["threshold"]
    )
    falls = threshold[-1] < threshold[0] - 0.01
    if not site["explores_below"] and (falls or (is_epsilon and threshold.max() < 0.5)):
        message = (
            f"The test for exploring is the wrong way round. With `{site['threshold']}` at "
            f"{figure(threshold[-1])}, it takes a random "
            f"action {chance[-1]:.0%} of the time{', and the more the further that falls' * bool(falls)}. Explore "
            "when the draw is below it."
        )
        yield Flaw(code.place(), message, first(chose) + 1)
    elif chance[-1] > chance[0] + 0.05 or (
        threshold[-1] > 1 and threshold[-1] > 1.05 * threshold[0] and site["explores_below"]
    ):
        message = (
            f"It explores more as it goes on: `{site['threshold']}` grows from {figure(threshold[0])} to "
            f"{figure(threshold[-1])}. It is meant to fall."
        )
        yield Flaw(code.place(next(iter(code.changes(names.EPSILON)), None)), message, first(chose) + 1)
    elif site["is_plain"] and abs(explored.mean() - chance.mean()) > 0.04 + 3 / np.sqrt(len(chance)):
        message = (
            f"It took a random action in {explored.mean():.0%} of its steps, where `{site['threshold']}` says "
            f"{chance.mean():.0%}. "
            "Compare that with a fresh draw between 0 and 1, such as random()."
        )
        yield Flaw(code.place(), message, first(chose) + 1)
    drawn = {run.layout.parts(action) for action in np.unique(run.stretch.whole("action")[chose][explored]).tolist()}
    count = run.world.get("actions") or (len(run.layout.columns) if run.world else 0)
    call = next(iter(names.calls_in(branches(code)[0], names.AT_RANDOM)), None)
    is_by_number = call and not names.identifier(call).startswith(("choice", "sample"))
    if (
        explored.sum() >= 60 * count > 0
        and len(drawn) < count
        and (is_by_number or len(drawn) == 1 or is_healthy is False)
    ):
        listed = ", ".join(sorted(",".join(map(str, parts)) for parts in drawn))
        message = (
            f"Some actions are never tried at random. In {explored.sum():,} random steps it drew only {listed}, "
            f"of {count} actions. "
            "Check the range of the draw: numpy's leaves out its upper end."
        )
        yield Flaw(code.place(call), message, first(chose) + 1)


def _acted_on(run: Training, steps: Ints, writes: Ints) -> list[Floats]:
    """The row of each table before those writes, and their sum."""
    rows = [run.values_at(writes, slot, run.played_row[steps]) for slot in range(len(run.layout.slots))]
    return [np.sum(rows, axis=0), *rows] if len(rows) > 1 else rows


def check_greedy(run: Training) -> Iterator[Flaw]:
    stretch = run.stretch
    has_test = choice_code(run) is not None
    is_greedy = stretch.steps["explored"] == 0 if has_test else np.ones(len(stretch), bool)
    is_greedy &= run.is_training & (run.played_row != UNKNOWN) & (run.played_column != UNKNOWN)
    start = first(run.is_updated & (run.new != run.old))
    steps = start + np.flatnonzero(is_greedy[start:])[:_MOST_STEPS]
    if len(run.layout.slots) > 2 or not len(steps):
        return
    # SARSA chooses before the update of the step before.
    moments = [np.searchsorted(stretch.step_of_write, steps - earlier) for earlier in (0, 1)]
    candidates = [row for writes in moments for row in _acted_on(run, steps, writes)]
    is_allowed = run.was_played[run.played_row[steps]]
    played = (np.arange(len(steps)), run.played_column[steps])

    def is_extreme(sign: int, among: Flags | bool) -> Flags:
        bests = [np.where(among, sign * row, -np.inf).max(axis=1) for row in candidates]
        beaten = [
            sign * row[played] < best - 1e-5 * abs(best) - 1e-8 for row, best in zip(candidates, bests, strict=True)
        ]
        return np.asarray(~np.logical_and.reduce(beaten))

    is_telling = np.ptp(candidates[0], axis=1) > 1e-7
    is_wrong = ~is_extreme(1, is_allowed)
    takes_the_worst = mostly(is_extreme(-1, True), is_telling, 0.99 if has_test else 0.85, 20) and mostly(
        ~is_extreme(1, True), is_telling, 0.5
    )
    if not (takes_the_worst or (has_test and is_wrong.sum() >= 5 and mostly(is_wrong, is_telling, share=0.02))):
        return
    code, line = greedy_line(run)
    at = first(is_wrong if is_wrong.any() else is_telling)
    found = (
        f"{run.story(steps[at])}, without exploring. That was worth {figure(candidates[0][played][at])}, in a row of "
        f"{figures(np.sort(candidates[0][at])[::-1])}."
    )
    if takes_the_worst and not has_test and softmax_near(code, line):
        return  # it has no greedy action, and its preferences are checked apart
    if takes_the_worst:
        yield Flaw(
            code.place(line), f"Its greedy action is the worst one. {found} Use argmax, not argmin.", steps[at] + 1
        )
    elif not _adds_to_the_values(code, len(run.layout.slots)):
        message = (
            f"Its greedy action is not the best one. {found} Take the argmax of the row of the state that it is in."
        )
        yield Flaw(code.place(line), message, steps[at] + 1)


def _adds_to_the_values(code: Code, tables: int) -> bool:
    """As noise, a bonus or softmax does. Then another action than the best may be meant."""
    greedy = branches(code)[1]
    values = [node for each in greedy for node in ast.walk(each) if isinstance(node, ast.Name | ast.Call)]
    origins = {origin for value in values for origin in code.flow.origins(value, code.roles.step_calls.__contains__)}
    sums = [each for each in origins if isinstance(each, ast.BinOp) and code.roles.reads_table(each)]
    return any(tables == 1 or not all(map(code.roles.reads_table, (each.left, each.right))) for each in sums)


def check_chance(run: Training) -> Iterator[Flaw]:
    seeds = run.stretch.rows("seeds")
    is_training = run.is_training[np.minimum(run.stretch.step_of(seeds) + 1, len(run.stretch) - 1)]
    episodes = int((run.is_first & run.is_training).sum())
    for number in np.unique(seeds["site"]).astype(int).tolist():
        own = seeds[is_training & (seeds["site"] == number)]
        if len(own) < max(5, episodes / 2) or np.ptp(own["seed"]) != 0:
            continue
        site = run.sites[number]
        found = (
            f"It is seeded with {figure(own['seed'][0])} again and again: {len(own):,} times in {episodes:,} episodes"
        )
        seeds_the_world = bool(re.search(r"reset\(|env\w*\.seed", site["text"]))
        if seeds_the_world and not _has_chance(run):
            yield Flaw(
                run.trace.place(site), f"{found}. This world has no chance in it, so that does no harm.", is_fault=False
            )
        else:
            effect = (
                "the same luck, so it learns that luck and not the world"
                if seeds_the_world
                else "the same random numbers, so it tries the same things"
            )
            step = int(run.stretch.step_of(own)[0]) + 2
            yield Flaw(
                run.trace.place(site),
                f"Chance does not vary. {found}. Every episode gets {effect}. Seed once, before the loop.",
                step,
            )


def _has_chance(run: Training) -> bool:
    world = run.world
    if "P" in world:
        is_uncertain = any(
            len({tuple(outcome[1:]) for outcome in outcomes if outcome[0] > 0}) > 1
            for row in world["P"]
            for outcomes in row
        )
        return bool(is_uncertain or np.count_nonzero(world["initial_state_distrib"]) > 1)
    played = run.stretch.whole("state") * 2**20 + run.stretch.whole("action")
    is_known = (run.stretch.steps["state"] != UNKNOWN) & (run.stretch.steps["next_state"] != UNKNOWN)
    outcomes = len(np.unique(np.column_stack([played, run.stretch.whole("next_state")])[is_known], axis=0))
    return (
        outcomes > len(np.unique(played[is_known]))
        or run.trace.described["worlds"].index(world) in run.trace.described["drawing_worlds"]
    )
