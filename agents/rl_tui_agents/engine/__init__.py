"""Running the loop as machine code. Nothing here changes what is learned."""

from typing import Any, TypeVar

Code = TypeVar("Code")

COMPILABLE: list[Any] = []


def compilable(code: Code) -> Code:
    """Mark a function, or a NamedTuple with methods, so that numba can compile it into the loop.

    It stays ordinary Python. It may use numbers, named tuples, arrays and random generators.
    """
    COMPILABLE.append(code)
    return code
