"""Run many command lines of peers.py in one process, so that numba compiles only once.

Each line of input is a JSON list of arguments. Each line of output is the list of its records.
"""

import json
import os
import sys

import peers


def main() -> None:
    # Some peers print as they compile, so the answers get standard output to themselves.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    peers.prepare()
    for request in sys.stdin:
        lines = peers.lines(peers.parse(json.loads(request)))
        print(f"[{', '.join(lines)}]", file=answers, flush=True)


if __name__ == "__main__":
    main()
