"""Many runs at once: what to run, measuring each, and summing them up."""
