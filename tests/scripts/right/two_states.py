V = [0.0, 0.0]
for _ in range(30):
    for charge in (0, 1):
        search = 2 + 0.8 * (0.7 * V[charge] + 0.3 * V[0])
        recharge = 0.8 * V[1]
        V[charge] = max(search - 3 * (charge == 0), recharge)
print(V)
