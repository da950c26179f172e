"""Start the two sides of a comparison, and collect their records."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Runner = Callable[[Sequence[str]], list[Record]]  # from a command line to its records

HERE = Path(__file__).resolve().parent


def json_lines(command: Sequence[str], directory: Path | None = None) -> list[Record]:
    """The objects that a command prints, one a line. Its failure ends the program."""
    done = subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(command)} ended with status {done.returncode}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def build() -> Path:
    """Compile the crate's benchmark, and give the path of the program."""
    cargo = ["cargo", "bench", "--bench", "jobs", "--no-run"]
    messages = json_lines([*cargo, "--message-format=json-render-diagnostics"], HERE)
    built = (m for m in messages if m.get("executable") and m["target"]["name"] == "jobs")
    return Path(next(built)["executable"])


def crate_runner(program: Path, jobs: set[str]) -> Runner:
    """The crate's side. A job that it lacks ends the program before any peer is timed."""
    command = [str(program.absolute()), "--bench"]
    for job in jobs:
        if subprocess.call([*command, job, "--help"], stdout=subprocess.DEVNULL):
            sys.exit(1)
    return lambda arguments: json_lines([*command, *arguments])


@contextmanager
def peer_runner(python: str) -> Iterator[Runner]:
    """One process for all the peers, in which OpenBLAS is free to pick its best kernel."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    command, pipe = [python, str(HERE / "worker.py")], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, text=True) as worker:

        def run(arguments: Sequence[str]) -> list[Record]:
            assert worker.stdin and worker.stdout
            print(json.dumps(arguments), file=worker.stdin, flush=True)
            answer = worker.stdout.readline()
            if not answer:
                sys.exit(f"the peers stopped at: {' '.join(arguments)}")
            return json.loads(answer)

        yield run
