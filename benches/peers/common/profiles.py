"""The kernels as functions of the cosine, and the reference for K_three."""

from __future__ import annotations

from typing import Any

import numpy as np

from common.harness import PI, Array


def three(a: Any, d: int, xp: Any = np) -> Any:
    """K_three as one would first write it, for numpy or jax.numpy."""
    a = xp.clip(a, -1, 1)
    k = xp.minimum((xp.sqrt(1 - a * a) + a * (PI - xp.arccos(a))) / PI, 1)
    return k * (PI - xp.arccos(k)) / (4 * PI * d)


def three_in_place(a: Array, d: int) -> Array:
    """K_three with one temporary, using pi - acos(a) = acos(-a)."""
    np.clip(a, -1, 1, out=a)
    t = np.negative(a)
    np.arccos(t, out=t)
    t *= a
    a *= a
    np.sqrt(np.subtract(1, a, out=a), out=a)
    a += t
    a *= -1 / PI
    np.maximum(a, -1, out=a)
    a *= np.arccos(a, out=t)
    a *= -1 / (4 * PI * d)
    return a


def three_exact(x: Array, z: Array) -> Array:
    """Reference K_three(x_i . z_j) in long double, free of cancellation at small angles."""
    x, z = (p.astype(np.longdouble) for p in (x, z))
    x, z = (p / np.sqrt((p * p).sum(1, keepdims=True)) for p in (x, z))
    pi = np.arccos(np.longdouble(-1))
    minus, plus = (np.sqrt(((x[:, None] + s * z) ** 2).sum(2)) for s in (-1, 1))
    angle = 2 * np.arctan2(minus, plus)
    gap = 2 * np.sin(angle / 2) ** 2 - (np.sin(angle) - angle * np.cos(angle)) / pi  # 1 - k
    return (1 - gap) * (pi - 2 * np.arcsin(np.sqrt(gap / 2))) / (4 * pi * x.shape[1])


def window(order: int) -> Array:
    """eta(k / order) for k < 2 order: 1 up to order, then an exp(-1/s) smooth step to 0."""
    s = np.arange(1, order) / order
    down, up = np.exp(-1 / (1 - s)), np.exp(-1 / s)
    return np.concatenate([np.ones(order + 1), down / (down + up)])


def needlet_series(order: int) -> Array:
    """Legendre coefficients of the needlet kernel on S^2."""
    return window(order) * (2 * np.arange(2 * order) + 1) / (4 * PI)
