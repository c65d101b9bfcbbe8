"""Recipes from well-known tutorials, as ordinary settings."""

PRESETS: dict[str, dict[str, object]] = {
    "classic-4x4": {
        "algo": "q-learning",
        "map": "4x4",
        "episodes": 20_000,
        "gamma": 0.99,
        "alpha": 0.1,
        # The recipe heads for 0 at 80% of the run and stops at 0.01, which it meets at 79.2%.
        "epsilon": "linear:1:0.01:0.792",
        "ties": "first",
        "reseed": True,
    },
    "noisy-8x8": {
        "algo": "q-learning",
        "map": "8x8",
        "max_steps": 99,
        "episodes": 100,
        "gamma": 0.9,
        "alpha": 0.628,
        "exploration": "noise",
        "epsilon": "glie",
    },
}
