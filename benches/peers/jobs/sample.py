"""Uniform and von Mises-Fisher points."""

from __future__ import annotations

import numpy as np

from common.harness import POOL, THREADS, Array, Case, Peers, Record, uniform


def peers(c: Case) -> Peers:
    def check(x: Array) -> Record:
        return {"error": np.abs(np.linalg.norm(x, axis=1) - 1).max()}

    def threaded() -> Array:
        out = np.empty((c.n, c.d))

        def fill(part: Array, seed: np.random.SeedSequence) -> None:
            rng = np.random.Generator(np.random.SFC64(seed))
            for block in np.array_split(part, 1 + part.size // 50_000):
                rng.standard_normal(out=block)
                block *= 1 / np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]

        seeds = np.random.SeedSequence(c.seed).spawn(THREADS)
        list(POOL.map(fill, np.array_split(out, THREADS), seeds))
        return out

    def von_mises() -> Record:
        from scipy.stats import vonmises_fisher

        law = vonmises_fisher(np.full(c.d, c.d**-0.5), 10.0, seed=np.random.default_rng(c.seed))
        return c.time(lambda: law.rvs(c.n), check)

    yield "numpy-plain", lambda: c.time(lambda: uniform(np.random.default_rng(0), c.n, c.d), check)
    yield "numpy-threads", lambda: c.time(threaded, check)
    yield "scipy-vmf", von_mises
