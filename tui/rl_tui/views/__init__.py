"""What the panels show, as plain data."""
