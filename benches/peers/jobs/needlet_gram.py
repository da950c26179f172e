"""The full matrix of the needlet kernel on S^2."""

from __future__ import annotations

import functools

import numpy as np

from common.compiled import Numba
from common.engines import Tiled, needlet_gram
from common.harness import PI, Array, Case, Peers, Record
from common.profiles import needlet_series


def peers(c: Case) -> Peers:
    x, _ = c.train()
    series, legval = needlet_series(c.order), np.polynomial.legendre.legval
    pick = np.unique(np.linspace(0, c.n - 1, 300).astype(int))
    p = x[pick].astype(np.longdouble)
    p /= np.sqrt((p * p).sum(1, keepdims=True))
    t = p @ p.T
    exact, old, new = series[0], 1, t
    for k in range(1, len(series)):  # forward recurrence in long double
        exact = exact + series[k] * new
        old, new = new, ((2 * k + 1) * t * new - k * old) / (k + 1)

    def check(k: Array) -> Record:
        return {"error": float(np.abs(k[np.ix_(pick, pick)] - exact).max() / series.sum())}

    def with_table(cubic: bool) -> Record:
        from scipy.interpolate import CubicSpline

        def run() -> Array:  # tabulated in the angle, where the kernel oscillates evenly
            angles = np.linspace(0, PI, 256 * c.order)
            values = legval(np.cos(angles), series)
            if cubic:
                lookup = CubicSpline(angles, values, bc_type="clamped")
            else:
                lookup = functools.partial(np.interp, xp=angles, fp=values)
            return Tiled(lambda a: lookup(np.arccos(np.clip(a, -1, 1)))).gram(x)

        return c.time(run, check)

    def with_numba() -> Record:
        engine = Numba("clenshaw", series)
        return c.time(lambda: engine.gram(x), check, lambda: engine.gram(x[:8]))

    yield "legval-plain", lambda: c.time(lambda: legval(x @ x.T, series), check)
    yield "legval-tiled", lambda: c.time(lambda: needlet_gram(x, c.order), check)
    yield "numba-clenshaw", with_numba
    yield "table-interp", lambda: with_table(False)
    yield "table-spline", lambda: with_table(True)
