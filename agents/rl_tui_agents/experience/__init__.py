"""Steps: what one holds, where it comes from, and what a rule reports of it."""
