"""Set each of the crate's records against the fastest peer, and lay the result out."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from runners import Record
from suite import BASELINES, CASE_TARGETS, CASES, FIGURES, LESS_ACCURATE, SUITE

COLUMNS = (
    "Job",
    "Size",
    "Fastest peer",
    "Its time",
    "Our time",
    "Ratio",
    "Target",
    "Its accuracy",
    "Our accuracy",
)


def contends(peer: Record, case: str | None) -> bool:
    """Whether the peer finished this workload, and at full accuracy."""
    name, patterns = peer["peer"], CASES.get(peer["job"], {})
    its_case = next((c for pattern, c in patterns.items() if fnmatchcase(name, pattern)), None)
    finished = "seconds" in peer and peer.get("reached", True) and "not_finite" not in peer
    rough = any(fnmatchcase(name, pattern) for pattern in LESS_ACCURATE)
    return its_case == case and finished and not rough


def target_of(record: Record) -> float | None:
    """The suite's target for this job and size, if it has one."""
    rows = (row for row in SUITE if row.job == record["job"])
    own = CASE_TARGETS.get((record["job"], record.get("case", "")))
    matching = (row for row in rows if row.size.items() <= record["size"].items())
    return next((own or row.target for row in matching), None)


def compare(ours: list[Record], peers: list[Record]) -> Iterator[Record]:
    """One result for each workload that the crate ran."""
    baseline = [r for r in ours if r["job"] in BASELINES and r["case"] == BASELINES[r["job"]]]
    for record in (r for r in ours if r not in baseline):
        rivals = [r | {"peer": r["case"]} for r in baseline]
        rivals += [peer for peer in peers if contends(peer, record.get("case"))]
        fastest = min(rivals, key=lambda peer: peer["seconds"], default=None)
        ratio = fastest["seconds"] / record["seconds"] if fastest else None
        target = target_of(record)
        yield {
            "job": record["job"],
            "case": record.get("case"),
            "size": record["size"],
            "ratio": ratio,
            "target": target,
            "met": ratio >= target if ratio and target else None,
            "ours": record,
            "fastest": fastest,
            "peers": peers,
        }


def duration(seconds: float) -> str:
    if seconds >= 999.5:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def accuracy(record: Record) -> str:
    """The record's accuracy figures. One that is not finite comes as text."""
    return ", ".join(f"{name} {float(record[name]):.3g}" for name in FIGURES if name in record)


def cells(result: Record) -> tuple[str, ...]:
    job, case, ours, fastest = (result[key] for key in ("job", "case", "ours", "fastest"))
    verdict = {True: " met", False: " MISSED", None: ""}[result["met"]]
    return (
        job if case in (None, job) else f"{job}, {case}",
        " ".join(f"{name}={value}" for name, value in result["size"].items()),
        fastest["peer"] if fastest else "none",
        duration(fastest["seconds"]) + (", scaled" if "scaled_by" in fastest else "")
        if fastest
        else "",
        duration(ours["seconds"]),
        f"{result['ratio']:.2f}x" if fastest else "",
        f"{result['target']:.3g}x{verdict}" if result["target"] else "",
        accuracy(fastest) if fastest else "",
        accuracy(ours),
    )


def markdown(results: list[Record]) -> str:
    rows = [COLUMNS, *map(cells, results)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, tuple("-" * width for width in widths))
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
