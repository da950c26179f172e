#!/usr/bin/env python3
"""Time the existing tools for kernels on spheres: one job, one size, one JSON line per peer.

Imports, JIT compilation and accuracy checks are outside the timings; allocating the
result is inside. README.md defines the jobs and their accuracy figures.
"""

from __future__ import annotations

import argparse
import json
import math
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from common.harness import BLAS, Case, attempt
from jobs import JOBS


def parse(arguments: Sequence[str]) -> Case:
    parser = argparse.ArgumentParser(prog="peers.py", description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    for name, (_, sizes) in JOBS.items():
        sub = jobs.add_parser(name, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
        sub.set_defaults(d=3)
        for option, default in sizes.items():
            sub.add_argument(f"--{option}", type=type(default), default=default, help="see README")
        sub.add_argument("--only", nargs="+", metavar="PEER", help="run just these peers")
        sub.add_argument("--data", type=Path, metavar="DIR", help="load the .npy inputs found here")
        sub.add_argument("--save", type=Path, metavar="DIR", help="write the inputs here as .npy")
        sub.add_argument("--budget", type=float, default=1.0, help="seconds of repeats per peer")
        sub.add_argument("--seed", type=int, default=0, help="seed of the generated inputs")
    case = parser.parse_args(arguments, namespace=Case())
    if case.data and not (case.data / "x.npy").exists():
        parser.error(f"{case.data} has no x.npy")
    return case


def prepare() -> None:
    """Silence warnings and name the BLAS kernels in use."""
    warnings.simplefilter("ignore")  # the accuracy figures tell what the warnings would
    for blas in BLAS.select(user_api="blas").info():
        print("BLAS:", *map(blas.get, ("version", "architecture", "num_threads")), file=sys.stderr)


def lines(case: Case) -> Iterator[str]:
    """Time the chosen peers in turn, giving a line of JSON for each."""
    job, sizes = JOBS[case.job]
    peers = dict(job(case))
    if unknown := set(case.only or ()) - peers.keys():
        sys.exit(f"no peer {sorted(unknown)} here; choose from {list(peers)}")
    if "d" not in sizes and case.d != 3:
        sys.exit(f"{case.job} needs points in R^3")
    for name in case.only or peers:
        time.sleep(0.2)  # let the last peer's threads go idle
        record = attempt(peers[name])
        for key, value in record.items():
            if isinstance(value, float) and not math.isfinite(value):
                record[key] = str(value)  # JSON has no NaN
        head = {"job": case.job, "size": {k: getattr(case, k) for k in sizes}, "peer": name}
        yield json.dumps(head | record, default=lambda value: value.item())


def main() -> None:
    case = parse(sys.argv[1:])
    prepare()
    for line in lines(case):
        print(line, flush=True)


if __name__ == "__main__":
    main()
