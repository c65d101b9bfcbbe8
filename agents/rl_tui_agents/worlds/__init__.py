"""Worlds from Gymnasium: as tables of transitions where it has faithful ones, and else live."""
