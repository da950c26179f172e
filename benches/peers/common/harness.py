"""The options, the data and the stopwatch that every job shares."""

from __future__ import annotations

import argparse
import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import scipy.linalg as sla
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]
Record = dict[str, Any]
Peers = Iterator[tuple[str, Callable[[], Record]]]  # (name, function that times the peer)

PI = math.pi
THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
POOL = ThreadPoolExecutor(THREADS)
BLAS = ThreadpoolController()


class Case(argparse.Namespace):
    """The command-line options, with the job's data and its stopwatch."""

    n: int
    d: int
    width: int

    def array(self, name: str, make: Callable[[np.random.Generator], Array]) -> Array:
        """Load NAME.npy from --data if it is there, else generate it; honour --save."""
        if self.data and (self.data / f"{name}.npy").exists():
            value = np.ascontiguousarray(np.load(self.data / f"{name}.npy"), dtype=float)
        else:
            value = make(np.random.default_rng([self.seed, *name.encode()]))
        if self.save:
            self.save.mkdir(parents=True, exist_ok=True)
            np.save(self.save / f"{name}.npy", value)
        return value

    def train(self, noise: float = 0.0) -> tuple[Array, Array]:
        x = self.array("x", lambda rng: uniform(rng, self.n, self.d))
        self.n, self.d = x.shape
        return x, self.array("y", lambda rng: target(x) + noise * rng.standard_normal(self.n))

    def test(self, count: int) -> tuple[Array, Array]:
        x = self.array("x_test", lambda rng: uniform(rng, count, self.d))
        return x, self.array("y_test", lambda _: target(x))

    def time(
        self,
        run: Callable[[], Any],
        check: Callable[[Any], Record],
        warm: Callable[[], Any] | None = None,
    ) -> Record:
        """Median over --budget seconds: at least 3 runs, or 1 if it takes over 3 budgets."""
        if warm:
            warm()
        times: list[float] = []
        while not times or (
            times[0] < 3 * self.budget and (len(times) < 3 or sum(times) < self.budget)
        ):
            result = None  # free the last result first
            start = time.perf_counter()
            result = run()
            times.append(time.perf_counter() - start)
        return {"seconds": statistics.median(times), "runs": len(times), **check(result)}


def uniform(rng: np.random.Generator, n: int, d: int) -> Array:
    x = rng.standard_normal((n, d))
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def target(x: Array) -> Array:
    """A smooth function that is not a polynomial."""
    s = x * math.sqrt(x.shape[1] / 3)
    return np.sin(3 * s[:, 0]) * np.cos(2 * s[:, 1]) + 0.5 * np.exp(s[:, -1])


def rmse(got: Array, want: Array) -> float:
    return float(np.sqrt(np.mean((np.ravel(got) - want) ** 2)))


def cholesky(k: Array, shift: float | Array = 0.0) -> tuple[Array, bool]:
    """Factor K + shift I in place, reading the upper triangle of a C-ordered K."""
    k.flat[:: len(k) + 1] += shift
    return sla.cho_factor(k.T, lower=True, overwrite_a=True, check_finite=False)


def load_jax() -> Any:
    import jax

    jax.config.update("jax_enable_x64", True)
    return jax


def attempt(peer: Callable[[], Record]) -> Record:
    """The peer's record, or the reason why it has none."""
    try:
        return peer()
    except ImportError as error:
        return {"skipped": f"not installed: {error.name or error}"}
    except (sla.LinAlgError, MemoryError) as error:
        return {"failed": f"{type(error).__name__}: {error}"}
