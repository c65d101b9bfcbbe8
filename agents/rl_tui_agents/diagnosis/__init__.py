"""Why a run does not learn, what mends it, and whether a user's agent follows its rule."""
