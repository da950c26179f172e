"""Gauss-Gegenbauer rules."""

from __future__ import annotations

import numpy as np

from common.harness import PI, Array, Case, Peers, Record


def peers(c: Case) -> Peers:
    alpha = (c.d - 2) / 2  # the weight (1 - t^2)^(alpha - 1/2) of the sphere in R^d

    def exact(guess: float) -> tuple[float, float]:
        """Polish one node by Newton's method in 40 digits, and give its weight."""
        from mpmath import mp

        mp.dps = 40
        t, a, n = mp.mpf(guess), mp.mpf(alpha), c.n
        for _ in range(3):
            old, new = 1, 2 * a * t
            for k in range(1, n):
                old, new = new, (2 * (k + a) * t * new - (k + 2 * a - 1) * old) / (k + 1)
            slope = ((n + 2 * a - 1) * old - n * t * new) / (1 - t * t)
            t -= new / slope
        scale = mp.pi * 4 ** (1 - a) * mp.gamma(n + 2 * a) / mp.gamma(a) ** 2 / mp.factorial(n)
        return float(t), float(scale / ((1 - t * t) * slope**2))

    def check(rule: tuple[Array, Array]) -> Record:
        if bad := np.count_nonzero(~np.isfinite(rule)):
            return {"not_finite": bad}
        got = np.array(rule)[:, [0, c.n // 3]]
        want = np.array([exact(t) for t in got[0]]).T
        node, weight = np.abs(got / want - 1).max(1)
        return {"node_error": node, "weight_error": weight}

    def with_scipy() -> Record:
        from scipy.special import roots_gegenbauer

        return c.time(lambda: roots_gegenbauer(c.n, alpha), check)

    def with_ducc() -> Record:
        from ducc0.misc import GL_thetas, GL_weights

        return c.time(lambda: (np.cos(GL_thetas(c.n)), GL_weights(c.n, 1) / (2 * PI)), check)

    yield "scipy", with_scipy
    if c.d == 3:
        yield "ducc0", with_ducc
