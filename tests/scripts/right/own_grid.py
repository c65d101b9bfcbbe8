import random

MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Maze:
    def reset(self):
        self.position = (0, 0)
        return self.position

    def step(self, action):
        down, across = MOVES[action]
        self.position = (min(3, max(0, self.position[0] + down)), min(4, max(0, self.position[1] + across)))
        if self.position == (3, 4):
            return self.position, 10, True
        if self.position == (1, 2):
            return self.position, -10, True
        return self.position, -1, False


q = {}


def get_q(state, action):
    return q.get((state, action), 0.0)


def learn(state, action, reward, reached, done):
    best_next = max(get_q(reached, each) for each in MOVES)
    q[(state, action)] = get_q(state, action) + 0.5 * (reward + 0.9 * best_next * (not done) - get_q(state, action))


random.seed(0)
maze = Maze()
for _ in range(150):
    state = maze.reset()
    for _ in range(80):
        if random.random() < 0.2:
            action = random.choice(list(MOVES))
        else:
            action = max(MOVES, key=lambda each: get_q(state, each))
        reached, reward, done = maze.step(action)
        learn(state, action, reward, reached, done)
        state = reached
        if done:
            break
print(len(q), q[(0, 0), "down"])
