"""The screens: which panels each has, where they go, and what its keys do."""
