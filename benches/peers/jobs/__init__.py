"""The jobs, one module each."""

from collections.abc import Callable

from common.harness import Case, Peers, Record
from jobs import (
    finite,
    gram,
    harmonics,
    lasso,
    loocv,
    matvec,
    needlet_fit,
    needlet_gram,
    quadrature,
    ridge,
    sample,
    transform,
)

# Each job's size options with their defaults. Jobs without "d" run on S^2.
JOBS: dict[str, tuple[Callable[[Case], Peers], Record]] = {
    "gram": (gram.peers, dict(n=2000, d=3)),
    "ridge": (ridge.peers, dict(n=2000, d=3, lam=0.0)),
    "matvec": (matvec.peers, dict(n=50_000, d=3)),
    "finite": (finite.peers, dict(n=200, d=3, width=200)),
    "loocv": (loocv.peers, dict(n=4000, d=3)),
    "needlet_gram": (needlet_gram.peers, dict(n=4000, order=16)),
    "needlet_fit": (needlet_fit.peers, dict(n=10_000, degree=31, lam=0.0, tol=1e-8)),
    "transform": (transform.peers, dict(n=10_000, degree=31)),
    "lasso": (lasso.peers, dict(n=2000, order=8, ratio=0.01, tol=1e-6, cap=30.0)),
    "sample": (sample.peers, dict(n=1_000_000, d=3)),
    "harmonics": (harmonics.peers, dict(n=10_000, degree=63)),
    "quadrature": (quadrature.peers, dict(n=1000, d=3)),
}
