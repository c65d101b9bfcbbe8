"""How rewritten code reaches the tracer: through builtins, so that a script's own variables stay its own."""

from __future__ import annotations

import ast
import builtins


def hook(name: str, function: object) -> None:
    setattr(builtins, f"_rl_{name}", function)


def call(name: str, *arguments: ast.expr | int, keywords: list[ast.keyword] | None = None) -> ast.Call:
    """The syntax of a call to a hook."""
    given = [ast.Constant(each) if isinstance(each, int) else each for each in arguments]
    return ast.Call(ast.Name(f"_rl_{name}", ast.Load()), given, keywords or [])
