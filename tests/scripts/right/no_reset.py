import random

random.seed(0)


class Corridor:
    def start(self):
        self.place = 0
        return self.place

    def advance(self, way):
        self.place = max(0, self.place + 2 * way - 1)
        return -1.0, self.place, self.place == 4


world = Corridor()
Q = [[0.0, 0.0] for _ in range(5)]
for _ in range(30):
    s, a = world.start(), 1
    r, s2, done = world.advance(a)
    while not done:
        Q[s][a] += 0.5 * (r + 0.9 * max(Q[s2]) - Q[s][a])
        s, a = s2, random.randrange(2)
        r, s2, done = world.advance(a)
    Q[s][a] += 0.5 * (r - Q[s][a])
print(Q)
