"""Why a run is or is not learning, in plain words and with the evidence."""

import numpy as np

from rl_tui_agents.debugging.checking import OWN_RANDOMNESS, replays_exactly
from rl_tui_agents.debugging.examination import Examination, Finding
from rl_tui_agents.notation import plural
from rl_tui_agents.training.run import Run


def diagnose(run: Run) -> list[Finding]:
    """Alarms come first. There is always at least one finding."""
    found = Examination(run).findings() if run.world.known else [_without_tables(run)]
    if run.host and not replays_exactly(run.settings):
        detail = "Draw from the rng that __init__ is given, and keep no state in the module or in closures."
        found.append(Finding("own-randomness", True, f"The agent {OWN_RANDOMNESS}", detail))
    return sorted(found, key=lambda finding: not finding.is_alarm)


def warnings(run: Run) -> list[str]:
    return [str(finding) for finding in diagnose(run) if finding.is_alarm]


def _without_tables(run: Run) -> Finding:
    if not np.isfinite(run.q).all():
        return Finding("diverging", True, "The values are diverging", "Some are not finite. Lower α or γ.")
    if not run.now["first_reward_step"]:
        detail = f"There was none in {plural(run.episodes, 'episode')}, so there is nothing to learn from."
        return Finding(
            "no-reward", run.episodes >= run.settings.episodes, "No reward has been seen yet", detail
        )
    visits = run.memory.visits[run.memory.visits.any(axis=1)]
    detail = (
        f"{run.world.title} has no faithful table of transitions. In the {len(visits):,} states visited "
        f"so far, {int((visits < 10).sum()):,} of {visits.size:,} actions have under 10 visits."
    )
    return Finding("unknown", False, "The optimum is not known", detail)
