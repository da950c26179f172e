"""The full matrix of the three-layer kernel."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from common.engines import NTK_ENGINES, ntk_engine, tangents_kernel
from common.harness import Case, Peers, Record, load_jax
from common.profiles import three, three_exact


def peers(c: Case) -> Peers:
    x, _ = c.train()
    pick = np.unique(np.linspace(0, c.n - 1, 100).astype(int))
    exact = three_exact(x[pick], x[pick])

    def check(k: Any) -> Record:
        error = np.abs(np.asarray(k)[np.ix_(pick, pick)] - exact).astype(float) * 4 * c.d
        return {"error": error.max(), "error_off_diagonal": np.triu(error, 1).max()}

    def with_engine(name: str) -> Record:
        engine = ntk_engine(name, c.d)
        return c.time(lambda: engine.gram(x), check, lambda: engine.gram(x[:8]))

    def with_jax(kernel: Any) -> Record:
        points = load_jax().device_put(x)
        compiled = kernel.lower(points).compile()
        return c.time(lambda: compiled(points).block_until_ready(), check)

    def closed_form() -> Record:
        jax = load_jax()
        return with_jax(jax.jit(lambda p: three(p @ p.T, c.d, jax.numpy)))

    yield "numpy-plain", lambda: c.time(lambda: three(x @ x.T, c.d), check)
    for name in NTK_ENGINES:
        yield name, functools.partial(with_engine, name)
    yield "jax", closed_form
    yield "neural-tangents", lambda: with_jax(tangents_kernel())
