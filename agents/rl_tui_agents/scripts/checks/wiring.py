"""The results of a step go to the variables, and on to the parameters, that are named for them."""

import ast
from collections.abc import Iterator

from rl_tui_agents.scripts.code import Code
from rl_tui_agents.scripts.flaws import Flaw
from rl_tui_agents.scripts.tracer import names
from rl_tui_agents.scripts.tracer.names import identifier
from rl_tui_agents.scripts.tracer.roles import reward_place
from rl_tui_agents.scripts.training import Training

_WRONG_INPUT = ("The wrong cell", "The wrong value", "The wrong reward")


def check_unpacking(run: Training) -> Iterator[Flaw]:
    """It only names the cause of a fault that the numbers have shown, since a name is no proof."""
    if not run.world:
        return
    site = run.site_of_step(0)
    code = Code(run.trace, site)
    results = code.roles.unpacked(code.node(ast.Call))
    words = [identifier(each).lower() for each in results]
    is_gymnasium = run.world["is_gymnasium"] and len(results) > 3
    if reward_place(results) not in (None, 1 if is_gymnasium else site["reward_place"]):
        found = f"`{words[reward_place(results) or 0]}` does not get the reward"
    elif is_gymnasium and words[2].startswith("trunc") and words[3].startswith("term"):
        found = f"`{words[2]}` gets terminated, and `{words[3]}` gets truncated"
    else:
        return
    order = "the state, the reward, terminated, truncated and info" if len(results) == 5 else "them in another order"
    yield Flaw(code.place(), f"The results of the step are mixed up: {found}. It returns {order}.", 1)


def at_its_source(run: Training, flaw: Flaw) -> Flaw:
    """An update that is given the wrong things is not itself to blame."""
    if not (run.world and flaw.message.startswith(_WRONG_INPUT)):
        return flaw
    update = Code(run.trace, run.site_of_update(0))
    function = update.flow.function_of(update.node(ast.stmt))
    code = Code(run.trace, run.site_of_step(0))
    results = [identifier(each) for each in code.roles.unpacked(code.node(ast.Call))]
    if not (function and len(results) > 1):
        return flaw
    parameters = [each.arg for each in function.args.args if each.arg != "self"]
    for call in code.flow.calls.get(function.name, ()):
        given = dict(zip(parameters, call.args, strict=False)) | {each.arg or "": each.value for each in call.keywords}
        for parameter, value in given.items():
            is_state = (
                names.NEXT_STATE.match(parameter) and isinstance(value, ast.Name) and "reward" not in flaw.message[:16]
            )
            is_reward = names.ONE_REWARD.match(parameter) and flaw.message.startswith("The wrong reward")
            is_derived = any(identifier(each) == results[0] for each in code.flow.origins(value) if each is not value)
            is_own = identifier(value) == results[0] or (is_derived and names.NEXT_STATE.match(identifier(value)))
            if (is_state and not is_own) or (is_reward and identifier(value) != results[1]):
                cause = f" This call gives `{ast.unparse(value)}` for `{parameter}`."
                return flaw._replace(place=code.place(call), message=flaw.message + cause)
    return flaw
