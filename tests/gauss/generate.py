"""Writes tests/reference/gauss.csv: nodes and weights of Gauss-Gegenbauer rules, to 20 digits.

Sturm bisection on the Jacobi matrix finds the node of a given rank, and Newton's method on the
three-term recurrence polishes it in 256 bits. Needs python-flint and SciPy.
"""

from pathlib import Path

import numpy as np
from flint import arb, ctx
from scipy.linalg import eigvalsh_tridiagonal

ctx.prec = 256

DIMENSIONS = (2, 3, 4, 15, 39, 40, 123, 242, 243, 784, 10_000, 2**24)
SIZES = (2, 5, 40, 41, 42, 107, 1000)
LARGE = ((3, 10_000), (784, 10_000), (10_000, 2101), (2**24, 2101), (15, 100_001))


def node(d: int, n: int, rank: int) -> tuple[arb, arb]:
    """The node of this rank, counted upwards from 0, and its weight."""
    k = np.arange(2.0, n)
    squares = np.r_[1 / d, k * (k + d - 3) / ((2 * k + d - 2) * (2 * k + d - 4))]
    guess = eigvalsh_tridiagonal(np.zeros(n), np.sqrt(squares), "i", (rank, rank))
    t = arb(0 if 2 * rank + 1 == n else float(guess[0]))
    for _ in range(4):
        old, new = arb(1), t  # scaled to be 1 at t = 1
        for j in range(1, n):
            old, new = new, (((2 * j + d - 2) * t * new - j * old) / (j + d - 2)).mid()
        slope = n * (old - t * new) / (1 - t * t)
        step = new / slope
        t = (t - step).mid()
    assert abs(step) < 1e-35
    # Christoffel-Darboux, in which degree n - 1 has (2n + d - 4) count / (n + d - 3) harmonics.
    count = arb.bin_uiui(n + d - 3, n - 1)
    return t, 1 / (count * old * slope)


def main() -> None:
    lines = ["d,n,rank,node,half_sine,weight,ln_weight"]
    for d, n in [*((d, n) for d in DIMENSIONS for n in SIZES), *LARGE]:
        ranks = {n // 2, 2 * n // 3, 5 * n // 6, n - 21, n - 20, n - 1}
        for rank in sorted(rank for rank in ranks if rank >= n // 2):
            t, weight = node(d, n, rank)
            values = (t, ((1 - t) / 2).sqrt(), weight, weight.log())
            lines.append(",".join([f"{d},{n},{rank}", *(x.str(20, radius=False) for x in values)]))
    (Path(__file__).parents[1] / "reference/gauss.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
