"""The runs that are open, and the worker thread that owns them. Nothing here draws."""
