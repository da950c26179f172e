#!/usr/bin/env python3
"""Write ../reference/ridge.csv: scikit-learn's ridge fits with the two-layer kernel."""

import csv
from pathlib import Path

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

ROWS, TRAIN, LAMBDA = 60, 48, 1e-4


def main() -> None:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, 3))
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    x[40:44] = x[:4]
    y = 5 + np.sin(3 * x[:, 0]) * x[:, 1] + 0.1 * rng.normal(size=ROWS)
    weight = np.exp(2 * rng.normal(size=ROWS))
    weight[[2, 7]] = 0

    near = np.linalg.norm(x[:, None] - x, axis=2)
    far = np.linalg.norm(x[:, None] + x, axis=2)
    gram = (x @ x.T) * np.arctan2(far, near) / np.pi
    values, vectors = np.linalg.eigh(gram)
    features = vectors * np.sqrt(values.clip(0))

    table = {"x": x[:, 0], "y": x[:, 1], "z": x[:, 2], "target": y, "weight": weight}
    for name, w in [("plain", np.ones(TRAIN)), ("weighted", weight[:TRAIN])]:
        alpha = LAMBDA * w.sum()
        dual = KernelRidge(alpha=alpha, kernel="precomputed")
        dual.fit(gram[:TRAIN, :TRAIN], y[:TRAIN], sample_weight=w)
        table[name] = dual.predict(gram[:, :TRAIN])
        primal = Ridge(alpha=alpha, solver="svd")
        primal.fit(features[:TRAIN], y[:TRAIN], sample_weight=w)
        table[f"{name}_intercept"] = primal.predict(features)

    path = Path(__file__).parent.parent / "reference" / "ridge.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(table)
        writer.writerows(np.column_stack(list(table.values())).tolist())


if __name__ == "__main__":
    main()
