"""The notches by which keys move ε and α."""

_NOTCH = 0.05
_FINE_NOTCHES = (0.0, 0.001, 0.002, 0.005, 0.01, 0.02, _NOTCH)


def nudge_epsilon(value: float, direction: int, highest: float = 1.0) -> float:
    """By 0.05, and by less below 0.05."""
    coarse = round(value + direction * _NOTCH, 2)
    if min(value, coarse) >= _NOTCH:
        return min(coarse, highest)
    if direction > 0:
        return min(notch for notch in _FINE_NOTCHES if notch > value)
    return max((notch for notch in _FINE_NOTCHES if notch < value), default=0.0)


def nudge_alpha(value: float, direction: int) -> float:
    """As ε, but never down to 0, where nothing would be learned."""
    return nudge_epsilon(value, direction) or value
