"""The speed targets, and the rules for which peer is set against which of the crate's lines."""

from typing import NamedTuple


class Row(NamedTuple):
    """One job at one size."""

    job: str
    size: dict[str, float]
    target: float  # the least ratio of the fastest peer's time to the crate's
    peers: tuple[str, ...]  # those that can be fastest; the others take several times as long


NTK = ("numba-poly", "numpy-tiled")
CHOLESKY = ("numba-poly+scipy", "numpy-tiled+scipy")
LASSO = ("sklearn-lars-compressed", "skglm-half")

SUITE = [
    *(Row("gram", {"n": n, "d": d}, 2, NTK) for d in (3, 15) for n in (200, 2000, 8000)),
    *(Row("gram", {"n": n, "d": 784}, 1.1, NTK) for n in (200, 2000, 8000)),
    Row("matvec", {"n": 50_000, "d": 3}, 10, ("numba-poly",)),
    Row("matvec", {"n": 1_000_000, "d": 3}, 100, ("numba-poly",)),
    *(Row("needlet_gram", {"n": 4000, "order": k}, 2, ("numba-clenshaw",)) for k in (16, 64)),
    *(Row("ridge", {"n": 200, "d": d, "lam": s}, 2, CHOLESKY) for d in (3, 15) for s in (0, 1e-6)),
    *(
        Row("ridge", {"n": n, "d": d, "lam": s}, target, CHOLESKY)
        for n, d, target in (
            (2000, 3, 3),
            (2000, 15, 1.5),
            (10_000, 3, 8),
            *((10_000, d, 2.5) for d in (5, 8, 15, 100)),
        )
        for s in (0, 1e-6)
    ),
    *(
        Row("finite", {"n": n, "d": 3, "width": width}, 2, ("numpy",))
        for n in (200, 2000)
        for width in (200, 2000)
    ),
    *(
        Row("needlet_fit", {"n": n, "degree": degree, "lam": s}, target, ("ducc0+cg",))
        for n, degree, target in ((10_000, 31, 3), (100_000, 127, 3), (1_000_000, 255, 4))
        for s in (0, 1e-6)
    ),
    *(Row("loocv", {"n": 4000, "d": d}, goal, ("scipy-eigh",)) for d, goal in ((3, 10), (15, 2))),
    *(Row("lasso", {"n": 2000, "order": 8, "ratio": r}, 5, LASSO) for r in (0.1, 0.01, 0.001)),
    *(Row("sample", {"n": 1_000_000, "d": d}, 2, ("numpy-threads", "scipy-vmf")) for d in (3, 100)),
    Row("harmonics", {"n": 10_000, "degree": 63}, 1, ("sphericart",)),
    *(Row("quadrature", {"n": n, "d": 3}, 2, ("ducc0",)) for n in (1000, 10_000)),
    *(Row("quadrature", {"n": n, "d": 15}, 20, ("scipy",)) for n in (1000, 10_000)),
    Row("quadrature", {"n": 1000, "d": 100}, 20, ("scipy",)),
    *(
        Row("transform", {"n": n, "degree": degree}, 1, ("ducc0-synthesis", "ducc0-adjoint"))
        for n, degree in ((10_000, 31), (100_000, 127), (1_000_000, 255))
    ),
    *(Row("closure", {"n": n, "d": 3}, 1 / 1.5, ()) for n in (2000, 8000)),
]

# For jobs with several workloads: the case that each peer runs. The first matching pattern counts.
CASES = {
    "sample": {"*-vmf": "vmf", "*": "uniform"},
    "lasso": {"*-half": "half", "*": "l1"},
    "transform": {"*-synthesis": "synthesis", "*-adjoint": "adjoint"},
}

# Cases with a target of their own, in place of their row's.
CASE_TARGETS = {("lasso", "half"): 2.0}

# Jobs that have no peers: the crate's own case that the other cases are measured against.
BASELINES = {"closure": "built-in"}

# Peers that settle for a rougher answer: single precision, lookup tables, five folds.
LESS_ACCURATE = ("*-f32", "table-*", "*-5fold")

# The accuracy figures that the table shows, where a record has them.
FIGURES = ("error", "test_rmse", "gradient", "gap", "objective_half", "weight_error")
