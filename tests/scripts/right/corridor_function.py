import random

N = 7
GREED = 0.8


def get_feedback(s, a):
    s_ = max(0, s + (1 if a else -1))
    r = 1 if s_ == N - 1 else 0
    return s_, r


random.seed(2)
table = [[0.0, 0.0] for _ in range(N)]
for _ in range(60):
    s = 0
    while s != N - 1:
        row = table[s]
        if random.random() > GREED or row[0] == row[1]:
            a = random.randint(0, 1)
        else:
            a = row.index(max(row))
        s_, r = get_feedback(s, a)
        row[a] += 0.3 * (r + 0.9 * max(table[s_]) - row[a])
        s = s_
print(table)
