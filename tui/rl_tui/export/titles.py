"""What a title must say beside the world's name, so that two figures of one world can be told apart."""

import json

from rl_tui.text_width import shorten
from rl_tui_agents import Settings

_LONGEST = 40  # an argument may be a whole map


def with_conditions(title: str, *all_settings: Settings | None) -> str:
    """Add the world's numbers and the γ that all these settings share, as in "My grid, slip=0.1, γ 0.95"."""
    first, *others = map(_conditions, all_settings)
    return ", ".join([title, *(each for each in first if all(each in other for other in others))])


def _conditions(settings: Settings | None) -> list[str]:
    if not settings:
        return []
    options = {"success-rate": settings.success_rate, "rewards": settings.rewards, "max-steps": settings.max_steps}
    given = json.loads(settings.env_args or "{}") | {name: each for name, each in options.items() if each is not None}
    given.pop("gamma", None)  # a world file takes it as an argument too
    return [*(shorten(f"{name}={value}", _LONGEST) for name, value in given.items()), f"γ {settings.gamma:g}"]
