"""What the keys do to a run, and the thread that does it. Nothing here draws."""
