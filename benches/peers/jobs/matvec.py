"""The product K v without storing K."""

from __future__ import annotations

import functools
import os

import numpy as np

from common.engines import NTK_ENGINES, ntk_engine
from common.harness import PI, Array, Case, Peers, Record
from common.profiles import three_exact


def peers(c: Case) -> Peers:
    x, _ = c.train()
    v = c.array("v", lambda rng: rng.standard_normal(c.n))
    pick = np.linspace(0, c.n - 1, 16).astype(int)
    exact = np.concatenate([three_exact(x[[i]], x) @ v for i in pick])
    few = x[:8]

    def check(got: Array) -> Record:
        return {"error": float(np.abs(got.ravel()[pick] - exact).max() / np.abs(exact).max())}

    def with_engine(name: str) -> Record:
        apply = ntk_engine(name, c.d).apply
        return c.time(lambda: apply(x, x, v), check, lambda: apply(few, few, v[:8]))

    def with_keops() -> Record:
        os.environ.setdefault("PYKEOPS_VERBOSE", "0")
        os.environ.setdefault("KEOPS_VERBOSE", "0")
        os.environ.setdefault("CXXFLAGS", "-march=native -ffast-math")
        from pykeops.numpy import LazyTensor

        def run(x: Array, v: Array) -> Array:
            a = (LazyTensor(x[:, None]) | LazyTensor(x[None])).clamp(-1, 1)
            k = (((1 - a * a).relu().sqrt() + a * (-a).acos()) / PI).clamp(-1, 1)
            terms = k * (-k).acos() * LazyTensor(v[None, :, None])
            return terms.sum(1, backend="CPU", sum_scheme="direct_sum") / (4 * PI * c.d)

        return c.time(lambda: run(x, v), check, lambda: run(few, v[:8]))

    for name in NTK_ENGINES:
        yield name, functools.partial(with_engine, name)
    yield "pykeops", with_keops
