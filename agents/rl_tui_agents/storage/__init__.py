"""Saved runs, and Q-tables from elsewhere."""
