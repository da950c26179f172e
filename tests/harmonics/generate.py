"""Writes tests/reference/harmonics.csv: values that ducc0 gives for one set of coefficients.

The complex coefficient at index k is sin(k + 1) + i cos(3k), and real where the order is 0.
"""

from pathlib import Path

import numpy as np
from ducc0.sht import synthesis

DEGREES = (1, 6, 63, 2000)
COLATITUDES = (0.0, 0.01, 0.37, 1.0, np.pi / 2, 2.2, 3.0, np.pi)


def main() -> None:
    theta = np.array(COLATITUDES)
    phi = 0.5 + 0.7 * np.arange(len(theta))
    rings = np.arange(len(theta), dtype=np.uint64)
    lines = ["degree,theta,phi,value"]
    for degree in DEGREES:
        k = np.arange((degree + 1) * (degree + 2) // 2)
        alm = np.sin(k + 1) + 1j * np.cos(3 * k) * (k > degree)
        layout = {"theta": theta, "phi0": phi, "nphi": np.ones_like(rings), "ringstart": rings}
        values = synthesis(alm=alm[None], lmax=degree, spin=0, **layout)[0]
        lines += [f"{degree},{t},{p},{v}" for t, p, v in zip(theta, phi, values, strict=True)]
    (Path(__file__).parents[1] / "reference/harmonics.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
