"""Updates in words and numbers, in a form that any screen can draw."""
