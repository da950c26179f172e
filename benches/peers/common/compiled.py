"""Gram matrices and products in parallel numba."""

from __future__ import annotations

import functools
import math
from types import SimpleNamespace

import numpy as np

from common.harness import BLAS, PI, THREADS, Array


@functools.cache
def numba_kernels(kind: str) -> SimpleNamespace:
    """The same tiling in parallel numba. `kind` is libm, poly or clenshaw."""
    from numba import njit, prange

    jit = functools.partial(njit, fastmath=True, error_model="numpy")
    # acos(a) / sqrt(1 - a) is analytic on [0, 1]; fit it in powers of 2a - 1.
    nodes = np.cos(PI * (np.arange(200) + 0.5) / 200)
    half = (nodes + 1) / 2
    fit = np.polynomial.chebyshev.chebfit(nodes, np.arccos(half) / np.sqrt(1 - half), 18)
    powers = np.polynomial.chebyshev.cheb2poly(fit)[::-1].copy()

    @jit(inline="always")
    def poly_acos(a: float) -> float:  # unlike libm's acos, this vectorises
        s, p = 2 * abs(a) - 1, 0.0
        for i in range(19):
            p = p * s + powers[i]
        p *= math.sqrt(1 - abs(a))
        return p if a >= 0 else PI - p

    acos = poly_acos if kind == "poly" else math.acos

    @jit
    def ntk(a: Array, scale: Array) -> None:
        for i in range(a.size):
            t = min(max(a[i], -1.0), 1.0)
            a[i] = min((math.sqrt(1 - t * t) + t * (PI - acos(t))) / PI, 1.0)
        for i in range(a.size):
            a[i] *= (PI - acos(a[i])) * scale[0]

    @jit
    def clenshaw(a: Array, c: Array) -> None:
        """Points are innermost so that it vectorises; len(c) is even."""
        u, w = np.empty(512), np.empty(512)
        for start in range(0, a.size, 512):
            t = a[start : start + 512]
            u[:], w[:] = 0.0, 0.0
            for k in range(c.size - 1, 0, -2):
                a1, b1, c1 = (2 * k + 1) / (k + 1), (k + 1) / (k + 2), c[k]
                a0, b0, c0 = (2 * k - 1) / k, k / (k + 1), c[k - 1]
                for i in range(t.size):
                    odd = c1 + a1 * t[i] * u[i] - b1 * w[i]
                    u[i], w[i] = c0 + a0 * t[i] * odd - b0 * u[i], odd
            for i in range(t.size):
                t[i] = u[i]

    profile = clenshaw if kind == "clenshaw" else ntk

    @jit
    def tile(z: Array, x: Array, c: Array, diagonal: bool) -> Array:
        a = np.dot(z, x.T)
        if diagonal:
            np.fill_diagonal(a, 1.0)
        profile(a.reshape(-1), c)
        return a

    @jit
    def store(out: Array, a: Array, i: int, j: int, mirror: bool) -> None:
        for r in range(a.shape[0]):
            row = out[i + r, j : j + a.shape[1]]
            for s in range(a.shape[1]):
                row[s] = a[r, s]
        if mirror:
            for s in range(a.shape[1]):
                row = out[j + s, i : i + a.shape[0]]
                for r in range(a.shape[0]):
                    row[r] = a[r, s]

    @jit(parallel=True)
    def gram(x: Array, c: Array, b: int, mirror: bool, out: Array) -> None:
        for thread in prange(THREADS):
            for i in range(np.int64(thread) * b, len(x), THREADS * b):
                for j in range(i, len(x), b):
                    a = tile(x[i : i + b], x[j : j + b], c, i == j)
                    store(out, a, i, j, mirror and i != j)

    @jit
    def accumulate(
        z: Array, x: Array, v: Array, c: Array, b: int, same: bool, first: int, out: Array
    ) -> None:
        for i in range(first, len(z), THREADS * b):
            for j in range(i if same else 0, len(x), b):
                a = tile(z[i : i + b], x[j : j + b], c, same and i == j)
                out[i : i + b] += np.dot(a, v[j : j + b])
                if same and i != j:
                    out[j : j + b] += np.dot(v[i : i + b], a)

    @jit(parallel=True)
    def apply(z: Array, x: Array, v: Array, c: Array, b: int, same: bool, out: Array) -> None:
        for thread in prange(THREADS):
            accumulate(z, x, v, c, b, same, np.int64(thread) * b, out[thread])

    return SimpleNamespace(gram=gram, apply=apply)


class Numba:
    """numba_kernels behind the interface of Tiled; `c` is the scale or the series."""

    def __init__(self, kind: str, c: Array) -> None:
        self.kernels, self.c = numba_kernels(kind), c

    @staticmethod
    def _tile(x: Array) -> int:
        return 32 if len(x) < 512 else 128 if x.shape[1] < 100 else 256

    def gram(self, x: Array, mirror: bool = True) -> Array:
        out = np.empty((len(x), len(x)))
        with BLAS.limit(limits=1, user_api="blas"):
            self.kernels.gram(x, self.c, self._tile(x), mirror, out)
        return out

    def apply(self, z: Array, x: Array, v: Array) -> Array:
        out = np.zeros((THREADS, len(z)))
        with BLAS.limit(limits=1, user_api="blas"):
            self.kernels.apply(z, x, v, self.c, self._tile(x), z is x, out)
        return out.sum(0)
