"""Going back and forth in a run, stopping it, explaining it and saving it."""
