"""Phrases that the screen and the command line share."""

import re

from rl_tui_agents.checking.examination import ScriptReport
from rl_tui_agents.checking.findings import title_of
from rl_tui_agents.comparison.summary import Result
from rl_tui_agents.comparison.trial import METRICS
from rl_tui_agents.diagnosis.health import is_close
from rl_tui_agents.notation import number, percent, plural
from rl_tui_agents.worlds.world import World

REPLAY_DIFFERS = "This replay differs from the saved run. Has the agent's file changed?"
_MOST_RUNS_LISTED = 6
_SHORT_NAMES = {"alpha=": "α ", "epsilon=": "ε ", "gamma=": "γ ", "lambda=": "λ ", "exploration=": ""}


def sentence(error: Exception) -> str:
    """Return an error's message as a sentence. A name at its start, such as a file's, keeps its spelling."""
    message = str(error)
    starts_with_a_name = not message.partition(" ")[0].replace("-", "").isalpha()
    first = message[:1] if starts_with_a_name else message[:1].upper()
    return f"{first}{message[1:]}{'' if message.endswith(('.', '?')) else '.'}"


def spell_score(world: World, value: float | None) -> str:
    if value is None:
        return "..."
    return percent(value) if world.counts_successes else number(value, 5 if abs(value) < 1000 else 6, 2)


def shared_title(results: list[Result]) -> str:
    titles = {result.world.title for result in results}
    return titles.pop() if len(titles) == 1 else "Several worlds"


def in_short(labels: list[str]) -> list[str]:
    """Return the labels of agents with Greek letters, and without an algorithm that all of them share."""
    algorithms = {re.sub(r" [\w-]+=.*", "", label) for label in labels}
    is_shared = len(algorithms) == 1 < len(labels) and not algorithms & {*labels}
    shortened = [label.removeprefix(f"{min(algorithms)} ") for label in labels] if is_shared else labels
    return [re.sub(r"(?<!\S)[\w-]+=", lambda name: _SHORT_NAMES.get(name[0], name[0]), each) for each in shortened]


def metric_title(world: World, metric: str) -> str:
    if metric.isdigit():
        action = world.actions[int(metric)]
        return f"share of action {action.name}" if len(action.name) == 1 else f"share of {action.name}"
    if metric != "greedy":
        return METRICS[metric]
    how = "exact" if world.has_model else "sampled"
    return f"{how} greedy {'success' if world.counts_successes else 'return'}"


def describe_runs(report: ScriptReport) -> list[str]:
    """Return a sentence or two for each training run of a script."""
    lines = []
    for place, run in enumerate(report.runs[:_MOST_RUNS_LISTED], start=1):
        steps = plural(run.span.stop - run.span.start, "step")
        words = f"{steps.capitalize()} were seen."
        if fit := run.fit:
            alpha = "α varying" if fit.alpha is None else f"α {fit.alpha:g}"
            gamma = "γ unknown" if fit.gamma is None else f"γ {fit.gamma:g}"
            is_a_planner = fit.rule.endswith(("iteration", "evaluation"))
            numbers = gamma if is_a_planner else f"{alpha} and {gamma}"
            steps = steps.replace("step", "backup") if is_a_planner else steps
            words = f"{title_of(fit.rule)} with {numbers}, for {steps}."
        line = " ".join(filter(None, [words, run.exploring, run.standing]))
        lines.append(f"Run {place}: {line}" if len(report.runs) > 1 else line)
    if len(report.runs) > _MOST_RUNS_LISTED:
        lines.append(f"And {len(report.runs) - _MOST_RUNS_LISTED} more runs.")
    return lines


def _only_wins_pay(world: World) -> bool:
    model = world.model
    return bool(not model.reward[~model.success].any() and model.reward.min() >= 0)


def verdict(world: World, score: float, best: float, is_optimal: bool) -> str:
    """Return a few words that compare a score with the optimal one, and agree with both as they are shown.

    The optimum prizes speed as well, through γ, so a more careful policy can score higher.
    """
    if best == 0 and world.counts_successes:
        return ""
    if spell_score(world, score) == spell_score(world, best):
        if is_optimal:
            return "✓ optimal"
        return "wins as often as optimal" if world.counts_successes or _only_wins_pay(world) else "as good as optimal"
    if score > best:
        is_slower = world.counts_successes and _only_wins_pay(world) and not is_optimal
        return "safer but slower than optimal" if is_slower else "above the γ-optimal policy"
    return "close to optimal" if is_close(score, best) else ""
