"""One step of an agent, in words."""

from rl_tui.drawing.canvas import Piece
from rl_tui.drawing.look import Look
from rl_tui.text_width import text_width
from rl_tui_agents.experience import events
from rl_tui_agents.experience.steps import GREEDY, TIE, Step
from rl_tui_agents.explain.terms import LONGEST_NAME
from rl_tui_agents.notation import number
from rl_tui_agents.worlds.graphs import Graph
from rl_tui_agents.worlds.grids import DIRECTIONS
from rl_tui_agents.worlds.world import Action, World


def action_name(action: Action) -> str:
    """Return an action's arrow or number, or else its name."""
    return action.symbol if action.symbol in DIRECTIONS or action.name.isdigit() else action.name


def _has_long_name(world: World, state: int) -> bool:
    return text_width(world.state_name(state)) > LONGEST_NAME


def _state_name(world: World, state: int, letter: str) -> str:
    """Return a state's name. The formula has a letter for a long one, so this says what the letter stands for."""
    name = world.state_name(state)
    return f"{letter} = {name}" if _has_long_name(world, state) else name


def narrate_choice(step: Step, reason: str, world: World, look: Look) -> list[Piece]:
    """Return where the agent was, what it chose, and the reason if one is given."""
    moved = step.transition
    here = _state_name(world, moved.state, "s")
    if not world.has_actions:
        return [(f"It was in {here}", look.text)]
    pieces = [(f"In {here} it chose ", look.text), (action_name(world.actions[moved.action]), look.strong)]
    if reason and world.n_actions > 1:
        pieces.append((f" ({reason})", look.dim if moved.reason in (GREEDY, TIE) else look.notice))
    return pieces


def narrate(step: Step, reason: str, world: World, look: Look) -> list[Piece]:
    """Return the whole step: the choice, the move, where it led and what it paid."""
    moved = step.transition
    pieces = [*narrate_choice(step, reason, world, look), (", ", look.text)]
    outcome = _outcome(step, world, look)
    arrow = world.symbols[moved.move]
    grid = world.grid
    if grid and grid.arrival(moved.state, arrow) == moved.next_state:  # a user's own grid may also jump
        verb = ("slipped ", look.notice) if step.events & events.SLIP else ("moved ", look.text)
        pieces += [verb, (arrow, look.strong), (", ", look.text)]
        if grid.wind and (wind := grid.wind[moved.state % grid.width]):
            pieces.append((f"wind {'↑' if wind > 0 else '↓'}{abs(wind)}, ", look.notice))
        tile = grid.tiles[grid.landing(moved.state, arrow)]
        if tile.sends_to_start:
            outcome = (f"fell off the {tile.name}", look.bad)
    reward = f"{moved.reward:g}" if moved.reward == round(moved.reward, 4) else number(moved.reward)
    return [*pieces, outcome, (", ", look.text), (f"reward {reward}", look.good if moved.reward > 0 else look.text)]


def _outcome(step: Step, world: World, look: Look) -> Piece:
    moved = step.transition
    there = _state_name(world, moved.next_state, "s′")
    if step.events & events.SUCCESS:
        return "reached the goal" if world.grid else "won", look.good
    if step.events & events.FAILURE:
        return _ending(world, moved.next_state), look.bad if world.has_success else look.text
    if step.events & events.TIMEOUT:
        return f"timed out in {there}", look.bad
    if moved.next_state == moved.state:
        return f"stayed in {'s' if _has_long_name(world, moved.state) else there}", look.text
    return f"reached {there}", look.text


def _ending(world: World, state: int) -> str:
    if world.grid:
        return "left by an exit" if world.grid.tiles[state].is_exit else f"fell into {world.describe(state)}"
    name = world.state_name(state)
    is_worth_naming = isinstance(world.naming, Graph) and name not in ("end", "stop")
    return f"ended in {name}" if is_worth_naming else "the episode ended"
