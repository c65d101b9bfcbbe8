"""An environment's own text rendering, for worlds that are not grids."""

from contextlib import suppress

from gymnasium.envs.toy_text import BlackjackEnv

from rl_tui_agents.worlds.live import LiveEnv
from rl_tui_agents.worlds.world import World

_BLACKJACK_PARTS = ("player's sum", "dealer shows", "usable ace")


class Illustrator:
    def __init__(self, world: World) -> None:
        self._stage = LiveEnv(world)

    def picture(self, state: int, live: LiveEnv | None) -> str:
        """Of a state, with ANSI colours. `live` is an environment that is in it now, if there is one."""
        inner, lines = self._stage.env.unwrapped, []
        if inner.render_mode == "ansi":
            with suppress(Exception):  # the rest of the screen works without a picture
                if self._stage.world.known and hasattr(inner, "P"):
                    inner.s, inner.lastaction = (
                        state,
                        None,
                    )  # how Gymnasium's own tabular worlds keep their state
                    lines.append(inner.render().strip("\n"))
                elif live:
                    live.catch_up()
                    lines.append(live.env.render().strip("\n"))
        values = self._stage.numbering.values_of(state)
        if isinstance(inner, BlackjackEnv) and len(values) == len(_BLACKJACK_PARTS):
            lines += [f"{name:<14}{value:>3}" for name, value in zip(_BLACKJACK_PARTS, values, strict=True)]
        elif values != [state]:
            lines.append(f"observes {', '.join(map(str, values))}")
        return "\n".join(lines)
