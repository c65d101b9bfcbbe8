"""Episodes begin with a reset, go on until they end, and stop there."""

import ast
from collections.abc import Iterator

import numpy as np

from rl_tui_agents.scripts.code import Code, names_in
from rl_tui_agents.scripts.flaws import Flaw, figure, first, mostly
from rl_tui_agents.scripts.tracer.names import identifier
from rl_tui_agents.scripts.training import Training


def check_episodes(run: Training) -> Iterator[Flaw]:
    if run.world:
        for check in (_empty_episodes, _steps_after_the_end, _cut_short):
            yield from check(run)


def _empty_episodes(run: Training) -> Iterator[Flaw]:
    resets = run.stretch.rows("resets")
    played = int(run.is_training[run.is_first].sum())
    _, counts = np.unique(resets["site"], return_counts=True)
    if len(resets) and played <= 2 and counts.max() >= 10 + run.is_first.sum():
        code = Code(run.trace, run.site_of_step(0))
        flags = names_in(code.loop.test) if isinstance(code.loop, ast.While) else set()
        set_before = [
            each
            for flag in sorted(flags)
            for each in code.assignments(flag)
            if each.lineno < getattr(code.loop, "lineno", 0)
        ]
        message = (
            f"The world is reset {counts.max():,} times, but steps are taken in only {played} of those episodes. "
            "Whatever "
            "ends the loop of steps is still set from the episode before. Set it back at the start of each episode."
        )
        yield Flaw(
            code.place(next(iter(set_before), code.loop)),
            message,
            int(run.updated[-1]) + 1 if len(run.updated) else None,
        )


def _steps_after_the_end(run: Training) -> Iterator[Flaw]:
    if run.world["is_told_state"]:
        return  # such a world has no memory, so any step may begin an episode
    follows = np.append(False, ~run.is_first[1:]) & run.is_training
    too_late = follows & np.append(False, run.terminated[:-1])
    code = Code(run.trace, run.site_of_step(first(too_late)))
    if not run.world["is_gymnasium"] and too_late.any():
        # A script's own world may start again by itself.
        too_late &= np.append(False, run.state[1:] == run.next_state[:-1]) & (run.row == run.state)
    if too_late.sum() >= 3:
        step = first(too_late)
        is_never_reset = run.is_first[run.is_training].sum() <= 1
        is_idle = not (run.reward[too_late].any() or (run.new != run.old)[too_late & run.is_updated].any())
        lead = (
            f"The episode ended at step {step:,}, in state {run.state_name(run.next_state[step - 1])}, but step "
            f"{step + 1:,} goes on from there"
        )
        if is_never_reset:
            resets = [call for call in code.flow.calls.get("reset", ()) if call.lineno < code.node().lineno]
            message = (
                f"{lead}, and the world is never reset again. Call reset at the start of every episode, inside the "
                "loop."
            )
            yield Flaw(code.place(max(resets, key=lambda call: call.lineno, default=None)), message, step + 1)
        else:
            message = (
                f"{lead}. {too_late.sum():,} steps come after the end. Leave the loop as soon as the episode has "
                "terminated."
            )
            yield Flaw(code.place(_end_test(code)), message, step + 1, is_fault=not is_idle)
    elif (is_late := follows & np.append(False, run.truncated[:-1])).any():
        message = (
            f"It plays on after the time limit, first at step {first(is_late) + 1:,}. To keep to the limit, end on "
            "truncated too."
        )
        yield Flaw(code.place(_end_test(code)), message, first(is_late) + 1, is_fault=False)


def _end_test(code: Code) -> ast.AST | None:
    """The first statement that decides anything by the flags that a step returns."""
    call = code.node(ast.Call)
    flags = {identifier(each) for each in code.roles.unpacked(call)[2:4]} - {"_", "info"}
    for node in sorted(
        (each for each in ast.walk(code.loop or call) if isinstance(each, ast.stmt)), key=lambda each: each.lineno
    ):
        test = (
            node.test
            if isinstance(node, ast.If) and _leaves(node)
            else node.value
            if isinstance(node, ast.Assign)
            else None
        )
        is_a_flag = isinstance(test, ast.BoolOp | ast.Name | ast.UnaryOp | ast.Tuple)
        if test and is_a_flag and node.lineno > call.lineno and names_in(test) & flags:
            return node
    return code.loop if isinstance(code.loop, ast.While) and names_in(code.loop.test) & flags else None


def _leaves(node: ast.If) -> bool:
    return any(isinstance(each, ast.Break | ast.Return | ast.Continue) for each in ast.walk(node))


def _cut_short(run: Training) -> Iterator[Flaw]:
    firsts = run.is_first & run.is_training & ~run.terminated & ~run.truncated
    begins_anywhere = len(np.unique(run.played_row[firsts])) > len(np.unique(run.reached_row[firsts])) / 2
    if mostly(run.is_last, firsts, share=1, least=20) and not (run.world["is_told_state"] and begins_anywhere):
        code = Code(run.trace, run.site_of_step(first(firsts)))
        inside = ast.walk(code.loop or code.node())
        leaving = [
            each
            for each in inside
            if isinstance(each, ast.Break) or (isinstance(each, ast.Call) and identifier(each) == "reset")
        ]
        culprit = code.flow.parents.get(leaving[0]) if leaving else None
        message = (
            f"Every episode stops after one step, although the world has not ended it. {run.story(first(firsts))}, "
            "and then began again. Go on until the episode has terminated or is truncated."
        )
        blamed = culprit if isinstance(culprit, ast.If) else leaving[0] if leaving else _end_test(code)
        yield Flaw(code.place(blamed), message, first(firsts) + 1)


def check_every_step_is_learned(run: Training, is_healthy: bool | None) -> Iterator[Flaw]:
    """For a rule that learns step by step."""
    has_write = run.writes > 0
    ends = (run.terminated | run.is_last) & run.is_training
    code = Code(run.trace, run.site_of_update(0))
    if mostly(~has_write, run.is_training & ~ends, share=1, least=20) and run.world:
        message = (
            f"The update runs once an episode, after its last step. {run.story(first(~has_write))}, and nothing was "
            "learned from that. Move the update into the loop of steps."
        )
        yield Flaw(code.place(), message, first(~has_write) + 1)
        return
    ends = run.terminated & ((run.episode <= run.episode[run.updated[-1]]) if len(run.updated) else False)
    if mostly(~has_write, ends, share=1, least=3):
        is_lost = ends & (run.reward != 0)
        step = first(is_lost) if is_lost.any() else first(ends)
        line = code.node(ast.stmt).lineno
        tests = [each for each in ast.walk(code.loop or code.node()) if isinstance(each, ast.If) and each.lineno < line]
        guards = [each for each in tests if _leaves(each) or line <= (each.end_lineno or 0)]
        message = (
            f"The last step of an episode is never learned from. {run.story(step)}, the episode ended with reward "
            f"{figure(run.reward[step])}, and no value was written. Update first, and only then leave the loop."
        )
        # Where every step pays the same, the last one teaches nothing new.
        matters = bool(is_lost.any()) and not np.isin(run.reward[is_lost], run.reward[~ends]).all()
        yield Flaw(
            code.place(max(guards, key=lambda each: each.lineno, default=None)),
            message,
            step + 1,
            matters and not is_healthy,
        )
