"""Worlds, as tables of transitions taken from Gymnasium."""
