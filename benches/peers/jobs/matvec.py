"""The product K v without storing K."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable

import numpy as np

from common.engines import NTK_ENGINES, ntk_engine
from common.harness import PI, THREADS, Array, Case, Peers, Record
from common.profiles import three_exact

# Above this many points, a peer is timed on a slice of the rows.
MOST_WHOLE = 100_000
# The rows of that slice: whole tiles of 128 and of 200, as many for each thread.
SLICE = 3200 * THREADS


def peers(c: Case) -> Peers:
    x, _ = c.train()
    v = c.array("v", lambda rng: rng.standard_normal(c.n))
    pick = np.linspace(0, c.n - 1, 16).astype(int)
    exact = np.concatenate([three_exact(x[[i]], x) @ v for i in pick])
    few, z = x[:8], x
    if c.n > max(MOST_WHOLE, SLICE):
        z = np.concatenate([x[pick], x[len(pick) : SLICE]])
        pick = np.arange(len(pick))

    def check(got: Array) -> Record:
        return {"error": float(np.abs(got.ravel()[pick] - exact).max() / np.abs(exact).max())}

    def timed(apply: Callable[[Array, Array, Array], Array], uses_symmetry: bool) -> Record:
        record = c.time(lambda: apply(z, x, v), check, lambda: apply(few, few, v[:8]))
        if z is x:
            return record
        factor = c.n / len(z) / (2 if uses_symmetry else 1)
        scaled = {"seconds": record["seconds"] * factor, "timed_rows": len(z), "scaled_by": factor}
        return record | scaled

    def with_engine(name: str) -> Record:
        return timed(ntk_engine(name, c.d).apply, uses_symmetry=True)

    def with_keops() -> Record:
        os.environ.setdefault("PYKEOPS_VERBOSE", "0")
        os.environ.setdefault("KEOPS_VERBOSE", "0")
        os.environ.setdefault("CXXFLAGS", "-march=native -ffast-math")
        from pykeops.numpy import LazyTensor

        def run(z: Array, x: Array, v: Array) -> Array:
            a = (LazyTensor(z[:, None]) | LazyTensor(x[None])).clamp(-1, 1)
            k = (((1 - a * a).relu().sqrt() + a * (-a).acos()) / PI).clamp(-1, 1)
            terms = k * (-k).acos() * LazyTensor(v[None, :, None])
            return terms.sum(1, backend="CPU", sum_scheme="direct_sum") / (4 * PI * c.d)

        return timed(run, uses_symmetry=False)

    for name in NTK_ENGINES:
        yield name, functools.partial(with_engine, name)
    yield "pykeops", with_keops
