"""All spherical harmonics up to a degree."""

from __future__ import annotations

import numpy as np

from common.harness import PI, POOL, THREADS, Array, Case, Peers, Record
from common.spherical import angles_of


def peers(c: Case) -> Peers:
    x, _ = c.train()

    def check(top: Array) -> Record:
        """The addition theorem at the top degree; `top` has one row per point."""
        total = (np.abs(top) ** 2).sum(1) * 4 * PI / (2 * c.degree + 1)
        return {"error": np.abs(total - 1).max()}

    def with_scipy() -> Record:
        from scipy.special import sph_harm_y_all

        def run() -> list[Array]:  # complex values; taking real parts is not charged
            parts = np.array_split(angles_of(x), max(THREADS, c.n // 64))
            return list(POOL.map(lambda p: sph_harm_y_all(c.degree, c.degree, *p.T), parts))

        return c.time(run, lambda parts: check(np.vstack([p[-1].T for p in parts])))

    def with_sphericart() -> Record:
        from sphericart import SphericalHarmonics

        basis = SphericalHarmonics(c.degree)
        return c.time(lambda: basis.compute(x), lambda y: check(y[:, c.degree**2 :]))

    yield "scipy", with_scipy
    yield "sphericart", with_sphericart
