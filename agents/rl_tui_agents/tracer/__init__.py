"""The tracer runs a user's script, finds its Q-table, and reports every step and update.

It runs in the script's own Python (3.9 or later, perhaps without rl-tui), so it imports only the standard library.
This is what happens to `Q[s, a] += alpha * (r + gamma * Q[s2].max() - Q[s, a])`:

1. runner.py loads the script, and rewriting.py puts calls of our *hooks* into the line. Each place that calls a
   hook is a *site* (sites.py). A hook does what the original code did, and then takes notes.
2. For short *spells* the script is *watched closely*: every sum, index and call goes through a hook. origins.py and
   function_calls.py then know each number's *origin* (terms.py), here (1 − α) · Q[s, a] + αγ · max Q[s2] + a rest.
3. writes.py does the assignment. Until the line has proved to be an update it is *on trial* (trials.py). Then
   discovery.py makes Q a *table* (tables.py), and every write to it is logged.
4. world_watching.py logs each `env.step(a)`, and episodes.py each `env.reset()`.
5. log.py sends all these rows to rl-tui in *batches*, ordered by *ticks*.

A *planner*, such as value iteration, takes no steps. It *backs up* each state from the next ones, once in a *sweep*.
The *future* is the part of an update that comes from the next state. stand_ins/ lets old scripts run unchanged.
"""
