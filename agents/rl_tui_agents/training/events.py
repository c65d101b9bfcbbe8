"""Things that can happen in a step, as bits of one integer."""

GOAL = 1 << 0
HOLE = 1 << 1
TIMEOUT = 1 << 2
SLIP = 1 << 3
FIRST_REWARD = 1 << 4

# These are worked out only while a Watch asks for them.
STATE = 1 << 5
PAIR = 1 << 6
LARGE_TD_ERROR = 1 << 7
VALUE_CHANGE = 1 << 8
POLICY_CHANGE = 1 << 9
OPTIMAL = 1 << 10
NOT_FINITE = 1 << 11
CELL_CHANGE = 1 << 12

EPISODE_END = GOAL | HOLE | TIMEOUT
