"""Writes tests/reference/families.csv: Taylor coefficients and masses, in 500-bit arithmetic.

The coefficients come from FLINT's power series of each textbook formula, and the masses from
Funk-Hecke quadrature. A mass is written only if two rules agree on it to 1e-16.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from flint import arb, arb_series, ctx

INDICES = [0, 1, 2, 3, 4, 7, 20, 41]


def matern(t: Any, d: int, nu: float, scale: float) -> Any:
    x = (4 * nu * (1 - t)).sqrt() / scale
    return (1 + x * int(nu > 1) + x * x * int(nu > 2) / 3) * (-x).exp()


def gaussian(t: Any, d: int, scale: float) -> Any:
    return ((t - 1) / scale / scale).exp()


def abel_poisson(t: Any, d: int, factor: float) -> Any:
    h = arb(factor)
    return ((1 - h) ** 2 / (1 + h * h - 2 * h * t)).sqrt() ** d


def deep(t: Any, d: int, depth: int, w_std: float, b_std: float, *, tangent: bool) -> Any:
    w, b, pi = arb(w_std) ** 2, arb(b_std) ** 2, arb.pi()
    peak, sigma = w / d + b, w * t / d + b
    theta = sigma
    for _ in range(depth):
        c = sigma / peak
        rest = pi - c.acos()
        sigma = w * peak * ((1 - c * c).sqrt() + c * rest) / (2 * pi) + b
        theta, peak = sigma + w * theta * rest / (2 * pi), w * peak / 2 + b
    return theta if tangent else sigma


NETWORKS = [(1, 1.5, 0.1), (1, 1.0, 3.0), (2, 1.0, 0.0), (3, 1.4, 0.01), (10, 1.4, 0.3)]
FAMILIES: list[tuple[str, Callable[..., Any], list[Any]]] = [
    ("matern", matern, [(nu, r) for nu in (0.5, 1.5, 2.5) for r in (0.01, 0.5, 30.0)]),
    ("gaussian", gaussian, [(0.01,), (0.1,), (1.0,), (30.0,)]),
    ("abel_poisson", abel_poisson, [(0.1,), (0.7,), (0.99,)]),
    ("polynomial", lambda t, d, n, offset: (t + offset) ** n, [(41, 0.3)]),
    ("ntk", partial(deep, tangent=True), NETWORKS),
    ("nngp", partial(deep, tangent=False), NETWORKS),
]


def rule(d: int, nodes: int) -> list[tuple[Any, list[Any]]]:
    """Each node's cosine, and its weight times N(d, l) P_l for each index."""
    half = [0.0] + [0.25 / 2**k for k in range(11, 0, -1)] + [k / 4 for k in range(1, 7)]
    edges = [arb(e) for e in half] + [arb.pi() - e for e in reversed(half)]
    area = arb.pi().sqrt() * (arb(d - 1) / 2).gamma() / (arb(d) / 2).gamma()
    roots = [arb.legendre_p_root(nodes, k, weight=True) for k in range(nodes)]
    points = []
    for low, high in pairwise(edges):
        for x, weight in roots:
            angle = low + (high - low) * (1 + x) / 2
            t, share = angle.cos(), weight * (high - low) / 2 * angle.sin() ** (d - 2) / area
            p = [arb(1), t]
            for l in range(1, INDICES[-1]):
                p.append(((2 * l + d - 2) * t * p[l] - l * p[l - 1]) / (l + d - 2))
            counts = [arb.bin_uiui(l + d - 2, l) + arb(l + d - 3).bin(l - 1) if l else 1
                      for l in INDICES]  # fmt: skip
            points.append((t, [share * n * p[l] for l, n in zip(INDICES, counts, strict=True)]))
    return points


def masses(kernel: Callable[..., Any], points: list[Any], *arguments: Any) -> list[Any]:
    values = [(kernel(t, *arguments), weights) for t, weights in points]
    return [sum(k * weights[i] for k, weights in values).mid() for i in range(len(INDICES))]


def main() -> None:
    ctx.prec, ctx.cap = 500, INDICES[-1] + 1
    lines = ["kernel,d,parameters,index,taylor,mass"]
    for d in (2, 3, 20):
        rules = [rule(d, nodes) for nodes in (40, 56)]
        for name, kernel, cases in FAMILIES:
            for case in cases:
                series = kernel(arb_series([0, 1]), d, *case)
                rough, fine = (masses(kernel, points, d, *case) for points in rules)
                for index, other, mass in zip(INDICES, rough, fine, strict=True):
                    if abs(other - mass) < 1e-16 * abs(mass):
                        cells = [x.str(18, radius=False) for x in (series[index], mass)]
                        parameters = " ".join(map(str, case))
                        lines.append(",".join([name, str(d), parameters, str(index), *cells]))
    (Path(__file__).parents[1] / "reference/families.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
