"""Leave-one-out scores over a grid of penalties."""

from __future__ import annotations

import numpy as np
import scipy.linalg as sla

from common.engines import ntk_engine
from common.harness import Array, Case, Peers, Record, cholesky


def peers(c: Case) -> Peers:
    x, y = c.train(noise=0.1)
    shifts = c.n * np.logspace(-9, -1, 50)
    engine = ntk_engine("numpy-tiled", c.d)

    def with_eigh() -> Array:
        k = engine.gram(x, mirror=False)
        w, q = sla.eigh(k.T, driver="evd", overwrite_a=True, check_finite=False)
        inverse = 1 / (w[:, None] + shifts)
        alpha = q @ (inverse * (y @ q)[:, None])
        return np.mean((alpha / (np.square(q, out=q) @ inverse)) ** 2, axis=0)

    def check(scores: Array) -> Record:
        best = scores.argmin()
        inverse = sla.cho_solve(cholesky(engine.gram(x), shifts[best]), np.eye(c.n))
        direct = np.mean((inverse @ y / inverse.diagonal()) ** 2)
        error = abs(scores[best] / direct - 1)
        return {"error": error, "best_lam": shifts[best] / c.n, "loo_mse": scores[best]}

    def with_grid_search() -> Record:
        from sklearn.kernel_ridge import KernelRidge
        from sklearn.model_selection import GridSearchCV

        grid, k = {"alpha": shifts[[20, 30]]}, engine.gram(x)
        model = KernelRidge(kernel="precomputed")
        search = GridSearchCV(model, grid, cv=5, scoring="neg_mean_squared_error", refit=False)
        record = c.time(lambda: search.fit(k, y), lambda s: {"cv_mse": -s.best_score_})
        return record | {"seconds": 25 * record["seconds"], "extrapolated": "2 values x 25"}

    yield "scipy-eigh", lambda: c.time(with_eigh, check)
    yield "sklearn-5fold", with_grid_search
