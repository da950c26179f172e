"""Spherical coordinates and harmonic transforms on S^2."""

from __future__ import annotations

import math

import numpy as np

from common.harness import PI, THREADS, Array


def angles_of(x: Array) -> Array:
    """Colatitude and longitude, one row per point."""
    longitude = np.arctan2(x[:, 1], x[:, 0]) % (2 * PI)
    return np.column_stack([np.arctan2(np.hypot(x[:, 0], x[:, 1]), x[:, 2]), longitude])


class Transform:
    """ducc0's scattered-point transforms on orthonormal coefficients, stored as complex."""

    def __init__(self, x: Array, degree: int, epsilon: float) -> None:
        from ducc0 import sht

        self.sht = sht
        self.m, self.l = np.triu_indices(degree + 1)
        self.scale = np.where(self.m > 0, math.sqrt(2), 1)
        self.args = dict(spin=0, lmax=degree, loc=angles_of(x), epsilon=epsilon, nthreads=THREADS)

    def synthesis(self, coef: Array) -> Array:
        return self.sht.synthesis_general(alm=(coef / self.scale)[None], **self.args)[0]

    def adjoint(self, values: Array) -> Array:
        return self.sht.adjoint_synthesis_general(map=values[None], **self.args)[0] * self.scale
