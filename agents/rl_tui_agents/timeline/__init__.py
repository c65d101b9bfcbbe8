"""Going back and forth in a run, and stopping it."""
