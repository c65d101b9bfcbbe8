"""Why a run is or is not learning, in plain words and with the evidence."""

from collections.abc import Callable

from rl_tui_agents.diagnosis.health import Symptom
from rl_tui_agents.diagnosis.remedies import Trials
from rl_tui_agents.diagnosis.sampled_symptoms import findings_without_tables
from rl_tui_agents.diagnosis.symptoms import Symptoms
from rl_tui_agents.planning.optimum import solve
from rl_tui_agents.training.run import Run
from rl_tui_agents.user_code.randomness import OWN_RANDOMNESS

_BEYOND_REMEDY = ("unreachable", "own-randomness")  # by any setting of the learner


def observe(run: Run) -> list[Symptom]:
    """Return what can be seen in the run itself, with alarms first. There is always at least one finding."""
    found = Symptoms(run).findings() if run.world.has_model else findings_without_tables(run)
    if run.users_agent and run.users_agent.has_own_randomness:
        detail = "Draw from the rng that __init__ is given, and keep no state in the module or in closures."
        found.append(Symptom("own-randomness", True, f"The agent {OWN_RANDOMNESS}", detail))
    return sorted(found, key=lambda finding: not finding.is_alarm)


def needs_remedy(run: Run, findings: list[Symptom]) -> bool:
    """Tell whether there is an alarm that other settings might cure."""
    alarms = [finding for finding in findings if finding.is_alarm and finding.kind not in _BEYOND_REMEDY]
    if not (alarms and run.world.has_model):
        return False
    # Where the rewards make even a far-sighted optimum avoid the goal, no learner is to blame.
    return not run.world.counts_successes or solve(run.world).score.success_rate > 0


def diagnose(run: Run, is_wanted: Callable[[], bool] = lambda: True) -> list[Symptom]:
    """Return what `observe` finds, and what trials of other settings show. They stop once they are not wanted."""
    found = observe(run)
    if not needs_remedy(run, found):
        return found
    trials = Trials(run, is_wanted)
    remedy = trials.find_remedy()
    if any(finding.kind == "high-alpha" for finding in found) and trials.clears_alpha():
        found = [finding for finding in found if finding.kind != "high-alpha"]
    if found and not any(finding.is_alarm for finding in found):
        return found
    return [*found, remedy]


def warnings(run: Run) -> list[str]:
    return [str(finding) for finding in diagnose(run) if finding.is_alarm]
