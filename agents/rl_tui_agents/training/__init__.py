"""A run: its settings, its state, the step loop and what it records."""
