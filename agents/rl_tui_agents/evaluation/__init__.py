"""How good a fixed policy is: exactly, or by playing it."""
