"""Gram matrices and products in NumPy and neural-tangents, and the choice of engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from common.compiled import Numba
from common.harness import BLAS, PI, POOL, Array, load_jax
from common.profiles import needlet_series, three_in_place


class Tiled:
    """numpy on cache-sized tiles, one thread per core, using symmetry."""

    def __init__(self, profile: Callable[[Array], Array], tile: int = 200) -> None:
        self.profile, self.tile = profile, tile

    def _rows(self, work: Callable[[int], Any], n: int) -> list[Any]:
        if n <= self.tile:
            return [work(0)]
        with BLAS.limit(limits=1, user_api="blas"):
            return list(POOL.map(work, range(0, n, self.tile)))

    def gram(self, x: Array, mirror: bool = True) -> Array:
        n, b = len(x), self.tile
        out = np.empty((n, n))

        def work(i: int) -> None:
            for j in range(i, n, b):
                a = x[i : i + b] @ x[j : j + b].T
                if i == j:
                    np.fill_diagonal(a, 1)
                out[i : i + b, j : j + b] = a = self.profile(a)
                if mirror and i != j:
                    out[j : j + b, i : i + b] = a.T

        self._rows(work, n)
        return out

    def apply(self, z: Array, x: Array, v: Array) -> Array:
        """K(z, x) v without storing K; half the work when z is x."""
        b, same = self.tile, z is x

        def work(i: int) -> Array:
            out = np.zeros(len(z))
            for j in range(i if same else 0, len(x), b):
                a = z[i : i + b] @ x[j : j + b].T
                if same and i == j:
                    np.fill_diagonal(a, 1)
                a = self.profile(a)
                out[i : i + b] += a @ v[j : j + b]
                if same and i != j:
                    out[j : j + b] += v[i : i + b] @ a
            return out

        return np.asarray(sum(self._rows(work, len(z))))


NTK_ENGINES = ("numpy-tiled", "numba-libm", "numba-poly")


def ntk_engine(name: str, d: int) -> Tiled | Numba:
    if name == "numpy-tiled":
        return Tiled(lambda a: three_in_place(a, d))
    return Numba(name.removeprefix("numba-"), np.array([1 / (4 * PI * d)]))


def needlet_gram(x: Array, order: int) -> Array:
    return Tiled(lambda a: np.polynomial.legendre.legval(a, needlet_series(order))).gram(x)


def tangents_kernel() -> Callable[..., Any]:
    """K_three from stax: zeroing the first layer's NTK leaves only the middle layer trained."""
    from neural_tangents import stax

    jax = load_jax()
    block = stax.serial(stax.Dense(1), stax.Relu())[2]

    def kernel(x: Any, z: Any = None) -> Any:
        first = block(x, z)
        return block(first.replace(ntk=jax.numpy.zeros_like(first.ntk))).ntk

    return jax.jit(kernel)
