#!/usr/bin/env python3
"""Time the crate and its peers on the same data, and print how many times faster the crate is.

Options not listed here (sizes, --data, --budget, --seed) go to both sides: see peers.py JOB -h.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import ratios
from runners import Record, Runner, build, crate_runner, peer_runner
from suite import BASELINES, SUITE

SETTLE_SECONDS = 0.2  # for the peers' threads to go idle


class Run(NamedTuple):
    """A command line for both sides, job first, and the peers to time: all if none is named."""

    arguments: list[str]
    peers: tuple[str, ...]


def parse() -> tuple[argparse.Namespace, list[Run]]:
    usage = "%(prog)s JOB [options]\n       %(prog)s --suite [JOB ...] [options]"
    parser = argparse.ArgumentParser(usage=usage, description=__doc__, allow_abbrev=False)
    add, jobs = parser.add_argument, sorted({row.job for row in SUITE})
    add("--suite", nargs="*", choices=jobs, metavar="JOB", help="run the rows of suite.py")
    add("--all-peers", action="store_true", help="in the suite, time the slow peers too")
    add("--only", nargs="+", default=(), metavar="PEER", help="time just these peers")
    add("--save", type=Path, metavar="DIR", help="keep the inputs here")
    add("--json", action="store_true", help="print a line of JSON for each row of the table")
    add("--binary", type=Path, metavar="FILE", help="a benchmark program that is already built")
    add("--python", default=sys.executable, metavar="FILE", help="the interpreter for the peers")
    options, shared = parser.parse_known_args()
    only = tuple(options.only)
    if options.suite is None:
        if not shared or shared[0].startswith("-"):
            parser.error("name a job first, or give --suite")
        return options, [Run(shared, only)]
    return options, [
        Run(
            [row.job, *(f"--{name}={value}" for name, value in row.size.items()), *shared],
            only or (() if options.all_peers else row.peers),
        )
        for row in SUITE
        if row.job in (options.suite or jobs)
    ]


def measure(run: Run, crate: Runner, peers: Runner, save: Path | None) -> list[Record]:
    """Time the peers, and straight afterwards the crate on the inputs that they saved."""
    print(*run.arguments, file=sys.stderr)
    if run.arguments[0] in BASELINES:
        return list(ratios.compare(crate(run.arguments), []))
    with tempfile.TemporaryDirectory() as scratch:
        inputs = save or Path(scratch)
        only = ["--only", *run.peers] if run.peers else []
        theirs = peers([*run.arguments, f"--save={inputs}", *only])
        for record in theirs:
            if reason := record.get("skipped") or record.get("failed"):
                print(f"  left out {record['peer']}: {reason}", file=sys.stderr)
        time.sleep(SETTLE_SECONDS)
        data = [f"--data={inputs}"] if (inputs / "x.npy").exists() else []
        return list(ratios.compare(crate([*run.arguments, *data]), theirs))


def main() -> None:
    options, runs = parse()
    results: list[Record] = []
    try:
        crate = crate_runner(options.binary or build(), {run.arguments[0] for run in runs})
        with peer_runner(options.python) as peers:
            for run in runs:
                results += measure(run, crate, peers, options.save)
    except OSError as error:
        sys.exit(str(error))
    finally:  # a failure late in the suite keeps the rows before it
        if results:
            print("\n".join(map(json.dumps, results)) if options.json else ratios.markdown(results))


if __name__ == "__main__":
    main()
