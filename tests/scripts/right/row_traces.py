import numpy as np

rng = np.random.default_rng(0)


class Corridor:
    def reset(self):
        self.place = 0
        return self.place

    def step(self, way):
        self.place = max(0, self.place + 2 * way - 1)
        return self.place, -1.0, self.place < 4


world = Corridor()
Q = {place: np.zeros(2) for place in range(5)}
trace_decay = 0.8


def choose(s, epsilon):
    return int(rng.integers(2) if rng.random() < epsilon else Q[s].argmax())


for episode in range(30):
    epsilon = 0.3 * np.exp(-episode / 100)
    E = {place: np.zeros(2) for place in range(4)}
    s, alive = world.reset(), True
    a = choose(s, epsilon)
    while alive:
        s2, r, alive = world.step(a)
        a2 = choose(s2, epsilon)
        error = r + 0.9 * Q[s2][a2] - Q[s][a]
        E[s][a] = 1
        for place in E:
            Q[place] += 0.2 * E[place] * error
            E[place] *= 0.9 * trace_decay
        s, a = s2, a2
print(Q[0])
