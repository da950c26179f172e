"""A minimum-norm fit with a three-layer network of finite width."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg as sla

from common.harness import Array, Case, Peers, Record, cholesky, load_jax, rmse, uniform


def peers(c: Case) -> Peers:
    x, y = c.train()
    z, want = c.test(1000)
    bottom = c.array("bottom", lambda rng: uniform(rng, c.width, c.d))
    middle = c.array("middle", lambda rng: uniform(rng, c.width, len(bottom)))
    c.width, p1 = middle.shape

    def min_norm(gram: Callable[[], Array]) -> tuple[Array, str]:
        try:
            return sla.cho_solve(cholesky(gram()), y, check_finite=False), "cholesky"
        except sla.LinAlgError:  # rank-deficient features: pseudo-inverse
            w, q = sla.eigh(gram(), driver="evd", overwrite_a=True, check_finite=False)
            keep = w > w[-1] * c.n * np.finfo(float).eps
            return q[:, keep] @ (y @ q[:, keep] / w[keep]), f"eigh, rank {keep.sum()}"

    def check(result: tuple[Array, str]) -> Record:
        return {"test_rmse": rmse(result[0], want), "solver": result[1]}

    def features(points: Array) -> tuple[Array, Array]:
        h = np.maximum(points @ bottom.T, 0)
        return h, (h @ middle.T > 0).astype(np.float32)  # counts below 2^24 are exact

    def hadamard(h: Array, a: Array, g: Array, b: Array) -> Array:
        k = h @ g.T
        k *= a @ b.T
        return k

    def with_numpy() -> tuple[Array, str]:
        (h, a), (g, b) = features(x), features(z)
        alpha, solver = min_norm(lambda: hadamard(h, a, h, a))
        if (c.n + len(z)) * p1 * c.width < c.n * len(z) * (p1 + c.width / 2):
            step = (h * alpha[:, None]).T @ a  # the weight change is the cheaper route
            return np.einsum("ij,ij->i", g @ step, b), solver
        return hadamard(g, b, h, a) @ alpha, solver

    def with_tangents() -> Record:
        import neural_tangents as nt

        jax = load_jax()

        def network(w: Any, points: Any) -> Any:
            return jax.nn.relu(jax.nn.relu(points @ bottom.T) @ w.T).sum(1, keepdims=True)

        how = nt.NtkImplementation.STRUCTURED_DERIVATIVES
        ntk = jax.jit(nt.empirical_ntk_fn(network, vmap_axes=0, implementation=how))

        def run() -> tuple[Array, str]:
            alpha, solver = min_norm(lambda: np.array(ntk(x, None, middle)))
            return np.asarray(ntk(z, x, middle)) @ alpha, solver

        return c.time(run, check, run)

    yield "numpy", lambda: c.time(with_numpy, check)
    yield "neural-tangents", with_tangents
