"""Harmonic synthesis at scattered points, and its adjoint."""

from __future__ import annotations

import numpy as np

from common.harness import Case, Peers, Record
from common.spherical import Transform


def peers(c: Case) -> Peers:
    x, y = c.train(noise=1.0)

    def run(forward: bool) -> Record:
        t, tight = Transform(x, c.degree, 1e-10), Transform(x, c.degree, 3e-13)
        coef = tight.adjoint(y)
        want = tight.synthesis(coef) if forward else coef
        return c.time(
            lambda: t.synthesis(coef) if forward else t.adjoint(y),
            lambda got: {"error": np.linalg.norm(got - want) / np.linalg.norm(want)},
        )

    yield "ducc0-synthesis", lambda: run(True)
    yield "ducc0-adjoint", lambda: run(False)
