"""Needlet regression with the l1 and l1/2 penalties."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
import scipy.linalg as sla

from common.engines import needlet_gram
from common.harness import Array, Case, Peers, Record


def peers(c: Case) -> Peers:
    x, y = c.train(noise=0.1)
    design = needlet_gram(x, c.order).T  # symmetric; the solvers want Fortran order
    lam = c.ratio * 2 * np.abs(y @ design).max() / c.n
    common = dict(alpha=lam / 2, fit_intercept=False, warm_start=True)  # their loss is halved

    def check(a: Array) -> Record:
        r = y - design @ a
        primal = r @ r / c.n + lam * np.abs(a).sum()
        u = r * min(1, lam * c.n / (2 * np.abs(r @ design).max()))
        gap = 1 - (2 * u @ y - u @ u) / c.n / primal
        return {"gap": gap, "objective": primal, "nonzero": np.count_nonzero(a)}

    def rounds(model: Any, spent: float = 0.0) -> Record:
        """Warm-started fits, tightening the solver's own tolerance, until --tol or --cap."""
        while True:
            start = time.perf_counter()
            model.fit(design, y)
            last = time.perf_counter() - start
            spent += last
            record = check(model.coef_)
            if record["gap"] <= c.tol or spent + last / 2 > c.cap:
                return {"seconds": spent, "runs": 1, "reached": record["gap"] <= c.tol} | record
            if np.max(model.n_iter_) < model.max_iter:
                model.tol /= 2

    def with_lars(compress: bool) -> Record:
        from sklearn.linear_model import LassoLars

        def run() -> Array:
            a, b = design, y
            if compress:  # the design has rank (2 order)^2: keep only its range
                probes = np.random.default_rng(0).standard_normal((c.n, 4 * c.order**2 + 8))
                q = sla.qr(design @ probes, mode="economic")[0]
                a, b = q.T @ design, y @ q
            alpha = lam / 2 * c.n / len(b)
            model = LassoLars(alpha, fit_intercept=False, max_iter=100_000, fit_path=False)
            return model.fit(a, b).coef_.ravel()

        return c.time(run, check)

    def with_sklearn() -> Record:
        from sklearn.linear_model import Lasso

        start = time.perf_counter()
        gram = design.T @ design
        model = Lasso(tol=c.tol / 10, max_iter=10_000, precompute=gram, copy_X=False, **common)
        return rounds(model, time.perf_counter() - start)

    def with_celer() -> Record:
        from celer import Lasso

        return rounds(Lasso(tol=c.tol / 10, max_iter=5, max_epochs=2000, **common))

    corner = np.asfortranarray(design[:50, :50])  # to compile skglm on

    def with_skglm() -> Record:
        from skglm import Lasso

        Lasso(max_iter=2, **common).fit(corner, y[:50])
        return rounds(Lasso(tol=c.tol * lam / 2, max_iter=5, max_epochs=2000, **common))

    def with_half() -> Record:
        from skglm import GeneralizedLinearEstimator, datafits, penalties, solvers

        def fit(a: Array, b: Array) -> Array:
            solver = solvers.AndersonCD(
                tol=1e-9, max_epochs=2000, ws_strategy="fixpoint", fit_intercept=False
            )
            parts = datafits.Quadratic(), penalties.L0_5(lam / 2), solver
            return GeneralizedLinearEstimator(*parts).fit(a, b).coef_

        def objective(a: Array) -> Record:
            value = np.mean((y - design @ a) ** 2) + lam * np.sqrt(np.abs(a)).sum()
            return {"objective_half": value, "nonzero": np.count_nonzero(a)}

        return c.time(lambda: fit(design, y), objective, lambda: fit(corner, y[:50]))

    yield "sklearn-lars", lambda: with_lars(False)
    yield "sklearn-lars-compressed", lambda: with_lars(True)
    yield "sklearn-cd", with_sklearn
    yield "celer", with_celer
    yield "skglm-l1", with_skglm
    yield "skglm-half", with_half
