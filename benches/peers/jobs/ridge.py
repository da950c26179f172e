"""A ridge fit with the three-layer kernel, and its predictions."""

from __future__ import annotations

import functools
import time
from typing import Any

import numpy as np
import scipy.linalg as sla

from common.engines import ntk_engine, tangents_kernel
from common.harness import BLAS, Array, Case, Peers, Record, cholesky, load_jax, rmse


def peers(c: Case) -> Peers:
    x, y = c.train()
    z, want = c.test(c.n)
    shift = c.n * c.lam

    def check(got: Any) -> Record:
        return {"test_rmse": rmse(np.asarray(got), want)}

    def with_scipy(name: str, dtype: type) -> Record:
        engine, splits = ntk_engine(name, c.d), []

        def run() -> Array:
            t0 = time.perf_counter()
            k: Array = engine.gram(x, mirror=dtype is np.float32).astype(dtype, copy=False)
            t1 = time.perf_counter()
            factor = cholesky(k, shift)
            t2 = time.perf_counter()
            alpha = sla.cho_solve(factor, y.astype(dtype), check_finite=False).astype(float)
            t3 = time.perf_counter()
            got = engine.apply(z, x, alpha)
            splits.append(np.diff([t0, t1, t2, t3, time.perf_counter()]))
            return got

        with BLAS.limit(limits=1 if c.n < 512 else None, user_api="blas"):  # small: one thread
            record = c.time(run, check, lambda: (engine.gram(x[:8]), engine.apply(z[:8], x, y)))
        record.update(
            zip(("gram", "factor", "solve", "predict"), np.median(splits, axis=0), strict=True)
        )
        return record | {"cholesky_gflops": c.n**3 / 3e9 / record["factor"]}

    def with_sklearn() -> Record:
        from sklearn.kernel_ridge import KernelRidge

        engine = ntk_engine("numpy-tiled", c.d)
        model = KernelRidge(alpha=shift, kernel="precomputed")
        return c.time(lambda: engine.apply(z, x, model.fit(engine.gram(x), y).dual_coef_), check)

    def with_tangents() -> Record:
        from neural_tangents import predict

        kernel = tangents_kernel()

        def run(x: Any, y: Any, z: Any) -> Any:
            fit = predict.gp_inference(kernel(x), y[:, None], shift, diag_reg_absolute_scale=True)
            return fit(get="ntk", k_test_train=kernel(z, x))

        compiled = load_jax().jit(run).lower(x, y, z).compile()
        return c.time(lambda: compiled(x, y, z).block_until_ready(), check)

    for name in ("numpy-tiled", "numba-poly"):
        yield f"{name}+scipy", functools.partial(with_scipy, name, np.float64)
    yield "numpy-tiled+scipy-f32", functools.partial(with_scipy, "numpy-tiled", np.float32)
    yield "numpy-tiled+sklearn", with_sklearn
    yield "neural-tangents", with_tangents
