"""What each kind of finding says. `evidence.py` and the checks supply the facts between the braces."""

_RIGHT_FORM = "The new value should be old + α × (reward + γ × future − old)."
_SUM = "At step {step} it worked out {sum}."
_READ = "{story}{reached}. The update looked ahead to {future}"

WORDING = {
    # The table
    "table-made-anew": (
        "The table is made anew {times} times in {episodes} episodes, so whatever it has learned is thrown away. "
        "Make it once, before the loop over episodes."
    ),
    "shared-rows": (
        "Rows of the table are one and the same list, so writing one state's value writes them all. Make a new row for "
        "each state, as in [[0.0] * n_actions for _ in range(n_states)]."
    ),
    "two-names": "`{one}` and `{other}` are two names for one table. Make each on its own.",
    "second-table-unused": (
        "The second table is never updated. All {count} updates went to the first, and none to that of line {line}. In "
        "Double Q, this test must come out each way half of the time."
    ),
    "integer-table": (
        "The table holds only whole numbers. At step {step} the update came to {value}, and {new} was stored. Make it "
        "a table of floats, as np.zeros does by itself."
    ),
    # Episodes
    "results-swapped": (
        "The reward and the flag for the end have changed places. {story} and got the reward {reward}, but the update "
        "used {used}. `step` returns the state, then the reward, and then whether the episode has ended."
    ),
    "done-stays-set": (
        "The world is reset {resets} times, but steps are taken in only {episodes} of those episodes. Whatever ends "
        "the loop of steps is still set from the episode before. Set it back at the start of each episode."
    ),
    "begins-at-the-end": (
        "Each episode begins where the one before has ended, as step {step} does in state {state}. Put the agent back "
        "at its start for every episode, inside the loop."
    ),
    "never-reset": (
        "The episode ended, but step {step} goes on from there, and the world is never reset again. Call reset at the "
        "start of every episode, inside the loop."
    ),
    "plays-past-the-end": (
        "The episode ended, but step {step} goes on from there. {count} steps come after an end. Leave the loop as "
        "soon as the episode has terminated or is truncated."
    ),
    "plays-past-the-limit": (
        "It plays on after the time limit, first at step {step}. To keep to it, end on truncated too."
    ),
    "one-step-episodes": (
        "Every episode stops after one step, although the world has not ended it. {story}, and then began again. Go on "
        "until the episode has terminated or is truncated."
    ),
    "update-outside-loop": (
        "The update runs once an episode, after its last step. {story}, and nothing was learned from that. Move the "
        "update into the loop of steps."
    ),
    "last-step-skipped": (
        "The last step of an episode is never learned from. {story}, the episode ended with reward {reward}, and no "
        "value was written. Update first, and only then leave the loop."
    ),
    "last-steps-skipped": (
        "Its updates lag behind its steps, and stop when the episode does. So {steps} at the end of each episode "
        "went unlearned, first at step {step}. Go on updating until they have caught up."
    ),
    "steps-skipped": (
        "A step is not learned from when it {when}. {story}, and no value was written. Update after every step."
    ),
    "no-end-learned": (
        "The last step of an episode is never learned from. The episode of step {step} ended, but its last update "
        "looked ahead to a state from which play goes on. Update first, and only then leave the loop."
    ),
    "steps-in-one-branch": (
        "The step stands inside one branch of the test against ε. All {count} steps came after that branch, so what "
        "the other one chooses is never played. Move the step out of the `if`."
    ),
    # The cell that is written
    "reset-dropped": (
        "It does not start from what reset returns. {story}, but the update wrote the row of state {written}. Keep "
        "the result of reset as the first state."
    ),
    "state-not-advanced": (
        "The state is never advanced. At step {step} the update looked ahead to state {read}, and yet the next one "
        "wrote the row of state {state} again. Set the state to the next state at the end of each step."
    ),
    "states-swapped": (
        "The state and the next state have changed places. At step {step} the update wrote the row of state {state}, "
        "and looked ahead to {read}, from where it had come. Write the row of the state that it left."
    ),
    "advanced-too-early": (
        "The state is advanced before the update. At step {step} the update wrote the row of state {state}, and "
        "looked ahead to that same row. Advance the state after the update."
    ),
    "wrong-cell": (
        "The wrong cell is written. {story}, but the update wrote {pair}state {state}. Write the pair just played."
    ),
    "whole-row-written": (
        "The update writes its value to every action of the state, so no action can ever look better than another. "
        "Write the pair just played."
    ),
    "other-old-value": (
        "The wrong cell is written, or the wrong one is read. At step {step} the update took its old value from "
        "another cell than the one that it wrote. Use the pair just played for both."
    ),
    "action-not-advanced": (
        "The action never changes within an episode. {story} and looked ahead to action {chosen}, but then played the "
        "same action again. Carry the next action over to the next step."
    ),
    # The weights
    "alpha-is-zero": "The step size α is 0, so nothing is ever learned. Give it a value between 0 and 1.",
    "alpha-out-of-range": "The step size α is {alpha}, so each update overshoots. It must lie between 0 and 1.",
    "alpha-left-out": "α is left out: `{name}` is never used, and the target replaces the old value. " + _RIGHT_FORM,
    "old-not-subtracted": f"The old value is not subtracted, so values grow without end. {_SUM} {_RIGHT_FORM}",
    "old-added": f"The old value is added where it should be subtracted. {_SUM} {_RIGHT_FORM}",
    "old-replaced": f"The step replaces the old value, where it should be added to it. {_SUM} {_RIGHT_FORM}",
    "old-subtracted-twice": f"The old value is subtracted twice. {_SUM} {_RIGHT_FORM}",
    "step-reversed": f"The update moves away from its target. {_SUM} {_RIGHT_FORM}",
    "future-subtracted": f"The future is subtracted where it should be added. {_SUM} {_RIGHT_FORM}",
    "future-left-out": f"The future is left out, so only the next reward is learned. {_SUM} {_RIGHT_FORM}",
    "gamma-out-of-range": (
        "The future counts {gamma} times as much as the reward, and γ must lie between 0 and 1. "
        f"{_SUM} Check γ, and the brackets."
    ),
    "gamma-left-out": "γ is left out: `{name}` is never used, so the future counts in full. Multiply the future by it.",
    "other-gamma": "The future is multiplied by {gamma}, and `{name}` is never used. Multiply the future by it.",
    "gamma-differs": "γ is left out here: the future counts in full, where its other update has a γ of {gamma}.",
    "gamma-added": f"γ is added where it should multiply the future. {_SUM} {_RIGHT_FORM}",
    "misplaced-bracket": f"A bracket is out of place: the reward was {{reward}}. {_SUM} {_RIGHT_FORM}",
    "wrong-brackets": f"A bracket is out of place, for an α of {{alpha}} and a γ of {{gamma}}. {_SUM} {_RIGHT_FORM}",
    "alpha-and-gamma-swapped": f"α and γ have changed places: α is {{alpha}}, and γ is {{gamma}}. {_SUM} {_RIGHT_FORM}",
    "weights-swapped": f"α is {{alpha}}, but it weighs the old value, and 1 − α the target. {_SUM} {_RIGHT_FORM}",
    "gamma-for-alpha": "γ stands where α should, and `{name}` is never used. " + _RIGHT_FORM,
    "end-test-reversed": (
        "The test for the end is the wrong way round. {story} and the episode went on, but the future was left out. "
        "Look ahead unless the episode has terminated."
    ),
    # The reward
    "reward-left-out": "The reward is left out. {story} and got {reward}, which the update did not use. " + _RIGHT_FORM,
    "reward-subtracted": "The reward is subtracted. {story} and got {reward}, but the update used {used}. Add it.",
    "running-total": (
        "The update uses the sum of the episode's rewards so far. {story} and got {reward}, but the update used "
        "{used}. Use the reward of this step alone."
    ),
    "earlier-reward": (
        "The update uses the reward of the step before. {story} and got {reward}, but the update used {used}."
    ),
    # The future
    "wrong-row": f"The wrong value is read. {_READ}, in the state that it came from. Read the row of the next state.",
    "other-row": f"The wrong value is read. {_READ}, in state {{read}}. Read the row of the next state.",
    "whole-table": (
        f"The wrong value is read. {_READ}, which fits no rule: it is not from one row. Read the next state's."
    ),
    "argmax-for-max": f"The wrong value is read. {_READ}: the number of the best action. Use max, not argmax.",
    "lowest-value": f"The wrong value is read. {_READ}: the lowest of them. Use max, not min.",
    "sum-of-values": "The wrong value is read. {story}{reached}. The update looked ahead to their sum. Use max.",
    "plain-mean": (
        f"The wrong value is read. {_READ}: their plain mean, though it does not play them equally often. Take the "
        "highest, or weigh each by its chance."
    ),
    "weights-not-one": (
        f"The wrong value is read. {_READ}, which is no mean of them. Weigh each by its chance, and add them up. The "
        "chances must come to 1."
    ),
    "chances-not-one": (
        "The chances of the next actions come to {total} at step {step}, where they must come to 1. Under ε-greedy, "
        "each of n actions has ε / n, and the best one has 1 − ε on top of that."
    ),
    "same-action": (
        f"The wrong value is read. {_READ}: that of the action just played. Read the best action's, or for SARSA the "
        "next action's."
    ),
    "fixed-action": f"The wrong value is read. {_READ}, and it always reads that same action. Read the best one.",
    "unplayable-action": (
        f"The wrong value is read. {_READ}: that of an action which it never plays there, so that value is never "
        "learned. Take the highest among the actions that are allowed."
    ),
    "next-action-not-played": (
        f"The next action in the update is not the one that it plays. {_READ}, for action {{chosen}}, but then it "
        "played {played}. Choose the next action once, and carry it over."
    ),
    "one-table-does-both": (
        "The second table plays no part here: one table both picks the best action and values it. In Double Q, pick "
        "with the table that is updated, and read the value from the second table."
    ),
    "other-table-does-both": (
        "The other table both picks the best action and values it. In Double Q, pick with the table that is updated, "
        "and read only the value from the other."
    ),
    "best-of-wrong-row": (
        f"The best action is picked in the state that it came from. {_READ}, for action {{chosen}}. Pick it in the "
        "row of the next state."
    ),
    "other-rule": "This is {rule}, not {meant}.{advice}",
    "chooses-ahead": (
        "It chooses its next action before the update, as SARSA does, but looks ahead to the highest value. So it is "
        "Q-learning."
    ),
    "past-the-end": (
        "The update looks past the end of an episode. {story}, and the episode ended with reward {reward}. Nothing "
        "follows, yet the target added {added} for the future. When the episode has terminated, the target is the "
        "reward alone."
    ),
    "past-the-end-harmless": (
        "The update looks past the end of an episode. That did no harm, since the values of the last state stay 0."
    ),
    "time-limit-as-end": (
        "At step {step} only time ran out, and the update took that for the end. Only `terminated` means that nothing "
        "follows."
    ),
    # Later updates
    "wrong-replay": (
        "A replayed update looks ahead to the wrong state. After step {step} it replayed action {action} in state "
        "{state}, and read state {read}, to which that has never led. Store the next state with each step, and read "
        "the stored one."
    ),
    "wrong-discount": (
        "The future is discounted {times}, where {steps} steps call for {steps}. Multiply it by γ to that power."
    ),
    "wrong-return": "The target is not the return that followed. {story}, and the target for that was {target}: {how}.",
    "return-not-discounted": "The target is not the return: γ multiplies the reward. It should be G = reward + γ × G.",
    "replayed-reward": (
        "A replayed update uses the reward of the latest real step, not the one that was stored with the replayed step."
    ),
    "replayed-end": (
        "A replayed update takes the end of the latest real step for its own. After step {step} it replayed action "
        "{action} in state {state}, which never ends an episode, and left out the future. Use the stored flag."
    ),
    "summed-forwards": (
        "The target is not the return that followed: the rewards are summed forwards. So the first pair of an episode "
        "gets only its own reward, as after step {step}. Go through the episode from its end."
    ),
    "other-rewards": (
        "It sums backwards through each episode, as it should, but not the world's own rewards. If it is not meant to "
        "shape them, look at what it logs."
    ),
    "episode-not-cleared": (
        "The steps of earlier episodes are learned from again. After step {step} it made more updates than the episode "
        "had steps. Empty this list at the start of each episode."
    ),
    "return-not-cleared": (
        "The return is carried over from the episode before, first after step {step}. Set it to 0 for each episode."
    ),
    "last-visit": (
        "Only a pair's last visit in an episode is learned from, which biases its value. {story}, and came back to "
        "that later. The target was {target}, the return from the later visit. Use the first visit, or every one."
    ),
    "last-visit-unseen": (
        "Only a pair's last visit in an episode is learned from, which biases its value. The loop runs backwards, so "
        "this test lets through the latest visit. Use the first visit, or every one."
    ),
    "wrong-count": (
        "The mean divides by the wrong count. After step {step} it divided by {used}, the visits of the state, where "
        "the action had been counted {count} times. Keep a count for each state and action."
    ),
    "weights-not-summed": (
        "The update overshoots. After step {step} a return had the weight {weight}, and that was divided by {total}. "
        "Add the weight to this sum, where now it only counts."
    ),
    "weight-inverted": (
        "The importance weight only ever shrinks, as by {ratio} after step {step}. Multiply it by the target policy's "
        "chance of the action, and divide it by the chance with which that action was played."
    ),
    "weight-not-cleared": (
        "The importance weight is carried over from the episode before, first after step {step}. Set it to 1 for each "
        "episode."
    ),
    "weight-not-cut": (
        "The importance weight only ever grows. After step {step} the sum went on past an action that the greedy "
        "policy would not take. Leave the loop there, since such a return has the weight 0."
    ),
    "traces-not-cleared": (
        "The traces last into the next episode. Step {step} was the first of its episode, and yet it changed cells "
        "that were played before. Set all traces to 0 at the start of each episode."
    ),
    "lambda-left-out": "λ is left out: `{name}` is never used. Multiply the traces by γλ after each step.",
    "wrong-trace-decay": "The traces shrink by {decay} a step, where γ is {gamma}. Multiply them by γλ.",
    "next-state-logged": (
        "Each return is credited to the state that was reached, not to the one in which the action was played. "
        "{story}, but the return went to state {written}. Log the state before the step."
    ),
    "traces-do-not-decay": (
        "The traces do not decay. At step {step} a cell that was played earlier took as large a share of the error as "
        "a step before. Multiply the traces by γλ after each step."
    ),
    "returns-not-seen": "Its world was not seen, so its returns could not be held against the rewards.",
    # Planners
    "backup-too-heavy": (
        "The next states count {number} times in all, where their chances times γ can add up to 1 at most. Weigh each "
        "outcome by its probability."
    ),
    "backup-reads-itself": "The backup of state {state} reads only that state's own value. Read the next state's.",
    "backup-one-outcome": (
        "The backup of state {state} counts only one of an action's outcomes. Add up all of them, each times its "
        "probability."
    ),
    "backup-end-reversed": (
        "The test for the end is the wrong way round. The next state's value is left out where no outcome ends the "
        "episode. Leave it out only where one does."
    ),
    "backup-too-light": (
        "The next states count only {number} times in all, where γ is {gamma}. Add up all of an action's outcomes, "
        "each times its probability."
    ),
    "never-rewarded": "No reward is ever added, so every value stays as it was. " + _RIGHT_FORM,
    "backup-reward": "The backup of state {state} has {used} for the reward, where the world gives {reward}.",
    "backup-averages": "The backup takes the mean over the actions. Value iteration takes the highest.",
    "old-values-not-copied": (
        "This gives the table a second name, and does not copy it. So the change of a sweep is always 0, and it stops "
        "after one. Make a copy."
    ),
    "stops-too-soon": (
        "It stops before its values have settled. Its last sweep changed one by {change}, and its tolerance is "
        "{tolerance}. Keep the largest change of each sweep, as in delta = max(delta, abs(new - old)), and stop when "
        "that is below the tolerance."
    ),
    "stops-after-one-policy": (
        "It evaluates only its first policy, and stops after one improvement. Compare the new policy with a copy of "
        "the old one, and go on until they are the same."
    ),
    "keeps-the-last": "The backup of state {state} stores a value that had lost a comparison. Store the best one.",
    "picks-the-worst": "The worst action is picked, not the best. Use max or argmax.",
    # Acting
    "same-seed": (
        "Chance does not vary. It is seeded with {seed} again and again: {times} times in {episodes} episodes. Every "
        "episode gets the same luck. Seed once, before the loop."
    ),
    "same-seed-harmless": (
        "It is seeded with {seed} in every episode. This world has no chance in it, so that does no harm."
    ),
    "epsilon-reversed": (
        "The test for exploring is the wrong way round. With the threshold at {threshold}, it takes a random action "
        "{share} of the time. Explore when the draw is below it."
    ),
    "epsilon-grows": "It explores more as it goes on: ε grows from {start} to {end}. It is meant to fall.",
    "epsilon-stays": (
        "ε never falls. It is still 1 after {episodes} episodes, so every action is random. Make sure that this line "
        "runs after each episode."
    ),
    "never-explores": (
        "It does not explore. All {count} of these steps took a best action, and had no chance to be random. "
        "Choose each action in the training by the test against ε."
    ),
    "greedy-is-fixed": (
        "Its greedy action is not the best one. {story}, without exploring, in a row of {row}. It nearly always takes "
        "that action, whatever the values are."
    ),
    "epsilon-gone": (
        "ε is gone {when}. It began at {start} and was down to {end} by step {step}. From then on the agent hardly "
        "tries anything new. Let it fall more slowly."
    ),
    "wrong-draw": (
        "It took a random action in {share} of its steps, where ε says {chance}. Compare ε with a fresh draw between 0 "
        "and 1, such as random()."
    ),
    "stale-draw": (
        "The test against ε comes out the same way for a whole episode, since its number is not drawn again. Draw a "
        "new one for each step."
    ),
    "explores-too-often": (
        "It explores far more often than ε says. It took a random action in {share} of its steps, where ε says "
        "{chance}. Check what else this test lets through."
    ),
    "action-never-drawn": (
        "Some actions are never tried at random. In {count} random steps it drew only {drawn}, of {actions} actions. "
        "Check the range of the draw: numpy's leaves out its upper end."
    ),
    "greedy-is-worst": (
        "Its greedy action is the worst one. {story}, without exploring. That was worth {value}, in a row of {row}. "
        "Use argmax, not argmin."
    ),
    "greedy-in-other-row": (
        "Its greedy action is not the best one. {story}, without exploring, but it had looked at the row of state "
        "{read}. Choose by the row of the state that it is in."
    ),
    "never-greedy": (
        "This test never let it choose by its values, so it played a best action in only {share} of its steps. Mind "
        "that values can be negative."
    ),
    "favours-the-worst": (
        "It favours its worst actions. It played the worst {worst} of the time, and the best {best}. Give the higher "
        "value the higher chance."
    ),
    "ties-one-way": (
        "Ties always break one way. While every value was the same, {count} of its {moves} greedy moves were action "
        "{action}. Picking at random among the best would find a reward sooner."
    ),
    "stays-blank": (
        "No update changed any value, since it never met a reward. Its rule is right, but it learned nothing."
    ),
}
