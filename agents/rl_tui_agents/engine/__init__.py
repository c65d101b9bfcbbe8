"""Running the loop as machine code. Nothing here changes what is learned."""

from collections.abc import Callable
from typing import Any, TypeVar

Code = TypeVar("Code")

COMPILABLE: list[Any] = []  # the marked functions and classes
STAND_INS: dict[Any, Callable[..., Any]] = {}  # by function: what numba compiles in its place


def compilable(code: Code) -> Code:
    """Mark a function, or a NamedTuple with methods, so that numba can compile it into the loop.

    It stays ordinary Python. It may use numbers, named tuples, arrays and random generators.
    """
    COMPILABLE.append(code)
    return code


def compiled_as(stand_in: Callable[..., Any]) -> Callable[[Code], Code]:
    """Mark a function that uses more of numpy than the loop may. numba compiles the stand-in, which does the same."""

    def mark(code: Code) -> Code:
        STAND_INS[code] = stand_in
        return compilable(code)

    return mark
