"""Checking and debugging people's own scripts."""
