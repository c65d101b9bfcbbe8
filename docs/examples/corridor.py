"""A world of your own: rl-tui --env corridor.py"""

import random


class Corridor:
    n_states = 6
    n_actions = 2  # 0 is left, and 1 is right

    def reset(self):
        self.place = 0
        return self.place

    def step(self, action):
        goes_right = (action == 1) != (random.random() < 0.1)  # one move in ten goes the other way
        self.place = max(0, self.place + (1 if goes_right else -1))
        done = self.place == self.n_states - 1
        return self.place, float(done), done
