import random

random.seed(0)
memory = {}


def rating(pile, take):
    return memory.get((pile, take), 0)


def options(pile):
    return range(1, min(3, pile) + 1)


for _ in range(400):
    pile = 12
    while pile:
        take = (
            random.choice(options(pile)) if random.random() < 0.3 else max(options(pile), key=lambda n: rating(pile, n))
        )
        left = pile - take
        reply = max((rating(left, n) for n in options(left)), default=0)
        memory[pile, take] = round(rating(pile, take) + 0.5 * ((left == 0) - 0.9 * reply - rating(pile, take)), 4)
        pile = left
print(sorted(memory.items())[:4])
