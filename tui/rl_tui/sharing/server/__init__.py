"""The process that serves the viewers. It holds only a copy of the screen, so they cannot reach the app."""
