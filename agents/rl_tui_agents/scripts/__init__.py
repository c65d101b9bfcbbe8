"""People's own scripts: running one as it is, recording what it does, and finding its first fault."""
