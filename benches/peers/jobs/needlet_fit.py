"""Needlet ridge regression on S^2."""

from __future__ import annotations

import functools
import sys

import numpy as np
import scipy.linalg as sla

from common.compiled import Numba
from common.harness import BLAS, PI, Array, Case, Peers, Record, cholesky
from common.profiles import needlet_series, window
from common.spherical import Transform, angles_of


def peers(c: Case) -> Peers:
    x, y = c.train(noise=0.1)
    order, size = (c.degree + 1) // 2, (c.degree + 1) ** 2
    if c.degree % 2 == 0:
        sys.exit("needlet_fit needs an odd --degree: 2 order - 1")
    penalty = c.n * c.lam / window(order)  # by degree
    tight = functools.cache(lambda: Transform(x, c.degree, 1e-12))

    def check(coef: Array) -> Record:
        t = tight()
        gradient = t.adjoint(t.synthesis(coef) - y) + penalty[t.l] * coef
        return {"gradient": np.linalg.norm(gradient) / np.linalg.norm(t.adjoint(y))}

    def counted(result: tuple[Array, int]) -> Record:
        return check(result[0]) | {"iterations": result[1]}

    def with_lsmr() -> Record:
        t = Transform(x, c.degree, c.tol)

        def run() -> tuple[Array, int]:
            alm, _, steps, *_ = t.sht.pseudo_analysis_general(map=y[None], maxiter=2000, **t.args)
            return alm[0] * t.scale, steps

        return c.time(run, counted)

    def with_cg() -> Record:
        from scipy.sparse import diags
        from scipy.sparse.linalg import LinearOperator, cg

        t = Transform(x, c.degree, c.tol / 10)
        extra = np.repeat(penalty[t.l], 2)

        def normal(u: Array) -> Array:
            return t.adjoint(t.synthesis(u.view(complex))).view(float) + extra * u

        def run() -> tuple[Array, int]:
            steps: list[Array] = []
            matrix = LinearOperator((len(extra),) * 2, normal, dtype=float)
            jacobi = diags(1 / (c.n / (4 * PI) + extra))
            with BLAS.limit(limits=1, user_api="blas"):  # idle BLAS threads would slow ducc0
                rhs = t.adjoint(y).view(float)
                u, _ = cg(matrix, rhs, rtol=c.tol, maxiter=2000, M=jacobi, callback=steps.append)
            return u.view(complex), len(steps)

        return c.time(run, counted)

    def with_normal_equations() -> Record:
        from sphericart import SphericalHarmonics

        basis, t = SphericalHarmonics(c.degree), tight()
        extra = np.repeat(penalty, 2 * np.arange(c.degree + 1) + 1)

        def run() -> Array:
            design = basis.compute(x)
            normal = sla.blas.dsyrk(1.0, design.T, lower=True).T
            rhs = sla.blas.dgemv(1.0, design.T, y)
            return sla.cho_solve(cholesky(normal, extra), rhs, check_finite=False)

        mid, sign = t.l * (t.l + 1), (-1.0) ** t.m
        return c.time(run, lambda u: check(sign * (u[mid + t.m] - 1j * (t.m > 0) * u[mid - t.m])))

    def with_shtools() -> Record:
        from pyshtools.expand import SHExpandLSQ

        t, (colatitude, longitude) = tight(), np.degrees(angles_of(x)).T
        return c.time(
            lambda: SHExpandLSQ(y, 90 - colatitude, longitude, c.degree, norm=4, csphase=-1)[0],
            lambda u: check(u[0, t.l, t.m] - 1j * u[1, t.l, t.m]),
        )

    def with_kernel() -> Record:
        engine, t = Numba("clenshaw", needlet_series(order)), tight()
        return c.time(
            lambda: sla.cho_solve(cholesky(engine.gram(x, False), c.n * c.lam), y, False, False),
            lambda alpha: check(window(order)[t.l] * t.adjoint(alpha)),
            lambda: engine.gram(x[:8]),
        )

    yield "ducc0+cg", with_cg
    if c.lam == 0:
        yield "ducc0-pseudo-analysis", with_lsmr
    if c.n * size <= 2e8:
        yield "sphericart+cholesky", with_normal_equations
        if c.lam == 0:
            yield "pyshtools", with_shtools
    if c.lam > 0 and c.n <= 20000:
        yield "dense-kernel", with_kernel
