"""Writes tests/reference/deep.csv: kernels of ReLU networks, from neural-tangents in float64."""

import itertools
import math
from pathlib import Path

import jax
import numpy as np
from neural_tangents import stax

ANGLES = [0.01, 0.1, 0.7, 1.5, 2.2, 3.0, 3.13]
# With a small W_std and a large b_std, deep layers see nearly equal inputs, and the peer loses
# half its digits as it does on the diagonal.
SCALES = [(1.0, 0.0), (math.sqrt(2), 0.0), (1.5, 0.05), (1.4, 0.5)]


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    lines = ["d,depth,w_std,b_std,theta,nngp,ntk"]
    for d, depth, (w, b) in itertools.product([3, 64], [1, 2, 5, 20], SCALES):
        dense = stax.Dense(1, W_std=w, b_std=b or None)
        kernel = stax.serial(*[dense, stax.Relu()] * depth, dense)[2]
        x = np.zeros((len(ANGLES), d))
        x[:, 0], x[:, 1] = np.cos(ANGLES), np.sin(ANGLES)
        k = kernel(np.eye(1, d), x, ("nngp", "ntk"))
        for row in zip(ANGLES, k.nngp[0].tolist(), k.ntk[0].tolist(), strict=True):
            lines.append(",".join(map(repr, (d, depth, w, b, *row))))
    (Path(__file__).parents[1] / "reference/deep.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
