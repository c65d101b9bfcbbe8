V = [0.0] * 8
for _ in range(9):
    for s in range(1, 7):
        best = -99.0
        for reached in (s - 1, s + 1):
            value = -(reached % 3) + 0.9 * V[reached]
            if value > best:
                best = value
        V[s] = best
print(V)
