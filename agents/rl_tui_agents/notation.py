"""How numbers are written for people. A small number always looks small, never like zero."""

import math


def number(value: float, width: int = 6, decimals: int = 3) -> str:
    """Write a value in at most `width` characters, or as few more as its exponent needs."""
    value = float(value)  # numpy's own floats are slower at all of this
    if value == 0:
        return "0"
    if not math.isfinite(value):
        return str(value)
    if abs(value) >= 0.001:
        places_for_two_digits = 1 - math.floor(math.log10(abs(value)))
        for places in range(max(decimals, places_for_two_digits), -1, -1):
            text = f"{value:.{places}f}"
            if len(text) > width and abs(value) < 1 and places <= decimals + 1:
                text = text.replace("0.", ".", 1)
            if len(text) <= width and float(text) != 0:
                return text
    longer = _scientific(value, 1)
    return longer if len(longer) <= width else _scientific(value, 0)


def _scientific(value: float, places: int) -> str:
    mantissa, exponent = f"{value:.{places}e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def rate(value: float) -> str:
    """Write ε or α: two decimals, and more where it is small."""
    if 0 < value < 0.00095:
        return _scientific(value, 1)
    return f"{value:.3f}".removesuffix("0") if value < 0.0095 else f"{value:.2f}"


def percent(fraction: float) -> str:
    if 0 < fraction < 0.0005:
        return "<0.1%"
    return f"{fraction:.1%}".replace("100.0", "100")


def count(value: float, width: int = 7) -> str:
    """Write a count in full where it fits, else like 12k or 3.4M."""
    text = f"{value:,.0f}"
    for power, suffix in enumerate("kMGT", start=1):
        scaled = value / 1000**power
        if len(text) > width and scaled < 999.5:
            return f"{scaled:.1f}{suffix}" if scaled < 9.95 else f"{scaled:.0f}{suffix}"
    return text


def plural(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
