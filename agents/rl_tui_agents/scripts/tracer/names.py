"""What people call things. A name is only ever a hint, and the recorded numbers decide."""

from __future__ import annotations

import ast
import re


def _like(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"_*(?:{pattern})_*\Z", re.IGNORECASE)


TABLE = _like(r"q([_\d]\w*|[abs]|sa|tab\w*|val\w*|mat\w*|func\w*|dict)?|\w*_q(_?table|_?values?)?|action_?values?")
REWARD = _like(r"(r|rw|rew|rwd)(_?(\d|t|next|new))?|\w*reward\w*")
ONE_REWARD = _like(r"(r|rw|rew|rwd|(step_|immediate_|next_)?reward)(_?(\d|t|next|new))?")
ACTION = _like(r"a|act|\w*action\w*|move|direction")
NEXT_STATE = _like(r"(next|new)_?(state|obs\w*|s)|(state|obs\w*|s)_?(next|new|prime|2)|s1")
EPSILON = _like(r"(current_)?(eps|epsilon|ε|explor\w*_(rate|prob\w*))")
ALPHA = _like(r"alpha|α|lr|learn\w*_?rate|step_?size|eta")
GAMMA = _like(r"gamma|γ|discount(_?(factor|rate))?|reward_decay")
TRACE = _like(r"e|z|et|\w*trace\w*|elig\w*")
ERROR = _like(r"\w*(error|err|delta|diff\w*)|td|δ")

DRAW = _like(r"random|rand|randn|uniform|random_sample|ranf|randint|normal|integers|randrange")
AT_RANDOM = _like(r"\w*(rand|sample|choice|integers|explor)\w*")
BEST = _like(r"\w*(max|min)\w*")
SEED = _like(r"seed|default_rng|RandomState|Random|manual_seed")


def identifier(node: ast.AST | None) -> str:
    """The last word of a name, an attribute or a call, such as `q` in `self.q`."""
    if isinstance(node, ast.Call):
        return identifier(node.func)
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def calls_in(nodes: list[ast.AST], kind: re.Pattern[str]) -> list[ast.Call]:
    calls = (each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Call))
    return [call for call in calls if kind.match(identifier(call))]
