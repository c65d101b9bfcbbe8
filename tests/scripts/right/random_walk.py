import random

random.seed(0)
guess = [0.0, *[0.5] * 5, 0.0]
for _ in range(200):
    here = 3
    while here not in (0, 6):
        there = here + random.choice((-1, 1))
        guess[here] *= 0.9
        guess[here] += 0.1 * ((there == 6) + guess[there])
        here = there
print(guess)
