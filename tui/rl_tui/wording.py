"""Phrases that the screen and the command line share."""

_CLOSE = 0.015


def sentence(error: Exception) -> str:
    message = str(error)
    return f"{message[:1].upper()}{message[1:]}{'' if message.endswith(('.', '?')) else '.'}"


def verdict(success_rate: float, optimal_rate: float, is_optimal: bool) -> str:
    """The optimum prizes speed as well, through γ, so a more careful policy can win more often."""
    if optimal_rate == 0:
        return ""
    if is_optimal:
        return "✓ optimal"
    if success_rate > optimal_rate + 0.0005:
        return "safer but slower than optimal"
    if success_rate > optimal_rate - 0.0005:
        return "wins as often as optimal"
    return "close to optimal" if success_rate > optimal_rate * (1 - _CLOSE) else ""
