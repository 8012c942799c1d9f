"""Generated tables of any size. No default was chosen on them."""

from pathlib import Path

import numpy as np
import pandas as pd


def generated(rows: int, columns: int, levels: int = 0, seed: int = 7) -> pd.DataFrame:
    """Skewed, counted and plain columns; a target with a curve, a step and an interaction."""
    random = np.random.RandomState(seed)
    x = random.normal(size=(rows, columns))
    x[:, 1::3] = np.exp(x[:, 1::3] / 2)
    x[:, 2::3] = np.round(3 * x[:, 2::3])
    y = np.sin(2 * x[:, 0]) + x[:, 0] * x[:, 1] + (x[:, 2] > 1) + random.normal(0, 0.5, rows)
    y += x[:, 3:30] @ random.normal(0, 0.1, x[:, 3:30].shape[1])
    frame = pd.DataFrame(x.round(5)).add_prefix("x")
    if levels:
        shop = random.randint(levels, size=rows)
        frame["shop"] = np.char.add("shop ", shop.astype(str))
        y += random.normal(0, 0.5, levels)[shop]
    return pd.concat([frame, pd.Series(y.round(5), name="y")], axis=1)


def saved(frame: pd.DataFrame, path: Path) -> Path:
    writers = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    writers[path.suffix](path, index=False)
    return path
