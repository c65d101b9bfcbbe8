import numpy as np
import pandas as pd

np.random.seed(0)
sheet = pd.DataFrame(np.zeros((5, 2)), columns=["back", "on"])


class Path:
    def begin(self):
        self.stone = 0

    def hop(self, way):
        self.stone = max(0, self.stone + (1 if way == "on" else -1))
        return float(self.stone == 4)


path = Path()
for _ in range(25):
    path.begin()
    while path.stone != 4:
        stone = path.stone
        row = sheet.iloc[stone, :]
        way = np.random.choice(sheet.columns) if np.random.uniform() > 0.8 or (row == 0).all() else row.idxmax()
        paid = path.hop(way)
        sheet.loc[stone, way] += 0.1 * (paid + 0.9 * sheet.iloc[path.stone, :].max() - sheet.loc[stone, way])
print(sheet)
