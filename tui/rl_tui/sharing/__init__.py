"""Letting a room watch, and recording for later. The viewers are served by a process of their own, in `server`."""
